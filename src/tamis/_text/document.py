"""What a reader makes of its input."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from tamis._text.mapped import Mapped, substitute
from tamis._types import Format, Span, Unread


class Role(StrEnum):
    VISIBLE = "visible"
    COMMENT = "comment"
    ATTRIBUTE = "attribute"
    HIDDEN = "hidden"
    KEY = "key"
    VALUE = "value"
    CODE = "code"


@dataclass(slots=True)
class Segment:
    """A run of text with one role, such as a paragraph, a JSON string or a cell. No cut leaves its segment."""

    start: int
    end: int
    role: Role
    text: str  # as a reader sees it, with markup and escapes resolved
    # Needed when `text` is not the document's [start:end]. A function, since few segments are ever cut.
    mapping: Callable[["Segment", str], Mapped] | None = None
    wrapper: Span | None = None  # the comment or hidden element that goes too when all of `text` is cut

    def locate(self, spans: Sequence[Span], document_text: str) -> list[Span]:
        """Where these parts of `text` lie in the document."""
        if self.mapping is None:
            return [Span(self.start + start, self.start + end) for start, end in spans]
        mapped = self.mapping(self, document_text)
        return [mapped.source(start, end) for start, end in spans]

    def moved(self, offset: int, own_text: str) -> "Segment":
        """This segment, once the text that it was read from lies at `offset` in a larger one."""
        mapping = self.mapping
        return Segment(
            self.start + offset,
            self.end + offset,
            self.role,
            self.text,
            mapping and (lambda *_: mapping(self, own_text).moved(offset)),
            self.wrapper and Span(self.wrapper.start + offset, self.wrapper.end + offset),
        )


@dataclass(frozen=True, slots=True)
class Syntax:
    """Markup or escapes that a reader resolves: what `pattern` matches reads as `meaning(match)`."""

    pattern: re.Pattern[str]
    meaning: Callable[[re.Match[str]], str]

    def segment(self, text: str, start: int, end: int, role: Role, wrapper: Span | None = None) -> Segment:
        resolved, changes = self.pattern.subn(self.meaning, text[start:end])
        return Segment(start, end, role, resolved, self._mapping if changes else None, wrapper)

    def _mapping(self, segment: Segment, text: str) -> Mapped:
        own = text[segment.start : segment.end]
        return substitute(self.pattern, self.meaning, own, Span(0, len(own))).moved(segment.start)


class Cut(NamedTuple):
    start: int
    end: int
    marker: str


@dataclass
class Document:
    """Text and its segments, in order. A format whose syntax a plain cut would break overrides `rewrite`."""

    text: str
    format: Format
    segments: list[Segment]
    unread: list[Unread] = field(default_factory=list)

    @property
    def original(self) -> str:
        """The content to return when nothing is cut. It differs from `text` only for encoded mail."""
        return self.text

    def in_original(self, start: int, end: int) -> Span:
        """Where a part of `text` lies in `original`."""
        return Span(start, end)

    def place(self, offset: int) -> str | None:
        """The page, slide, sheet or cell of an offset, in our own words, for formats that have them."""
        return None

    def rewrite(self, cuts: Sequence[Cut]) -> str:
        """The content with each cut replaced by its marker. Cuts are in order and do not overlap."""
        return splice(self.text, cuts)


def splice(text: str, cuts: Sequence[Cut]) -> str:
    parts: list[str] = []
    position = 0
    for start, end, marker in cuts:
        parts += text[position:start], marker
        position = end
    return "".join([*parts, text[position:]])
