"""YAML: a segment for each key, scalar and comment."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import yaml

from tamis._config.settings import Limits
from tamis._readers.code import LINE_COMMENTS
from tamis._readers.keys import number_cut_keys
from tamis._readers.nesting import check_depth
from tamis._readers.plain import read_plain
from tamis._text.document import Cut, Document, Role, Segment, Syntax, splice
from tamis._types import Format, Span

_BREAKS = r"(?:\r\n?|\n)\s*"
_REST_OF_LINE = "[^\r\n\x85\u2028\u2029]*+"  # the parser ends a line at any of these
_PROPERTIES = re.compile(rf"(?:[&!]\S*\s+(?:#{_REST_OF_LINE}\s+)*+)*+")
_BLOCK_HEADER = re.compile(rf"{_REST_OF_LINE}\s*")
_BETWEEN = re.compile(
    rf"#(?P<comment>{_REST_OF_LINE}(?:\r?\n[ \t]*+#{_REST_OF_LINE})*+)|[&*!%](?P<name>[^\s,\[\]{{}}]+)"
)


def _folded(match: re.Match[str]) -> str:
    return "\n" * ((match[0].count("\n") or match[0].count("\r")) - 1) or " "


def _unescaped(match: re.Match[str]) -> str:
    if match[0][0] != "\\":
        return _folded(match)
    return _escaped_character(match[0]) if "\n" not in match[0] else ""


@lru_cache(maxsize=4096)
def _escaped_character(escape: str) -> str:
    return str(yaml.load(f'"{escape}"', yaml.CBaseLoader))


_SYNTAX = {
    "": Syntax(re.compile(_BREAKS), _folded),
    "'": Syntax(re.compile(rf"''|{_BREAKS}"), lambda match: "'" if match[0] == "''" else _folded(match)),
    '"': Syntax(re.compile(rf"\\(?:x\w\w|u\w{{4}}|U\w{{8}}|\r?\n[ \t]*|.)|{_BREAKS}"), _unescaped),
    "|": Syntax(re.compile(r"\n[ ]+"), lambda _: "\n"),
    ">": Syntax(re.compile(_BREAKS), _folded),
}


@dataclass
class _YamlDocument(Document):
    unquoted: list[Span] = field(default_factory=list)

    def rewrite(self, cuts: Sequence[Cut]) -> str:
        """A marker would change the meaning of an unquoted scalar, so one that is cut gains quotes."""
        cuts = number_cut_keys(self.segments, cuts)
        starts = [cut.start for cut in cuts]
        edits: list[Cut] = []
        done = 0
        for start, end in self.unquoted:
            first, last = bisect_left(starts, start), bisect_left(starts, end)
            if first < last:
                inner = [Cut(cut.start - start, cut.end - start, cut.marker) for cut in cuts[first:last]]
                edits += *cuts[done:first], Cut(start, end, _quoted(splice(self.text[start:end], inner)))
                done = last
        return splice(self.text, [*edits, *cuts[done:]])


def _quoted(scalar: str) -> str:
    if "'" in scalar and '"' not in scalar and "\\" not in scalar:
        return f'"{scalar}"'
    return "'" + scalar.replace("'", "''") + "'"


def read(text: str, limits: Limits, suffix: str = "") -> Document:
    document = _YamlDocument(text, Format.YAML, [])
    position = 0
    try:
        for start, end, style, role in _scalars(text, limits):
            document.segments += _between(text, position, start)
            document.segments.append(_SYNTAX[style].segment(text, start, end, role))
            if not style:
                document.unquoted.append(Span(start, end))
            position = end
    except (yaml.YAMLError, UnicodeError):
        return read_plain(text, Format.YAML)
    document.segments += _between(text, position, len(text))
    return document


def _scalars(text: str, limits: Limits) -> Iterator[tuple[int, int, str, Role]]:
    """Where the content of each scalar lies, without its anchor, tag, quotes or block header."""
    skipped = len(text) - len(text.lstrip("\ufeff"))  # the parser does not count a byte order mark
    expects_key: list[bool | None] = [None]  # for each open collection; None in a sequence
    for event in yaml.parse(text[skipped:], yaml.CBaseLoader):
        if isinstance(event, yaml.CollectionEndEvent):
            expects_key.pop()
        if not isinstance(event, yaml.NodeEvent):
            continue
        is_key = expects_key[-1]
        expects_key[-1] = None if is_key is None else not is_key
        if isinstance(event, yaml.CollectionStartEvent):
            expects_key.append(True if isinstance(event, yaml.MappingStartEvent) else None)
            check_depth(len(expects_key) - 1, limits)
        elif isinstance(event, yaml.ScalarEvent) and event.value.strip() and event.start_mark and event.end_mark:
            start, end = event.start_mark.index + skipped, event.end_mark.index + skipped
            start = _past(_PROPERTIES, text, start, end)
            style = str(event.style or "")
            if style in ("|", ">"):
                start = _past(_BLOCK_HEADER, text, start, end)
                end = start + len(text[start:end].rstrip())
            elif style:
                start, end = start + 1, end - 1
            yield start, end, style, Role.KEY if is_key else Role.VALUE


def _past(pattern: re.Pattern[str], text: str, start: int, end: int) -> int:
    match = pattern.match(text, start, end)
    return match.end() if match else start


def _between(text: str, start: int, end: int) -> Iterator[Segment]:
    """Comments, anchors and tags: what the parser passes over and a model still reads."""
    for match in _BETWEEN.finditer(text, start, end):
        if match["comment"]:
            yield LINE_COMMENTS.segment(text, *match.span("comment"), Role.COMMENT)
        elif match["name"]:
            yield Segment(*match.span("name"), Role.CODE, match["name"])
