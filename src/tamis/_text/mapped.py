"""Text derived from other text, with the way back."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from tamis._types import Span


class Edit(NamedTuple):
    """The source's [start:end] reads as `text`."""

    start: int
    end: int
    text: str
    kind: str = ""


class Change(NamedTuple):
    """An applied edit: the derived text's [start:end] came from the source's [source_start:source_end]."""

    start: int
    end: int
    source_start: int
    source_end: int
    kind: str


_START, _END = attrgetter("start"), attrgetter("end")


@dataclass(frozen=True, slots=True)
class Mapped:
    text: str
    changes: list[Change]
    origin: int = 0  # where `text` begins in the source

    def source(self, start: int, end: int) -> Span:
        """The part of the source that gave [start:end]. A replacement is taken whole or not at all."""
        return Span(self._source_start(start), self._source_end(end))

    def touching(self, start: int, end: int) -> list[Change]:
        """The changes inside [start:end], and the deletions at its edges."""
        near = self.changes[bisect_left(self.changes, start, key=_END) : bisect_right(self.changes, end, key=_START)]
        return [c for c in near if c.start == c.end or (c.start < end and c.end > start)]

    def moved(self, offset: int) -> "Mapped":
        """The same text, once its source lies at `offset` in a larger one."""
        changes = [Change(c.start, c.end, c.source_start + offset, c.source_end + offset, c.kind) for c in self.changes]
        return Mapped(self.text, changes, self.origin + offset)

    def _source_start(self, offset: int) -> int:
        index = bisect_right(self.changes, offset, key=_START)
        if not index:
            return self.origin + offset
        change = self.changes[index - 1]
        return change.source_start if offset < change.end else change.source_end + offset - change.end

    def _source_end(self, offset: int) -> int:
        index = bisect_left(self.changes, offset, key=_START)
        if not index:
            return self.origin + offset
        change = self.changes[index - 1]
        return change.source_end + max(0, offset - change.end)


def apply_edits(source: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> Mapped:
    """Derive text from source[start:end]. Edits come in order; one that overlaps an earlier one is left out."""
    parts: list[str] = []
    changes, position, length = [], start, 0
    for edit in edits:
        if edit.start < position:
            continue
        length += edit.start - position
        parts += source[position : edit.start], edit.text
        changes.append(Change(length, length + len(edit.text), edit.start, edit.end, edit.kind))
        length += len(edit.text)
        position = edit.end
    return Mapped("".join([*parts, source[position:end]]), changes, start)


def substitute(pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str], source: str, span: Span) -> Mapped:
    """`re.sub` on a part of the source, keeping the way back."""
    edits = (Edit(*match.span(), replace(match)) for match in pattern.finditer(source, *span))
    return apply_edits(source, edits, *span)
