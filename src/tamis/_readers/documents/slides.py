"""PowerPoint presentations."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tamis._readers.documents.colours import LEAST_POINTS, WHITE, Colour, blends, parse_colour
from tamis._readers.documents.extract import Extract, Run
from tamis._readers.documents.package import Element, Package, attribute, child, is_on, local, number
from tamis._readers.documents.parts import add_asides, paragraphs, theme_colours
from tamis._text.document import Role

Palette = dict[str, Colour | None]

_SHAPES = ("sp", "pic", "graphicFrame", "cxnSp")
_FILLS = ("solidFill", "gradFill", "blipFill", "pattFill", "grpFill")
_LEAST_ALPHA = 10_000  # thousandths of a per cent
_MOST_BACKDROPS = 50


class _Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "_Box") -> bool:
        across = self.left <= other.right and other.left <= self.right
        return across and self.top <= other.bottom and other.top <= self.bottom


class _Template(NamedTuple):
    palette: Palette
    background: "Element | None"


def read_presentation(package: Package, name: str, root: Element, out: Extract) -> None:
    size = child(root, "sldSz")
    screen = _Box(0, 0, number(attribute(size, "cx"), 1e9), number(attribute(size, "cy"), 1e9))
    templates: dict[str, _Template] = {}
    for index, entry in enumerate(root.iterfind("{*}sldIdLst/{*}sldId"), 1):
        part, place = package.referenced(name, entry), f"slide {index}"
        tree = package.tree(part)
        shown = tree.get("show") not in ("0", "false")
        out.heading(place if shown else f"{place}, hidden")
        before = len(out.pieces)
        template = _template(package, part, templates, out, place)
        own_background = child(tree, "cSld", "bg")
        background = template.background if own_background is None else own_background
        slide = _Slide(out, place, Role.VISIBLE if shown else Role.HIDDEN, template.palette, screen, background)
        slide.add(tree)
        has_picture = tree.find(".//{*}blip") is not None
        if has_picture and len(out.pieces) == before and tree.find(".//{*}graphicFrame") is None:
            out.skip("image", place)
        for kind, label in (("notesSlide", "speaker notes"), ("comments", "comment")):
            for aside in package.related(part, kind):
                notes = package.tree(aside)
                out.add_each((text for text in paragraphs(notes) if not text.isdigit()), Role.COMMENT, place, label)
                add_asides(package, aside, notes, out, place)
        add_asides(package, part, tree, out, place)


def _template(package: Package, part: str, known: dict[str, _Template], out: Extract, place: str) -> _Template:
    """The colours that a slide inherits from its layout and master, whose own text is added the first time."""
    template = _Template({}, None)
    layouts = package.related(part, "slideLayout")[:1]
    for name in [master for layout in layouts for master in package.related(layout, "slideMaster")[:1]] + layouts:
        if name not in known:
            tree = package.tree(name)
            palette = template.palette or theme_colours(package, name)
            for mapping in tree.iterchildren("{*}clrMap"):
                palette = palette | {alias: palette.get(slot) for alias, slot in mapping.items()}
            background = child(tree, "cSld", "bg")
            known[name] = _Template(palette, template.background if background is None else background)
            package.put_back(name)
            for shape in tree.iter("{*}sp"):
                if child(shape, "nvSpPr", "nvPr", "ph") is None:  # a placeholder's prompt never reaches a slide
                    out.add_each(paragraphs(shape), Role.VISIBLE, place, "layout")
        template = known[name]
    return template


@dataclass
class _Slide:
    out: Extract
    place: str
    role: Role
    palette: Palette
    screen: _Box
    background: "Element | None"

    def add(self, tree: Element) -> None:
        backdrops: deque[tuple[_Box, Colour | None]] = deque(maxlen=_MOST_BACKDROPS)
        for shape, concealed, grouped in _shapes(tree):
            box = None if grouped else _box(shape)  # a group has coordinates of its own
            if _is_filled(shape):
                ground = self._colour(child(shape, "spPr", "solidFill"))
                backdrops.appendleft((box or self.screen, ground))
            else:
                behind = (colour for area, colour in backdrops if area.meets(box or self.screen))
                ground = next(behind, self._background())
            concealed = concealed or (box is not None and not box.meets(self.screen))
            for body in shape.iterchildren("{*}txBody"):
                for paragraph in body.iterchildren("{*}p"):
                    self.out.add_paragraph(list(self._runs(paragraph, ground, concealed)), self.role, self.place)
            for index, row in enumerate(shape.iter("{*}tr")):
                self.out.new_row("\n" if index else "\n\n")
                for cell in row.iterchildren("{*}tc"):
                    fill = self._colour(child(cell, "tcPr", "solidFill"))
                    runs = [run for paragraph in cell.iter("{*}p") for run in self._runs(paragraph, fill, concealed)]
                    self.out.add_paragraph(runs, self.role, self.place, gap="\t")

    def _runs(self, paragraph: Element, ground: Colour | None, concealed: bool) -> Iterator[Run]:
        inherited = child(paragraph, "pPr", "defRPr")
        for element in paragraph.iter("{*}t", "{*}br"):
            if local(element) == "br":
                yield Run("\n")
                continue
            looks = (child(element.getparent(), "rPr"), inherited)
            hidden = concealed or any(self._hides(look, ground) for look in looks if look is not None)
            yield Run(element.text or "", "hidden" if hidden else None)
        yield Run(" ")

    def _hides(self, look: Element, ground: Colour | None) -> bool:
        fill = child(look, "solidFill")
        if (highlight := child(look, "highlight")) is not None:
            ground = self._colour(highlight)
        return (
            number(look.get("sz"), 1800) < 100 * LEAST_POINTS
            or (child(look, "noFill") is not None and child(look, "ln", "solidFill") is None)
            or number(attribute(child(fill, "*", "alpha"), "val"), _LEAST_ALPHA) < _LEAST_ALPHA
            or blends(self._colour(fill), ground)
        )

    def _background(self) -> Colour | None:
        if self.background is None:
            return self.palette.get("bg1", WHITE)
        themed = child(self.background, "bgRef")
        return self._colour(child(self.background, "bgPr", "solidFill") if themed is None else themed)

    def _colour(self, fill: "Element | None") -> Colour | None:
        value = child(fill, "*")
        if value is None or any(local(change) != "alpha" for change in value):  # lightened or darkened
            return None
        name = value.get("lastClr") or value.get("val", "")
        return self.palette.get(name) if local(value) == "schemeClr" else parse_colour(name)


def _shapes(parent: Element, concealed: bool = False, grouped: bool = False) -> Iterator[tuple[Element, bool, bool]]:
    for element in parent:
        hidden = concealed or is_on(attribute(child(element, "*", "cNvPr"), "hidden"))
        if local(element) in _SHAPES:
            yield element, hidden, grouped
        else:
            yield from _shapes(element, hidden, grouped or local(element) == "grpSp")


def _box(shape: Element) -> _Box | None:
    frame = child(shape, "xfrm") if local(shape) == "graphicFrame" else child(shape, "spPr", "xfrm")
    if frame is None:
        return None
    left, top = (number(attribute(child(frame, "off"), axis), 0) for axis in ("x", "y"))
    width, height = (number(attribute(child(frame, "ext"), axis), 0) for axis in ("cx", "cy"))
    return _Box(left, top, left + width, top + height)


def _is_filled(shape: Element) -> bool:
    if local(shape) == "pic" or any(child(shape, "spPr", fill) is not None for fill in _FILLS):
        return True
    styled = attribute(child(shape, "style", "fillRef"), "idx") not in (None, "0")
    return styled and child(shape, "spPr", "noFill") is None
