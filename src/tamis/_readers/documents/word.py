"""Word documents."""

from collections.abc import Iterator
from itertools import count

from tamis._readers.documents.colours import LEAST_POINTS, WHITE, Colour, blends, parse_colour
from tamis._readers.documents.extract import Extract, Run, cell_name
from tamis._readers.documents.package import Element, Package, attribute, child, is_on, local, number
from tamis._readers.documents.parts import add_asides
from tamis._text.document import Role

Look = dict[str, str]  # those properties of a run that can hide it

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_STORIES = (
    ("header", Role.VISIBLE),
    ("footer", Role.VISIBLE),
    ("footnote", Role.VISIBLE),
    ("endnote", Role.VISIBLE),
    ("comment", Role.COMMENT),
)
_LONGEST_STYLE_CHAIN = 20


def read_word(package: Package, name: str, root: Element, out: Extract) -> None:
    writer = _Writer(_Styles(package, name), out)
    ground = parse_colour(attribute(child(root, "background"), "color")) or WHITE
    writer.blocks(root, ground)
    add_asides(package, name, root, out, "body")
    for story, role in _STORIES:
        numbers = count(1)
        for part in package.related(name, story) + package.related(name, f"{story}s"):
            tree = package.tree(part)
            for item in [tree] if story in ("header", "footer") else tree:
                if any(text.strip() for text in item.itertext()):
                    writer.blocks(item, ground, role, f"{story} {next(numbers)}", story)
            add_asides(package, part, tree, out, f"{story}s")


class _Styles:
    def __init__(self, package: Package, name: str) -> None:
        trees = [package.tree(part) for part in package.related(name, "styles")[:1]]
        styles = [style for tree in trees for style in tree.iterchildren("{*}style")]
        self._parents = {attribute(style, "styleId"): attribute(child(style, "basedOn"), "val") for style in styles}
        self._looks = {attribute(s, "styleId"): _look(child(s, "pPr")) | _look(child(s, "rPr")) for s in styles}
        self._resolved: dict[str | None, Look] = {None: {}}
        self.defaults = _look(child(trees[0], "docDefaults", "rPrDefault", "rPr")) if trees else {}
        usual = (s for s in styles if attribute(s, "type") == "paragraph" and is_on(attribute(s, "default")))
        self.usual = attribute(next(usual, None), "styleId")
        self.shading = {attribute(style, "styleId") for style in styles if style.find(".//{*}tcPr/{*}shd") is not None}

    def look(self, name: str | None) -> Look:
        if name not in self._resolved:
            look: Look = {}
            ancestor = name
            for _ in range(_LONGEST_STYLE_CHAIN):
                look = self._looks.get(ancestor, {}) | look
                ancestor = self._parents.get(ancestor)
            self._resolved[name] = look
        return self._resolved[name]


class _Writer:
    def __init__(self, styles: _Styles, out: Extract) -> None:
        self._styles, self._out = styles, out
        self._paragraphs, self._tables = count(1), count(1)

    def blocks(
        self,
        parent: Element,
        ground: Colour | None,
        role: Role = Role.VISIBLE,
        place: str | None = None,
        label: str | None = None,
        gap: str = "\n\n",
    ) -> None:
        for block in _outermost(parent, ("p", "tbl")):
            if local(block) == "tbl":
                self._table(block, ground, role, place)
                continue
            style = attribute(child(block, "pPr", "pStyle"), "val") or self._styles.usual
            shading = _look(child(block, "pPr"))
            boxes: list[Element] = []
            runs = list(self._runs(block, self._styles.defaults | self._styles.look(style) | shading, ground, boxes))
            fields = "".join(field.text or "" for field in block.iter("{*}instrText", "{*}delInstrText"))
            if not (boxes or fields or any(run.text.strip() for run in runs)):
                continue
            here = place or f"paragraph {next(self._paragraphs)}"
            self._out.add_paragraph(runs, role, here, label, gap)
            gap = " " if "\t" in gap else gap
            if '"' in fields or len(fields.split()) > 4:  # the rest are page numbers and cross-references
                self._out.add(fields, Role.ATTRIBUTE, here, "field", gap)
            # Word writes each text box twice, once for older versions.
            for box in {"".join(box.itertext()): box for box in boxes}.values():
                self.blocks(box, None, role, here, "text box")

    def _table(self, table: Element, ground: Colour | None, role: Role, place: str | None) -> None:
        index = next(self._tables) if place is None else 0
        if attribute(child(table, "tblPr", "tblStyle"), "val") in self._styles.shading:
            ground = None
        for row, cells in enumerate(_outermost(table, ("tr",)), 1):
            self._out.new_row("\n\n" if row == 1 else "\n")
            gap = ""
            for column, cell in enumerate(_outermost(cells, ("tc",)), 1):
                fill = _look(child(cell, "tcPr")).get("ground")
                here = place or f"table {index}, cell {cell_name(row, column)}"
                gap, before = gap + "\t", len(self._out.pieces)
                self.blocks(cell, parse_colour(fill) if fill else ground, role, here, gap=gap)
                gap = gap[:16] if len(self._out.pieces) == before else ""

    def _runs(
        self, parent: Element, look: Look, ground: Colour | None, boxes: list[Element], deleted: bool = False
    ) -> Iterator[Run]:
        for element in parent:
            name = local(element)
            if name == "txbxContent":
                boxes.append(element)
            elif name in ("t", "delText") or name in _CHARACTERS:
                hiding = "deleted" if deleted or name == "delText" else "hidden" if _hides(look, ground) else None
                yield Run(_CHARACTERS.get(name) or element.text or "", hiding)
            elif name == "r":
                style = self._styles.look(attribute(child(element, "rPr", "rStyle"), "val"))
                yield from self._runs(element, look | style | _look(child(element, "rPr")), ground, boxes, deleted)
            elif name not in ("pPr", "rPr"):
                yield from self._runs(element, look, ground, boxes, deleted or name in ("del", "moveFrom"))


def _outermost(parent: Element, names: tuple[str, ...]) -> Iterator[Element]:
    for element in parent:
        if local(element) in names:
            yield element
        else:
            yield from _outermost(element, names)


def _look(properties: "Element | None") -> Look:
    look = {}
    for element in () if properties is None else properties:
        name, value = local(element), attribute(element, "val")
        if name in ("vanish", "color", "sz"):
            look[name] = value or "1"
        elif name == "highlight" and value not in (None, "none"):
            look[name] = value or ""
        elif name == "shd" and (fill := attribute(element, "fill")) and fill != "auto":
            look["ground"] = fill
    return look


def _hides(look: Look, ground: Colour | None) -> bool:
    if behind := look.get("highlight") or look.get("ground"):
        ground = parse_colour(behind)
    half_points = number(look.get("sz"), 22)
    return (
        is_on(look.get("vanish")) or half_points < 2 * LEAST_POINTS or blends(parse_colour(look.get("color")), ground)
    )
