"""The text of flagged-sources.md. People edit it, so whatever is not one of our own fields is kept as it stands."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from tamis._sanitize.entries import Entry
from tamis._sanitize.keys import identity
from tamis._sanitize.types import Level, Name

_OPENING = """# Flagged Sources

Sources in which Tamis found planted instructions. What comes from them is judged one level more strictly.
Add `- **Notes**: ...` to an entry if you wish, and remove one with `tamis sources forget`. <!-- format 1 -->"""

_LINE_END = re.compile(r"\r\n?|\n")
_FLAGS = re.MULTILINE | re.IGNORECASE
_TITLE = re.compile(r"^#[ \t]+Flagged Sources", _FLAGS)
_ENTRY_HEADING = re.compile(r"^##[ \t]+(\S.*) \((file|url|container|domain)\)[ \t]*$", _FLAGS)
_ANY_HEADING = re.compile(r"^##[ \t]", _FLAGS)
_BULLET = r"^[-*+][ \t]+\*\*{}(?:\*\*:|:\*\*)[ \t]*+"
_DATE = r"(\d{4}-\d\d-\d\d)[ \t]*$\n?"
_LIST = r"([\w, \t-]*)$\n?"
_FIELDS = {
    "first": re.compile(_BULLET.format("First flagged") + _DATE, _FLAGS),
    "last": re.compile(_BULLET.format("Last flagged") + _DATE, _FLAGS),
    "count": re.compile(_BULLET.format("Incident count") + r"([0-9]{1,9})[ \t]*$\n?", _FLAGS),
    "severities": re.compile(_BULLET.format("Severity history") + _LIST, _FLAGS),
    "digests": re.compile(_BULLET.format("Content digests") + _LIST, _FLAGS),
    "affected": re.compile(_BULLET.format("Affected (?:URLs|files)") + r"$\n?((?:\n?[ \t]+[-*+][ \t].*\n?)*)", _FLAGS),
}


@dataclass
class _Block:
    """From one entry's heading to the next."""

    key: Name
    body: str

    @cached_property
    def entry(self) -> Entry | None:
        end = stray.start() if (stray := _ANY_HEADING.search(self.body)) else len(self.body)
        notes, values = self.body[:end], {}
        for name, pattern in _FIELDS.items():
            if found := pattern.search(notes):
                values[name] = found[1]
                notes = notes[: found.start()] + notes[found.end() :]
        if "count" not in values:
            return None
        try:
            first, last = (date.fromisoformat(values[name]) if name in values else None for name in ("first", "last"))
        except ValueError:
            return None
        return Entry(
            self.key,
            first,
            last,
            int(values["count"]),
            severities=tuple(re.findall(r"[\w-]+", values.get("severities", ""))),
            affected=tuple(line.strip()[2:].strip() for line in values.get("affected", "").split("\n") if line.strip()),
            digests=tuple(re.findall(r"[\w-]+", values.get("digests", ""))),
            notes=(notes + self.body[end:]).rstrip("\n"),
        )


class Page:
    def __init__(self, text: str) -> None:
        self._newline = first[0] if (first := _LINE_END.search(text)) else "\n"
        self._text = _LINE_END.sub("\n", text)
        opening, *rest = _ENTRY_HEADING.split(self._text)
        self._opening = opening.rstrip("\n") if opening.strip() else _OPENING
        self._blocks: dict[str, list[_Block]] = {}
        for text, level, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            key = Name(text.strip(), Level(level.lower()))
            self._blocks.setdefault(identity(key), []).append(_Block(key, _without_rule(body)))

    @property
    def warnings(self) -> tuple[str, ...]:
        readable = sum(block.entry is not None for blocks in self._blocks.values() for block in blocks)
        titled = _TITLE.search(self._opening)
        if titled and readable == len(_ANY_HEADING.findall(self._text)):
            return ()
        return (
            "flagged-sources.md is malformed. What cannot be parsed counts as no history and is left as it is; "
            "an entry needs a heading such as `## name (file)` and an `Incident count`.",
        )

    def entries(self) -> dict[str, Entry]:
        """An entry that stands twice, as after a merge, counts with the sum."""
        entries = {}
        for name, blocks in self._blocks.items():
            if readable := [block.entry for block in blocks if block.entry]:
                entries[name] = replace(readable[0], count=sum(entry.count for entry in readable))
        return entries

    def update(self, key: Name, change: Callable[[Entry], Entry | None]) -> None:
        blocks = self._blocks.setdefault(identity(key), [])
        block = next((block for block in blocks if block.entry), None)
        changed = change(block.entry if block and block.entry else Entry(key))
        if changed is None:
            self._keep_own_sections(blocks)
            blocks.clear()
        elif block:
            blocks[blocks.index(block)] = _Block(block.key, _render_fields(changed))
        else:
            blocks.append(_Block(key, _render_fields(changed)))

    def render(self) -> str:
        headed = [(f"{b.key.text} ({b.key.level})", b.body) for blocks in self._blocks.values() for b in blocks]
        entries = "\n\n---\n\n".join(f"## {name}\n\n{body}" for name, body in sorted(headed, key=lambda pair: pair[0]))
        return (f"{self._opening}\n\n{entries}".rstrip("\n") + "\n").replace("\n", self._newline)

    def _keep_own_sections(self, blocks: list[_Block]) -> None:
        """A section that someone wrote below an entry is no part of it."""
        for block in blocks:
            if stray := _ANY_HEADING.search(block.body):
                self._opening += f"\n\n{block.body[stray.start() :]}"


def _without_rule(body: str) -> str:
    above, _, last_line = body.rstrip().rpartition("\n")
    return (above if last_line == "---" else body).strip("\n")


def _render_fields(entry: Entry) -> str:
    fields = {
        "First flagged": entry.first,
        "Last flagged": entry.last,
        "Incident count": str(entry.count),
        "Severity history": ", ".join(entry.severities),
        "Content digests": ", ".join(entry.digests),
    }
    lines = [f"- **{label}**: {value}" for label, value in fields.items() if value]
    if entry.affected:
        lines.append(f"- **Affected {'URLs' if entry.key.level is Level.DOMAIN else 'files'}**:")
        lines += (f"  - {item}" for item in entry.affected)
    return "\n".join([*lines, entry.notes]).rstrip("\n")
