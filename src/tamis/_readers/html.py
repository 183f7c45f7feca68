"""HTML: blocks of text, comments, attributes, scripts, and what CSS hides."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from html import unescape
from html.parser import HTMLParser
from operator import attrgetter

from tamis._config.settings import Limits
from tamis._readers.css import Look, Styles
from tamis._readers.html_tags import ENDED_BY, INLINE, KNOWN, NEVER_SHOWN, VOID
from tamis._text.document import Cut, Document, Role, Segment, Syntax, splice
from tamis._text.mapped import Edit, Mapped, apply_edits
from tamis._types import Format, Span

_ENTITY = re.compile(r"&(?:#[0-9]{1,8};?|#[xX][0-9a-fA-F]{1,8};?|[a-zA-Z][a-zA-Z0-9]{0,31};?)")
_ENTITIES = Syntax(_ENTITY, lambda entity: unescape(entity[0]))
_VALUE = re.compile(r"""=++\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_STYLE_SHEET = re.compile(r"<style\b[^<>]*>([^<]*)", re.I)
_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*+)[^<>]*+>")
_COMMENT = re.compile(r"<!--(.*?)--\s*!?>|<[!?/]?(.*?)>?", re.S)
# The parser needs memory for each name and space in a tag, so a tag with thousands of them is read as text.
_ENDLESS_TAG = re.compile(r"""(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^\s>/=]++|[\s/=]){5000}+""")
_SHORTEST_VALUE = 10  # nothing shorter holds an instruction


@dataclass(slots=True)
class _Element:
    name: str
    start: int
    look: Look
    unseen: bool
    first_segment: int


@dataclass(slots=True)
class _Run:
    """Text that reads as one block although tags interrupt it."""

    role: Role
    pieces: list[Span] = field(default_factory=list)  # an empty piece is a line break


