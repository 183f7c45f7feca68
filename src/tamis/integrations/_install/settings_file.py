"""A host's JSON settings, read strictly and written back in the style in which they were found."""

import json
import re
from pathlib import Path
from typing import Any

from tamis._errors import ConfigError
from tamis.integrations._hooks.event import Json


def parse(data: bytes | None, path: Path) -> Json:
    def refuse(problem: str) -> ConfigError:
        return ConfigError(f"{path}: {problem}; it was left alone. Correct it and rerun")

    def without_repeats(pairs: list[tuple[str, Any]]) -> Json:
        if len(table := dict(pairs)) < len(pairs):
            raise refuse("a key is given twice in one object, and rewriting it would lose one")
        return table

    try:
        text = _text(data)
        settings = json.loads(text, object_pairs_hook=without_repeats) if text.strip() else {}
    except json.JSONDecodeError as error:
        problem = "has a comment" if error.doc.startswith(("//", "/*"), error.pos) else "is not valid JSON"
        raise refuse(f"line {error.lineno}, column {error.colno} {problem}") from None
    except (ValueError, RecursionError):
        raise refuse("not JSON in UTF-8") from None
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        raise refuse("the settings, and `hooks` in them, must be JSON objects")
    return settings


def render(settings: Json, like: bytes | None) -> bytes:
    old = _text(like)
    indent = re.search(r'^([ \t]+)"', old, re.MULTILINE)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    text = text.replace("\n", "\r\n") if "\r\n" in old else text
    return text.encode(json.detect_encoding(like or b""), errors="backslashreplace")


def _text(data: bytes | None) -> str:
    return data.decode(json.detect_encoding(data)) if data else ""
