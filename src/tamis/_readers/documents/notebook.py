"""Jupyter notebooks: JSON, in which a cell's source or output is a list of lines."""

import json
import re
from collections.abc import Iterator, Sequence

from tamis._config.settings import Limits
from tamis._readers import json as json_reader
from tamis._readers.documents.embedded import read_within
from tamis._readers.documents.extract import PlacedDocument, latest
from tamis._readers.keys import number_cut_keys
from tamis._text.document import Cut, Document, Role, Segment, Syntax, splice
from tamis._types import Format

_SEAM = re.compile(r'"(?:\s*,\s*"")*\s*,\s*"')
_LINES = Syntax(
    re.compile(r'\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.|(?P<seam>"\s*,\s*")'),
    lambda match: "" if match["seam"] else json.loads(f'"{match[0]}"'),
)
_NEXT_CELL = re.compile(r'(?:"\s*:\s*\[|\s*,)\s*(?=\{)')
_OUTPUT_FORMATS = {"text/html": Format.HTML, "image/svg+xml": Format.HTML, "text/markdown": Format.MARKDOWN}
_KEYS_OF_LINES = ("source", "text", "text/plain", "text/latex", *_OUTPUT_FORMATS)
_PARSER = json.JSONDecoder(parse_int=len)


class _Notebook(PlacedDocument):
    def rewrite(self, cuts: Sequence[Cut]) -> str:
        """A cut over several lines leaves them empty, so that every list keeps its length."""
        kept = []
        for start, end, marker in number_cut_keys(self.segments, cuts):
            seams = (match["seam"] or "" for match in _LINES.pattern.finditer(self.text, start, end))
            kept.append(Cut(start, end, marker + "".join(seams)))
        return splice(self.text, kept)


def read_notebook(text: str, limits: Limits) -> Document | None:
    strings = json_reader.read(text, limits).segments
    keys = {segment.text: segment for segment in reversed(strings) if segment.role is Role.KEY}
    if "cells" not in keys or "nbformat" not in keys:
        return None
    kinds: list[tuple[int, object]] = []
    places, position = [], keys["cells"].end
    while opening := _NEXT_CELL.match(text, position):
        cell, position = _PARSER.raw_decode(text, opening.end())
        kinds.append((opening.end(), cell.get("cell_type")))
        places.append((opening.end(), f"cell {len(kinds)}"))
    segments: list[Segment] = []
    for key, segment in _joined(strings, text):
        format = _OUTPUT_FORMATS.get(key)
        if key == "source":
            format = Format.CODE if latest(kinds, segment.start) == "code" else Format.MARKDOWN
        segments += read_within(segment, text, format, limits) if format else [segment]
    return _Notebook(text, Format.JSON, segments, places=[*places, (position, "metadata")])


def _joined(strings: list[Segment], text: str) -> Iterator[tuple[str, Segment]]:
    """Each string with the key that it is under. The lines of one text are one string."""
    key, first = "", None
    for segment, following in zip(strings, [*strings[1:], None], strict=True):
        if segment.role is Role.KEY:
            key = segment.text
            yield "", segment
            continue
        first = first or segment
        more = following and following.role is Role.VALUE and _SEAM.fullmatch(text, segment.end, following.start)
        if not (more and key in _KEYS_OF_LINES):
            yield key, segment if first is segment else _LINES.segment(text, first.start, segment.end, Role.VALUE)
            first = None
