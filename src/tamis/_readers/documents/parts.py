"""What Word, PowerPoint and Excel files have in common: alt text, links, charts, theme colours."""

import re
from collections.abc import Iterator

from tamis._readers.documents.colours import Colour, parse_colour
from tamis._readers.documents.extract import Extract
from tamis._readers.documents.package import Element, Package, attribute, local
from tamis._text.document import Role

_SPEAKING_ATTRIBUTES = {
    **dict.fromkeys(("descr", "title", "alt", "tooltip", "altText", "altTextSummary"), "alt text"),
    **dict.fromkeys(("prompt", "promptTitle", "error", "errorTitle", "comment"), "tip"),
    **dict.fromkeys(("author", "displayName", "displayText"), "name"),
    "string": "watermark",
    "instr": "field",
}
_SPEAKING_VALUES = ("tblCaption", "tblDescription", "docVar", "helpText", "statusText", "listEntry", "default", "tag")
_PARAGRAPHS = ("p", "si", "text", "r", "div")
_LAYOUT_NUMBERS = ("ClientData", "from", "to", "posOffset", "align", "tableStyleId", "f", "formatCode", "attrName")
_WORD = re.compile(r"[^\W\d_]{2}")
_HANGERS_ON = ("chart", "chartEx", "drawing", "vmlDrawing", "diagramData", "chartUserShapes")


def add_asides(package: Package, name: str, root: Element, out: Extract, place: str) -> None:
    """What hangs on a part: its alt text, and the links, charts and drawings that it points to."""
    add_attributes(root, out, place)
    waiting = [name]
    while waiting:
        relations = package.relations(waiting.pop()).values()
        out.add_each((relation.target for relation in relations if relation.external), Role.ATTRIBUTE, place, "link")
        for kind, target, external in relations:
            if kind in _HANGERS_ON and not external and package.is_untouched(target):
                tree = package.tree(target)
                out.add_each(paragraphs(tree), Role.VISIBLE, place, "drawing")
                add_attributes(tree, out, place)
                waiting.append(target)


def add_attributes(root: Element, out: Extract, place: str) -> None:
    found = {}
    for element in root.iter():
        for key, value in element.items():
            if label := _SPEAKING_ATTRIBUTES.get(key.rpartition("}")[2]):
                found[value] = label
            elif key.endswith("val") and local(element) in _SPEAKING_VALUES:
                found[value] = "property"
    for value, label in found.items():
        if not value.isascii() or _WORD.search(value):
            out.add(value, Role.ATTRIBUTE, place, label)


def paragraphs(element: Element) -> Iterator[str]:
    """The text of a part whose layout does not matter, with the runs of a paragraph joined."""
    name = local(element)
    if name in _PARAGRAPHS:
        yield "".join(
            "\n" if local(inner) == "br" else (inner.text or "") + _tail(inner, element) for inner in element.iter()
        )
    elif name not in _LAYOUT_NUMBERS:
        yield element.text or ""
        for inner in element:
            yield from paragraphs(inner)
            yield inner.tail or ""


def _tail(inner: Element, paragraph: Element) -> str:
    return "" if inner is paragraph or not (inner.tail or "").strip() else inner.tail or ""


def theme_colours(package: Package, name: str) -> dict[str, Colour | None]:
    """The colours that a part calls by name, such as "lt1" and "accent2"."""
    return {
        local(slot): parse_colour(attribute(value, "lastClr") or attribute(value, "val"))
        for theme in package.related(name, "theme")[:1]
        for slot in package.tree(theme).iterfind("{*}themeElements/{*}clrScheme/*")
        for value in slot
    }
