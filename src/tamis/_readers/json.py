"""JSON and JSON Lines: a segment for each key and each string."""

import json
import re
from collections.abc import Sequence

from tamis._config.settings import Limits
from tamis._readers.keys import number_cut_keys
from tamis._readers.nesting import check_depth
from tamis._readers.plain import read_plain
from tamis._text.document import Cut, Document, Role, Segment, Syntax, splice
from tamis._types import Format

# The closing quote is optional so that an unclosed string is passed over once, not once for each quote in it.
_TOKEN = re.compile(r'"((?:[^"\\]++|\\.?)*+)"?(\s*+:)?|[\[\]{}]', re.S)
_BLANK = re.compile(r"[\s\ufeff]*")
_ESCAPES = Syntax(
    re.compile(r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\[\"\\/bfnrt]"),
    lambda escape: json.loads(f'"{escape[0]}"'),
)
_PARSER = json.JSONDecoder(parse_int=len, parse_float=len, object_pairs_hook=len)  # checks, and builds little


class _JsonDocument(Document):
    def rewrite(self, cuts: Sequence[Cut]) -> str:
        return splice(self.text, number_cut_keys(self.segments, cuts))


def read(text: str, limits: Limits, suffix: str = "") -> Document:
    segments, depth = [], 0
    for token in _TOKEN.finditer(text):
        if token[1] is None:
            depth += 1 if token[0] in "[{" else -1
            check_depth(depth, limits)
        elif token[1]:
            role = Role.KEY if token[2] else Role.VALUE
            start, end = token.span(1)
            escaped = "\\" in token[1]
            segments.append(
                _ESCAPES.segment(text, start, end, role) if escaped else Segment(start, end, role, token[1])
            )
    return _JsonDocument(text, Format.JSON, segments) if _is_json(text) else read_plain(text, Format.JSON)


def _is_json(text: str) -> bool:
    """Whether the text is one value, or several in a row."""
    position = 0
    try:
        while (blank := _BLANK.match(text, position)) and blank.end() < len(text):
            _, position = _PARSER.raw_decode(text, blank.end())
    except (ValueError, RecursionError):
        return False
    return True
