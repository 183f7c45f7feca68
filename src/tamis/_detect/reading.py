"""A document as one text, the way a model would take it in, with the way back to its segments."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import accumulate

from tamis._detect.sentences import split_sentences
from tamis._text.document import Document, Role, Segment
from tamis._text.views import Revealed, reveal
from tamis._types import Span

_SEPARATOR = "\n\n"
# Like follows like, so that an instruction split over two fields, or by a comment, is read as one.
_ORDER = {Role.HIDDEN: 1, Role.COMMENT: 2, Role.ATTRIBUTE: 3, Role.KEY: 4}


class Break(IntEnum):
    """What separates a sentence from the one before it."""

    SPACE = 0
    LINE = 1
    PARAGRAPH = 2
    SEGMENT = 3


class Flat:
    """All the segments of a document, joined."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.segments = sorted(document.segments, key=lambda segment: _ORDER.get(segment.role, 0))
        self.text = _SEPARATOR.join([segment.text for segment in self.segments])

    @cached_property
    def _starts(self) -> Sequence[int]:
        return array("q", accumulate((len(segment.text) + len(_SEPARATOR) for segment in self.segments), initial=0))

    def index_at(self, offset: int) -> int:
        return min(bisect_right(self._starts, offset), len(self.segments)) - 1

    def pieces(self, start: int, end: int) -> Iterator[tuple[int, Span]]:
        """Each segment that [start:end] touches, by index, and the part of its text that is touched."""
        for index in range(self.index_at(start), min(bisect_left(self._starts, end), len(self.segments))):
            origin = self._starts[index]
            piece = Span(max(0, start - origin), min(len(self.segments[index].text), end - origin))
            if piece.start < piece.end:
                yield index, piece


class Reading:
    """The flat text in sentences: with its disguises undone, or, given no layers to decode, as it is written."""

    def __init__(self, flat: Flat, layers: int | None) -> None:
        self.flat = flat
        self.revealed: Revealed | None = None if layers is None else reveal(flat.text, layers)
        self.text = self.revealed.text if self.revealed else flat.text

    @cached_property
    def sentences(self) -> tuple[Sequence[int], Sequence[int]]:
        return split_sentences(self.text)

    def sentence(self, index: int) -> str:
        starts, ends = self.sentences
        return self.text[starts[index] : ends[index]]

    def sentences_in(self, start: int, end: int) -> range:
        starts, ends = self.sentences
        return range(bisect_right(ends, start), bisect_left(starts, end))

    def source(self, start: int, end: int) -> Span:
        """Where a part of this text lies in the flat one."""
        return self.revealed.source(start, end) if self.revealed else Span(start, end)

    def via(self, start: int, end: int) -> tuple[str, ...]:
        return self.revealed.via(start, end) if self.revealed else ()

    def segment_at(self, offset: int) -> Segment:
        if self.text is not self.flat.text:
            offset = self.source(offset, offset + 1).start
        return self.flat.segments[self.flat.index_at(offset)]

    def break_before(self, index: int) -> Break:
        starts, ends = self.sentences
        if not 0 < index < len(starts) or self.segment_at(ends[index - 1] - 1) is not self.segment_at(starts[index]):
            return Break.SEGMENT
        gap = self.text[ends[index - 1] : starts[index]]
        if '"' in gap or "'" in gap or "|" in gap or "[" in gap:
            return Break.SEGMENT  # another field of a printed record, or the far side of an earlier cut
        return Break(min(gap.count("\n") + gap.count("\\n"), Break.PARAGRAPH))
