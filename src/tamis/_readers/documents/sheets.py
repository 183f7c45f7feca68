"""Excel workbooks. Only the cells that exist are visited, so a sparse sheet costs nothing."""

import re
from dataclasses import dataclass, field

from tamis._readers.documents.cell_styles import CellStyles, RichText
from tamis._readers.documents.extract import Extract, Run, cell_name
from tamis._readers.documents.package import Element, Package, attribute, child, is_on, local, number
from tamis._readers.documents.parts import add_asides, add_attributes, paragraphs
from tamis._text.document import Role

_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})")
_WORDS_IN_FORMULA = re.compile(r'"[^"]*[^\W\d_]')
_HEADER_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-F+\-]{6}|\d+|[A-Z])')
_COLUMNS = 16_384
_WIDEST_GAP = 16  # empty cells that are written as tabs; past it, a cell is labelled with its name
_LEAST_SIZE = 1.0  # a row's height in points, or a column's width in characters


def read_workbook(package: Package, name: str, root: Element, out: Extract) -> None:
    styles = CellStyles(package, name, dates_from_1904=is_on(attribute(child(root, "workbookPr"), "date1904")))
    parts = package.related(name, "sharedStrings")[:1]
    shared = [styles.rich_text(item) for part in parts for item in package.stream(part, "si") if local(item) == "si"]
    unused = dict(enumerate(shared))
    for index, entry in enumerate(root.iterfind("{*}sheets/{*}sheet"), 1):
        place, shown = f"sheet {index}", entry.get("state", "visible") == "visible"
        out.heading(place if shown else f"{place}, hidden")
        out.add(entry.get("name", ""), Role.VALUE if shown else Role.HIDDEN, place, gap=" ")
        _Sheet(out, place, shown, styles, shared, unused).add(package, package.referenced(name, entry))
    strays = ("".join(text for text, _ in item) for item in unused.values())
    out.add_each(strays, Role.HIDDEN, "properties", "in no cell")
    names = (item.text or "" for item in root.iter("{*}definedName"))
    out.add_each(filter(_WORDS_IN_FORMULA.search, names), Role.ATTRIBUTE, "properties", "formula")
    out.add_each(styles.worded_formats, Role.ATTRIBUTE, "properties", "number format")
    add_attributes(root, out, "properties")


@dataclass
class _Sheet:
    out: Extract
    place: str
    shown: bool
    styles: CellStyles
    shared: list[RichText]
    unused: dict[int, RichText]
    hidden_columns: bytearray = field(default_factory=lambda: bytearray(_COLUMNS + 1))
    formulas: dict[str, str] = field(default_factory=dict)  # those with words in them, and where each first stands

    def add(self, package: Package, name: str) -> None:
        row, before = 0, len(self.out.pieces)
        for element in package.stream(name, "row"):
            if local(element) == "row":
                if not row:
                    self._find_hidden_columns(element.getroottree().getroot())
                row = max(1, int(number(element.get("r"), row + 1)))
                self._add_row(element, row)
        root = element
        for formula, place in self.formulas.items():
            self.out.add(formula, Role.ATTRIBUTE, place, "formula")
        margins = (_HEADER_CODE.sub(" ", item.text or "") for item in root.iterfind("{*}headerFooter/*"))
        self.out.add_each(margins, Role.ATTRIBUTE, self.place, "header or footer")
        rules = (item.text or "" for item in root.iter("{*}formula", "{*}formula1", "{*}formula2"))
        self.out.add_each(filter(_WORDS_IN_FORMULA.search, rules), Role.ATTRIBUTE, self.place, "formula")
        for part in package.related(name, "comments") + package.related(name, "threadedComment"):
            for comment in package.tree(part).iter("{*}comment", "{*}threadedComment"):
                cell = _REFERENCE.fullmatch(comment.get("ref", ""))
                place = f"{self.place}, cell {cell[1]}{cell[2]}" if cell else self.place
                self.out.add_each(paragraphs(comment), Role.COMMENT, place, "comment")
        empty = len(self.out.pieces) == before
        add_asides(package, name, root, self.out, self.place)
        if empty and any(package.related(drawing, "image") for drawing in package.related(name, "drawing")):
            self.out.skip("image", self.place)

    def _find_hidden_columns(self, root: Element) -> None:
        for columns in root.iterfind("{*}cols/{*}col"):
            if is_on(columns.get("hidden")) or number(columns.get("width"), _LEAST_SIZE) < _LEAST_SIZE:
                first, last = (min(max(int(number(columns.get(edge), 0)), 0), _COLUMNS) for edge in ("min", "max"))
                self.hidden_columns[first : last + 1] = b"\1" * (last + 1 - first)

    def _add_row(self, element: Element, row: int) -> None:
        row_hidden = is_on(element.get("hidden")) or number(element.get("ht"), _LEAST_SIZE) < _LEAST_SIZE
        self.out.new_row()
        column = written = 0
        for cell in element:
            column = min(_column(cell.get("r", "")) or column + 1, _COLUMNS)
            if not len(cell):
                continue
            name = cell_name(row, column)
            place = f"{self.place}, cell {name}"
            runs, is_number = self._content(cell, place)
            if not any(run.text.strip() for run in runs):
                continue
            far = not 0 < column - written <= _WIDEST_GAP
            gap, written = "\t" * (1 if far else column - written), column
            concealed = row_hidden or self.hidden_columns[column]
            label = "hidden" if concealed or (is_number and runs[0].hiding) else name if far else None
            role = Role.HIDDEN if concealed or not self.shown else Role.VALUE
            if is_number:
                self.out.add(runs[0].text, None, place, label, gap)
            else:
                self.out.add_paragraph(runs, role, place, label, gap)

    def _content(self, cell: Element, place: str) -> tuple[list[Run], bool]:
        """A cell's text, and whether it is only a number."""
        fields = {local(item): item for item in cell}
        kind, style = cell.get("t", "n"), self.styles.of(cell.get("s"))
        value, formula = ((fields[key].text or "") if key in fields else "" for key in ("v", "f"))
        if value and _WORDS_IN_FORMULA.search(formula):
            self.formulas.setdefault(f"={formula}", place)
        text: RichText = [(value or (formula and f"={formula}"), None)]
        shown = None
        if "is" in fields:
            text = self.styles.rich_text(fields["is"])
        elif kind == "s" and 0 <= (index := int(number(value, -1))) < len(self.shared):
            self.unused.pop(index, None)
            text = self.shared[index]
        elif kind in ("n", "b") and (shown := self.styles.shown(value, kind, style)):
            text = [(shown, None)]
        # Many cells may share one string, and what is blank in it is never added, so it is paid for here.
        self.out.spend(sum(len(part) - len(part.strip()) for part, _ in text) + 16 * (len(text) - 1))
        return [Run(part, "hidden" if style.hides(font) else None) for part, font in text], shown is not None


def _column(reference: str) -> int:
    column = 0
    for letter in match[1] if (match := _REFERENCE.fullmatch(reference)) else "":
        column = column * 26 + ord(letter) - ord("A") + 1
    return column
