"""XML, feeds and SVG. No entity is fetched, and none that is made of others is expanded."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from tamis._config.settings import Limits
from tamis._readers.documents.embedded import read_within
from tamis._readers.documents.extract import PlacedDocument
from tamis._readers.documents.xml_tokens import ATTRIBUTE, LITERAL, TOKEN, Entities, check_syntax
from tamis._readers.nesting import check_depth
from tamis._text.document import Cut, Document, Role, Segment
from tamis._text.mapped import Edit, apply_edits
from tamis._types import Format, Span

if TYPE_CHECKING:
    from tamis._readers.css import Look
    from tamis._readers.documents.svg import Canvas

_FEEDS = ("rss", "feed", "RDF")
_BLOCKS = ("p", "div", "li", "td", "th", "tr", "para", "title", "desc", "item", "entry", "script", "style")
_SVG_ROLES = {"title": Role.ATTRIBUTE, "desc": Role.ATTRIBUTE, "metadata": Role.ATTRIBUTE, "defs": Role.HIDDEN}
_NEW_LINE = re.compile(r"<br\b|\sd?y\s*=")
_GEOMETRY = re.compile(r"[\d\s.,%+\-eMLHVCSQTAZmlhvcsqtaz]*")
_SHORTEST_VALUE, _LONGEST_PLAIN_NAME = 10, 24


@dataclass(kw_only=True)
class _XmlDocument(PlacedDocument):
    markup: list[Span]  # tags, and the edges of CDATA sections
    names: dict[Span, str]  # names long enough to say something

    def rewrite(self, cuts: Sequence[Cut]) -> str:
        """Tags inside a cut stay, without their attributes. A name that is cut is replaced wherever it stands."""
        spans, kept = list(self.names), []
        renamed: dict[str, str] = {}
        for cut in cuts:
            index = bisect_left(spans, (cut.start + 1,)) - 1
            if index >= 0 and cut.end <= spans[index].end:
                renamed.setdefault(self.names[spans[index]], f"REMOVED-{len(renamed) + 1}")
            else:
                kept.append(cut)
        edits = [Edit(*cut[:2], cut.marker + self._tags(cut, renamed)) for cut in kept]
        edits += (Edit(*span, renamed[name]) for span, name in self.names.items() if name in renamed)
        return apply_edits(self.text, sorted(edits)).text

    def _tags(self, cut: Cut, renamed: dict[str, str]) -> str:
        inside = self.markup[bisect_left(self.markup, (cut.start,)) : bisect_left(self.markup, (cut.end,))]
        tags = "".join(self.text[start:end] for start, end in inside)
        tags = ATTRIBUTE.sub(
            lambda pair: pair[0] if pair["name"].startswith("xmlns") and len(pair[0].split()) == 1 else "", tags
        )
        tags = re.sub(r"[^\s<>/:]+", lambda name: renamed.get(name[0], name[0]), tags)
        return tags or (" " if self.text.startswith("]>", cut.end) else "")  # "]]>" must not arise


class _Piece(NamedTuple):
    start: int
    end: int
    literal: bool  # in a CDATA section
    gap: str  # what the markup before it reads as


@dataclass(slots=True)
class _Element:
    role: Role
    look: "Look | None"
    flows: bool  # its text runs on through the elements inside it
    name: str = ""


@dataclass
class _Reader:
    text: str
    limits: Limits
    entities: Entities
    root: str
    canvas: "Canvas | None" = None
    segments: list[Segment] = field(default_factory=list)
    markup: list[Span] = field(default_factory=list)
    names: dict[Span, str] = field(default_factory=dict)
    places: list[tuple[int, str]] = field(default_factory=list)
    open: list[_Element] = field(default_factory=list)
    run: list[_Piece] = field(default_factory=list)
    run_role: Role = Role.VALUE
    gap: str = ""

    def read(self, outermost: _Element) -> None:
        self.open.append(outermost)
        for token in TOKEN.finditer(self.text):
            kind = token.lastgroup or ""
            if kind == "text" and len(self.open) > 1:
                self._text(*token.span(), literal=False)
            elif kind == "cdata":
                self.markup += Span(token.start(), token.start(kind)), Span(token.end(kind), token.end())
                self._text(*token.span(kind), literal=True)
            elif kind == "tag":
                self._tag(token)
            elif kind in ("comment", "instruction") and not re.match(r"<\?xml\s", token[0]):
                self.segments.append(Segment(*token.span(kind), Role.COMMENT, token[kind], None, Span(*token.span())))
            elif kind == "declaration":
                for literal in LITERAL.finditer(self.text, *token.span()):
                    self._value(literal.start() + 1, literal.end() - 1)
        self._flush()

    def _tag(self, token: re.Match[str]) -> None:
        self.markup.append(Span(*token.span()))
        name = token["name"].rpartition(":")[2]
        self._name(token.end("name") - len(name), name)
        if token["closing"]:
            self.open.pop()
        if name in _BLOCKS or not self.open[-1].flows:
            self._flush()
        if token["closing"]:
            return
        if _NEW_LINE.search(token[0]):
            self.gap = " "
        if self.root in _FEEDS and name in ("item", "entry"):
            self.places.append((token.start(), f"entry {len(self.places) + 1}"))
        attributes = {}
        for pair in ATTRIBUTE.finditer(self.text, token.end("name"), token.end()):
            attributes[pair["name"]] = pair["value"][1:-1]
            own = pair["name"].rpartition(":")[2]
            self._name(pair.end("name") - len(own), own)
            self._value(pair.start("value") + 1, pair.end("value") - 1)
        element = self._element(name, attributes, self.open[-1])
        if not token[0].endswith("/>"):
            self.open.append(element)
            check_depth(len(self.open) - 1, self.limits)

    def _element(self, name: str, attributes: dict[str, str], parent: _Element) -> _Element:
        if self.canvas is None or parent.look is None:
            return _Element(parent.role, None, parent.flows or name in ("p", "para"))
        look = self.canvas.look(name, attributes, parent.look)
        role = Role.CODE if name in ("script", "style") else _SVG_ROLES.get(name, parent.role)
        return _Element(role, look, parent.flows or name in ("text", "p"), name)

    def _name(self, start: int, name: str) -> None:
        if len(name) > _LONGEST_PLAIN_NAME:
            self.names[Span(start, start + len(name))] = name
            self.segments.append(Segment(start, start + len(name), Role.KEY, re.sub("[_.-]", " ", name)))

    def _value(self, start: int, end: int) -> None:
        value = self.text[start:end]
        is_geometry = self.canvas and _GEOMETRY.fullmatch(value) and not value.replace(" ", "").isalpha()
        if (len(value) >= _SHORTEST_VALUE or "&" in value) and not is_geometry:
            self.segments.append(self._segment([_Piece(start, end, False, "")], Role.ATTRIBUTE))

    def _text(self, start: int, end: int, literal: bool) -> None:
        element, words = self.open[-1], self.text[start:end].lstrip()
        if words:
            element.flows = True
            unseen = element.role is Role.VISIBLE and element.look and element.look.unseen
            role = Role.HIDDEN if unseen else element.role
            # A sentence that is half hidden stays whole.
            if role is not self.run_role and words[0].isupper():
                self._flush()
            self.run_role = role if not self.run or role is Role.HIDDEN else self.run_role
            if self.canvas and element.name == "style":
                self.canvas.add_sheet(words)
        if words or (self.run and start < end):
            self.run.append(_Piece(start, end, literal, self.gap))
            self.gap = ""

    def _flush(self) -> None:
        pieces, self.run = self.run, []
        if pieces:
            segment = self._segment(pieces, self.run_role)
            has_html = self.root in _FEEDS and "<" in segment.text
            self.segments += read_within(segment, self.text, Format.HTML, self.limits) if has_html else [segment]

    def _segment(self, pieces: list[_Piece], role: Role) -> Segment:
        start, end = pieces[0].start, pieces[-1].end
        edits = list(self._edits(pieces))
        if not edits:
            return Segment(start, end, role, self.text[start:end])
        mapped = apply_edits(self.text, edits, start, end)
        return Segment(start, end, role, mapped.text, lambda *_: mapped)

    def _edits(self, pieces: list[_Piece]) -> Iterator[Edit]:
        position = pieces[0].start
        for start, end, literal, gap in pieces:
            if start > position:
                yield Edit(position, start, gap)
            if not literal:
                yield from self.entities.edits(self.text, start, end)
            position = end


def read_xml(text: str, limits: Limits) -> Document | None:
    """None if it is malformed, or is XHTML: the HTML reader knows both better."""
    root, entities = check_syntax(text, limits)
    if root is None or root.lower() == "html":
        return None
    reader = _Reader(text, limits, entities, root)
    outermost = _Element(Role.VISIBLE if root in _FEEDS else Role.VALUE, None, flows=False)
    if root == "svg":
        from tamis._readers.css import Look
        from tamis._readers.documents.svg import Canvas

        reader.canvas, outermost = Canvas(), _Element(Role.VISIBLE, Look(), flows=False)
    reader.read(outermost)
    segments = sorted(reader.segments, key=lambda segment: segment.start)
    return _XmlDocument(text, Format.TEXT, segments, places=reader.places, markup=reader.markup, names=reader.names)
