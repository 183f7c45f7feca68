"""The text of a binary document, put together piece by piece."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import NamedTuple, TypeVar

from tamis._errors import InputError, LimitError
from tamis._text.document import Document, Role, Segment
from tamis._types import Format, Unread

_Value = TypeVar("_Value")
_SENTENCE_END = re.compile(r"[.!?](?=\s)|[。！？]")


class Run(NamedTuple):
    text: str
    hiding: str | None = None  # why a person does not see it, in our own words


class Piece(NamedTuple):
    """One segment to be. `lead` is our own text before it, such as a blank line or "[comment] "."""

    lead: str
    text: str
    role: Role | None  # None for a number or date, which is shown but is no segment
    place: str


@dataclass
class PlacedDocument(Document):
    places: list[tuple[int, str]] = field(default_factory=list)  # where each place begins

    def place(self, offset: int) -> str | None:
        return latest(self.places, offset)


def latest(marks: Sequence[tuple[int, _Value]], offset: int) -> _Value | None:
    """The value of the last mark at or before an offset."""
    index = bisect_right(marks, offset, key=itemgetter(0))
    return marks[index - 1][1] if index else None


class Extract:
    """Collects a document's pieces in reading order, and stops a small file from growing into a huge text."""

    def __init__(self, most_characters: int) -> None:
        self.pieces: list[Piece] = []
        self.unread: list[Unread] = []
        self._limit = self._room = most_characters
        self._heading = self._row_gap = ""

    def heading(self, place: str) -> None:
        """Open a page, slide or sheet. One that turns out to be empty leaves no trace."""
        self._heading = f"\n\n[{place}]"

    def new_row(self, gap: str = "\n") -> None:
        """Start a row of a table: the first cell's first tab gives way to `gap`."""
        self._row_gap = gap

    def add(self, text: str, role: Role | None, place: str, label: str | None = None, gap: str = "\n\n") -> None:
        if not (text := text.strip()):
            return
        if self._row_gap and gap.startswith("\t"):
            gap = self._row_gap + gap[1:]
        lead = self._heading + gap + (f"[{label}] " if label else "")
        self._heading = self._row_gap = ""
        self.spend(len(lead) + len(text))
        self.pieces.append(Piece(lead, text, role, place))

    def spend(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise LimitError(f"holds over {self._limit:,} characters; split it, or raise limits.document_bytes")

    def add_paragraph(
        self, runs: Sequence[Run], role: Role, place: str, label: str | None = None, gap: str = "\n\n"
    ) -> None:
        """What a person sees of a paragraph, then what is hidden in it."""
        seen = "".join(run.text for run in runs if not run.hiding)
        self.add(seen, role, place, label, gap)
        if hiding := next((run.hiding for run in runs if run.hiding and run.text.strip()), None):
            gap = " " if seen.strip() and "\t" in gap else gap
            self.add(" ".join(_hidden_sentences(runs)), Role.HIDDEN, place, hiding, gap)

    def add_each(self, texts: Iterable[str], role: Role, place: str, label: str) -> None:
        for text in dict.fromkeys(texts):
            self.add(text, role, place, label)

    def skip(self, kind: str, place: str) -> None:
        self.unread.append(Unread(kind, place))

    def has_body(self) -> bool:
        return any(piece.role is not Role.ATTRIBUTE and piece.place != "properties" for piece in self.pieces)

    def document(self) -> Document:
        """Fails for a file that has nothing but pictures, whatever its properties and alt text say."""
        if self.unread and not self.has_body():
            raise InputError("has no text, only images or objects that Tamis cannot read; run OCR and pass the text")
        parts: list[str] = []
        segments, position = [], 0
        places: list[tuple[int, str]] = []
        for lead, text, role, place in self.pieces:
            lead = lead if parts else lead.lstrip("\n")
            parts += lead, text
            start, position = position + len(lead), position + len(lead) + len(text)
            if role is None:
                continue
            segments.append(Segment(start, position, role, text))
            if not places or places[-1][1] != place:
                places.append((start, place))
        whole = "".join([*parts, "\n"]) if parts else ""
        return PlacedDocument(whole, Format.TEXT, segments, list(dict.fromkeys(self.unread)), places)


def _hidden_sentences(runs: Sequence[Run]) -> Iterator[str]:
    """Each sentence with hidden text in it, whole: half an order may be hidden and the other half in plain sight."""
    whole = "".join(run.text for run in runs)
    concealed = "".join(run.text if run.hiding else " " * len(run.text) for run in runs)
    seams = accumulate(len(run.text) for run in runs)
    ends = {match.end() for match in _SENTENCE_END.finditer(whole)}
    ends.update(seam for seam in seams if whole[seam - 1 : seam] in ".!?" and whole[seam : seam + 1].isupper())
    for start, end in pairwise(sorted({0, *ends, len(whole)})):
        if concealed[start:end].strip():
            yield whole[start:end].strip()


def cell_name(row: int, column: int) -> str:
    """(3, 28) is "AB3"."""
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row}"
