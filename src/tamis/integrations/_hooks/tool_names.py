"""What an MCP tool does, as far as the words of its name say."""

import re

REMOVES = {"delete", "remove"}
CHANGES = REMOVES | {"write", "edit", "create", "update", "replace", "move", "push", "append", "insert", "save", "copy"}
_LOOKS = {"read", "get", "list", "search", "find", "fetch", "view", "tree", "grep", "sanitize", "scan"}


def words_of(tool: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+", tool)}


def may_write(words: set[str]) -> bool:
    return bool(words & CHANGES or not words & _LOOKS)
