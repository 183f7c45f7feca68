"""CSV and TSV, cell by cell."""

import re
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from tamis._readers.documents.extract import cell_name
from tamis._text.document import Cut, Document, Role, Segment, Syntax, splice
from tamis._types import Format

# The csv module gives no offsets, and a cut needs them.
_CELLS = {
    delimiter: re.compile(
        rf'(?: *+"(?P<quoted>(?:[^"]++|"")*+)" *+|(?P<bare>[^{delimiter}\r\n]*+))(?:(?P<more>{delimiter})|\r\n?|\n|\Z)'
    )
    for delimiter in "\t,;|"
}
_NUMBER = re.compile(r"[\d.,:/%+\- ]{0,24}")
_COLUMN_TITLE = re.compile(r"(?:\w[\w .#%/()\-]{0,39})?")
_QUOTED = Syntax(re.compile('""'), lambda _: '"')
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 20, 20_000

Row = list[re.Match[str]]


@dataclass(kw_only=True)
class Table(Document):
    delimiter: str
    cell_starts: Sequence[int]
    first_cells: Sequence[int]  # of each row, as an index into `cell_starts`

    def place(self, offset: int) -> str:
        cell = max(0, bisect_right(self.cell_starts, offset) - 1)
        row = bisect_right(self.first_cells, cell)
        return f"cell {cell_name(row, cell - self.first_cells[row - 1] + 1)}"

    def rewrite(self, cuts: Sequence[Cut]) -> str:
        plain = str.maketrans(f'{self.delimiter}"\r\n', "    ")
        return splice(self.text, [cut._replace(marker=cut.marker.translate(plain)) for cut in cuts])


def read_table(text: str, *, named: bool) -> Document | None:
    """Without a name that says so, only a header over rows of the same width is a table."""
    shape = _shape(text, named)
    if shape is None:
        return None
    delimiter, width = shape
    segments, cell_starts, first_cells = [], array("q"), array("q")
    for row in _rows(text, delimiter):
        first_cells.append(len(cell_starts))
        cell_starts.extend(map(re.Match.start, row))
        segments += _segments(text, row, ragged=len(row) != width)
    return Table(text, Format.TEXT, segments, delimiter=delimiter, cell_starts=cell_starts, first_cells=first_cells)


def _shape(text: str, named: bool) -> tuple[str, int] | None:
    """The delimiter that gives the most rows of one width, and that width."""
    sample = text[:_SAMPLE_CHARACTERS]
    telltale = sample if named else sample[:2000].lstrip().partition("\n")[0]
    shapes = []
    for delimiter in _CELLS:
        if delimiter not in telltale or (delimiter == "|" and not named):
            continue
        rows = [row for row in islice(_rows(sample, delimiter), _SAMPLE_ROWS) if len(row) > 1 or row[0][0].strip()]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        for width, count in widths.most_common(1):
            if named or (_is_header(rows[0], width) and count * width >= 6 and count >= max(2, 0.7 * len(rows))):
                shapes.append((count, width, delimiter))
    if not shapes:
        return (",", 1) if named and text else None
    _, width, delimiter = max(shapes)
    return delimiter, width


def _is_header(row: Row, width: int) -> bool:
    titles = [cell["quoted"] or cell["bare"] or "" for cell in row]
    return len(row) == width and all(titles[1:]) and all(map(_COLUMN_TITLE.fullmatch, titles))


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    row: Row = []
    for cell in _CELLS[delimiter].finditer(text, int(text.startswith("\ufeff"))):
        row.append(cell)
        if not cell["more"]:
            yield row
            row = []


def _segments(text: str, row: Row, ragged: bool) -> list[Segment]:
    segments: list[Segment] = []
    for cell in row:
        if quoted := cell["quoted"]:
            if not _NUMBER.fullmatch(quoted):
                segments.append(_QUOTED.segment(text, *cell.span("quoted"), Role.VALUE))
        elif (bare := cell["bare"]) and not _NUMBER.fullmatch(bare):
            segment = Segment(*cell.span("bare"), Role.VALUE, bare)
            # In a row of the wrong width, a comma before a space belongs to a sentence that nobody quoted.
            if ragged and bare[0] == " " and segments and segments[-1].end + 1 == segment.start:
                segments[-1].end = segment.end
            else:
                segments.append(segment)
    if ragged:
        for segment in segments:
            if segment.mapping is None:
                segment.text = text[segment.start : segment.end]
    return segments