class _Parser(HTMLParser):
    """Builds segments from the parser's events. The parser reports each event's extent just after the event."""

    def __init__(self, text: str, markup: str) -> None:
        super().__init__(convert_charrefs=True)
        self.text = text
        self.segments: list[Segment] = []
        self.position = 0
        self._event: tuple[str, str, list[tuple[str, str | None]]] = ("", "", [])
        self._open = [_Element("", 0, Look(), False, 0)]
        self._open_names: Counter[str] = Counter()
        self._runs = {False: _Run(Role.VISIBLE), True: _Run(Role.HIDDEN)}
        self._styles = Styles()
        for sheet in _STYLE_SHEET.finditer(markup):
            self._styles.add_sheet(sheet[1])

    def handle_data(self, data: str) -> None:
        self._event = ("data", "", [])

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._event = ("start", tag, attrs)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._event = ("empty", tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        self._event = ("end", tag, [])

    def parse_starttag(self, i: int) -> int:
        if endless := _ENDLESS_TAG.match(self.rawdata, i):
            self.handle_data("")
            return endless.end()
        return super().parse_starttag(i)

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        return self.parse_bogus_comment(i)  # as browsers do; the inherited method raises on an unknown keyword

    def updatepos(self, i: int, j: int) -> int:
        (kind, name, attributes), self._event = self._event, ("", "", [])
        if i >= j:
            return j
        self.position = j
        if not kind:
            self._comment(i, j)
        elif kind == "data" or not (
            name in KNOWN or "-" in name or ":" in name or attributes or self._open_names[name]
        ):
            self._data(i, j)  # made-up tags, such as a forged turn's, stay in the text
        elif kind == "end":
            self._end(name, i, j)
        else:
            self._start(name, attributes, i, j, closed=kind == "empty" or name in VOID)
        return j

    def finish(self) -> list[Segment]:
        """Whatever the parser could not finish, such as an unclosed comment, is read as text."""
        self._data(self.position, len(self.text))
        while len(self._open) > 1:
            self._pop(len(self.text))
        self._flush(False)
        self._flush(True)
        return sorted(self.segments, key=attrgetter("start"))

    def _data(self, start: int, end: int) -> None:
        element = self._open[-1]
        if element.name in ("script", "style"):
            self.segments.append(Segment(start, end, Role.CODE, self.text[start:end]))
        elif (pieces := self._runs[element.unseen].pieces) or self.text[start:end].strip():
            pieces.append(Span(start, end))

    def _comment(self, start: int, end: int) -> None:
        if (comment := _COMMENT.fullmatch(self.text, start, end)) and comment.lastindex:
            inside = comment.span(comment.lastindex)
            self.segments.append(Segment(*inside, Role.COMMENT, comment[comment.lastindex], None, Span(start, end)))

    def _start(self, name: str, pairs: list[tuple[str, str | None]], start: int, end: int, closed: bool) -> None:
        while name in ENDED_BY.get(self._open[-1].name, ()):
            self._pop(start)
        parent = self._open[-1]
        if name not in INLINE:
            self._flush(parent.unseen)
        elif name == "br" and (pieces := self._runs[parent.unseen].pieces):
            pieces.append(Span(end, end))
        if not closed:
            look = self._look(name, dict(pairs), parent.look) if pairs or name in NEVER_SHOWN else parent.look
            unseen = parent.unseen if look is parent.look else look.unseen
            self._open.append(_Element(name, start, look, unseen, len(self.segments)))
            self._open_names[name] += 1
        if end - start > _SHORTEST_VALUE + 5:
            self._attributes(name, pairs, start, end)

    def _attributes(self, name: str, pairs: list[tuple[str, str | None]], start: int, end: int) -> None:
        spelt_out = len(name) + sum([len(key) for key, value in pairs if not value or len(key) > 40])
        values = [value.span(value.lastindex or 0) for value in _VALUE.finditer(self.text, start, end)]
        missed = sum([len(value) for _, value in pairs if value]) > sum([last - first for first, last in values])
        if missed or spelt_out > 2 * _SHORTEST_VALUE:  # odd quoting, or words where the names should be
            self.segments.append(_ENTITIES.segment(self.text, start + 1, end - 1, Role.ATTRIBUTE, Span(start, end)))
            return
        for first, last in values:
            if last - first >= _SHORTEST_VALUE:
                self.segments.append(_ENTITIES.segment(self.text, first, last, Role.ATTRIBUTE))

    def _look(self, name: str, attributes: dict[str, str | None], inherited: Look) -> Look:
        if "hidden" in attributes or name in NEVER_SHOWN:
            return inherited._replace(hidden=True)
        style = self._styles.selected(name, attributes)
        for attribute, meaning in (("color", "color"), ("bgcolor", "background")):
            if value := attributes.get(attribute):
                style[meaning] = value
        if own := attributes.get("style"):
            style |= self._styles.inline(own)
        return inherited.styled(style) if style else inherited

    def _end(self, name: str, start: int, end: int) -> None:
        if end - start > len(name) + 3 + _SHORTEST_VALUE:
            self.segments.append(Segment(start + 2, end - 1, Role.ATTRIBUTE, self.text[start + 2 : end - 1]))
        if self._open_names[name]:
            while self._open[-1].name != name:
                self._pop(start)
            self._pop(end)

    def _pop(self, end: int) -> None:
        element = self._open.pop()
        self._open_names[element.name] -= 1
        outermost_hidden = element.unseen and not self._open[-1].unseen
        if outermost_hidden or element.name not in INLINE:
            self._flush(element.unseen)
        if outermost_hidden and len(self.segments) - element.first_segment < 8:
            texts = [s for s in self.segments[element.first_segment :] if s.role is not Role.ATTRIBUTE]
            if len(texts) == 1 and texts[0].role is Role.HIDDEN and texts[0].start > element.start:
                texts[0].wrapper = Span(element.start, end)

    def _flush(self, unseen: bool) -> None:
        run = self._runs[unseen]
        if not run.pieces:
            return
        pieces, run.pieces = run.pieces, []
        if len(pieces) == 1:
            self.segments.append(_ENTITIES.segment(self.text, *pieces[0], run.role))
            return
        text = "".join([_ENTITY.sub(_ENTITIES.meaning, self.text[a:b]) if a < b else "\n" for a, b in pieces])
        self.segments.append(Segment(pieces[0].start, pieces[-1].end, run.role, text, partial(_mapping, pieces)))


def _mapping(pieces: list[Span], segment: Segment, text: str) -> Mapped:
    edits, position = [], segment.start
    for start, end in pieces:
        if position < start or start == end:
            edits.append(Edit(position, start, "\n" if start == end else ""))
        edits += (Edit(*entity.span(), unescape(entity[0])) for entity in _ENTITY.finditer(text, start, end))
        position = end
    return apply_edits(text, edits, segment.start, segment.end)


class _HtmlDocument(Document):
    def rewrite(self, cuts: Sequence[Cut]) -> str:
        return splice(self.text, [cut._replace(marker=self._balanced(cut)) for cut in cuts])

    def _balanced(self, cut: Cut) -> str:
        """The marker, with the inline tags whose partners lie outside the cut."""
        opened: Counter[str] = Counter()
        closed = []
        for closing, name in _TAG.findall(self.text, cut.start, cut.end):
            name = name.lower()
            if name not in INLINE or name in VOID:
                continue
            if closing and not opened[name]:
                closed.append(f"</{name}>")
            else:
                opened[name] += -1 if closing else 1
        return cut.marker + "".join([*closed, *(f"<{name}>" for name in opened.elements())])


def html_segments(text: str, markup: str) -> list[Segment]:
    """The segments of `text`, parsed from `markup`: the same text, in which what is not HTML may be blanked."""
    parser = _Parser(text, markup)
    parser.feed(markup.replace("&", "+"))  # entities are resolved later, where their offsets are kept
    return parser.finish()


def read(text: str, limits: Limits, suffix: str = "") -> Document:
    return _HtmlDocument(text, Format.HTML, html_segments(text, text))
