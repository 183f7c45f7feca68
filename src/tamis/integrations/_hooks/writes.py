"""What a tool call would do to files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tamis._errors import InputError
from tamis._text.decoding import decode
from tamis.integrations._hooks.event import Json, first_text, path_in
from tamis.integrations._hooks.site import Site

_PATCH_START = "*** Begin Patch"
_PATCH_HEADER = re.compile(r"^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): *(.+?)[ \t]*$", re.MULTILINE)


class Edit(NamedTuple):
    old: str  # empty: `new` is inserted
    new: str
    everywhere: bool = False


class Outcome(NamedTuple):
    before: str
    after: str
    exact: bool  # False: the file could not be read, or an edit does not fit it and was put at its end


@dataclass(frozen=True, slots=True)
class Write:
    path: str
    content: str | None = field(default=None, repr=False)  # the whole file
    edits: tuple[Edit, ...] = field(default=(), repr=False)
    copied_from: str | None = None
    removes: bool = False

    @property
    def new_text(self) -> str | None:
        """None where the call does not show it."""
        return "\n".join(edit.new for edit in self.edits) if self.edits else self.content

    def outcome(self, site: Site, limit: int) -> Outcome:
        present = _text_of(site.read(self.path, limit))
        before = "\n".join(edit.old for edit in self.edits) if present is None else present
        if self.removes or self.content is not None:
            return Outcome(before, _plain(self.content or ""), present is not None)
        after = (_text_of(site.read(self.copied_from, limit)) or "") if self.copied_from else before
        exact = present is not None
        for old, new, everywhere in self.edits:
            if old and _plain(old) in after:
                after = after.replace(_plain(old), _plain(new), -1 if everywhere else 1)
            else:
                after += ("\n" if old or after[-1:] not in ("", "\n") else "") + _plain(new)
                exact &= not old
        return Outcome(before, after, exact)


def writes_in(arguments: Json) -> Iterator[Write]:
    """Hosts and MCP file servers name the same few arguments in their own ways."""
    for value in arguments.values():
        if isinstance(value, str) and value.lstrip().startswith(_PATCH_START):
            yield from patch_writes(value)
    for file in _tables(arguments.get("files")):
        yield from writes_in(file)
    if (target := first_text(arguments, "destination")) and (origin := first_text(arguments, "source")):
        yield from (Write(target, copied_from=origin), Write(origin, removes=True))
    elif path := path_in(arguments):
        content = first_text(arguments, "content", "contents", "file_text", "text")
        edits = [edit for table in (arguments, *_tables(arguments.get("edits"))) if (edit := _edit(table))]
        if content is not None and arguments.get("mode") == "append":
            edits = [Edit("", content)]
            content = None
        yield Write(path, content, tuple(edits))


def patch_writes(patch: str) -> Iterator[Write]:
    """The files of an `apply_patch` call."""
    _, *parts = _PATCH_HEADER.split(_plain(patch))
    updated = None
    for action, path, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if action == "Delete File":
            yield Write(path, removes=True)
        elif action == "Add File":
            yield Write(path, _side(body, "+") + "\n")
        elif action == "Move to" and updated:
            yield from (Write(path, edits=_hunks(body), copied_from=updated), Write(updated, removes=True))
        else:
            updated = path
            if edits := _hunks(body):
                yield Write(path, edits=edits)


def _hunks(body: str) -> tuple[Edit, ...]:
    hunks = re.split(r"^@@.*$", body, flags=re.MULTILINE)
    return tuple(Edit(old, new) for hunk in hunks if (old := _side(hunk, " -")) != (new := _side(hunk, " +")))


def _side(hunk: str, signs: str) -> str:
    return "\n".join(line[1:] for line in hunk.strip("\n").split("\n") if line[:1] in signs)


def _edit(table: Json) -> Edit | None:
    new = first_text(table, "new_string", "new_str", "newText", "new_text", "new_source", "insert_text")
    old = first_text(table, "old_string", "old_str", "oldText", "old_text") or ""
    return None if new is None else Edit(old, new, bool(table.get("replace_all") or table.get("allow_multiple")))


def _tables(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _text_of(data: bytes | None) -> str | None:
    try:
        return None if data is None else _plain(decode(data)[0]) if data else ""
    except InputError:
        return None


def _plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
