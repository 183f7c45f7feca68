"""How a workbook shows its cells: fonts, fills and number formats."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from tamis._readers.documents.colours import BLACK, LEAST_POINTS, WHITE, Colour, blends, parse_colour
from tamis._readers.documents.package import Element, Package, attribute, child, local, number
from tamis._readers.documents.parts import theme_colours

_THEME_SLOTS = ("lt1", "dk1", "lt2", "dk2", *(f"accent{index}" for index in range(1, 7)))
_INDEXED = {"0": BLACK, "1": WHITE, "8": BLACK, "9": WHITE}
_BUILT_IN_DATES = {str(index) for index in (*range(14, 23), 45, 47)}
_LITERALS = re.compile(r'"[^"]*"|\[[^\[\]]*\]|[\\_*].')
_ESCAPE = re.compile(r"_x(?![Dd][89A-Fa-f])([0-9A-Fa-f]{4})_")
_NUMBER = re.compile(r"-?[\d.]{1,30}(?:[Ee][+\-]?\d{1,3})?")


class Font(NamedTuple):
    colour: Colour | None = BLACK
    points: float = 11


RichText = list[tuple[str, Font | None]]  # a run with no font of its own takes the cell's


class CellStyle(NamedTuple):
    font: Font = Font()
    ground: Colour | None = WHITE
    blanks: bool = False  # its number format shows nothing
    is_date: bool = False

    def hides(self, font: Font | None) -> bool:
        colour, points = font or self.font
        return self.blanks or points < LEAST_POINTS or blends(colour, self.ground)


class CellStyles:
    def __init__(self, package: Package, workbook: str, *, dates_from_1904: bool) -> None:
        theme = theme_colours(package, workbook)
        self._theme = {str(index): theme.get(slot) for index, slot in enumerate(_THEME_SLOTS)}
        self._epoch = datetime(1904, 1, 1) if dates_from_1904 else datetime(1899, 12, 30)
        self._styles: dict[str | None, CellStyle] = {}
        self.worded_formats: list[str] = []
        for part in package.related(workbook, "styles")[:1]:
            self._load(package.tree(part))

    def of(self, index: str | None) -> CellStyle:
        return self._styles.get(index or "0") or CellStyle()

    def rich_text(self, item: Element) -> RichText:
        runs: RichText = []
        for text in item.iter("{*}t"):
            holder = text.getparent()
            properties = child(holder, "rPr") if holder is not item else None
            phonetic = " " if holder is not None and local(holder) == "rPh" else ""
            plain = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text.text or "")
            runs.append((phonetic + plain, None if properties is None else self._font(properties)))
        return runs or [("", None)]

    def shown(self, value: str, kind: str, style: CellStyle) -> str | None:
        """A number, date or truth value as text; None for anything else, which must be examined."""
        if not _NUMBER.fullmatch(value):
            return None
        if kind == "b":
            return "FALSE" if value == "0" else "TRUE"
        days = number(value, -1)
        if not (style.is_date and 0 <= days < 2_900_000):
            return value
        moment = self._epoch + timedelta(seconds=round(days * 86_400))
        return str(moment.time() if days < 1 else moment.date() if days.is_integer() else moment)

    def _load(self, root: Element) -> None:
        fonts = {str(index): self._font(font) for index, font in enumerate(root.iterfind("{*}fonts/{*}font"))}
        fills = {str(index): self._fill(fill) for index, fill in enumerate(root.iterfind("{*}fills/{*}fill"))}
        codes = {item.get("numFmtId"): item.get("formatCode", "") for item in root.iterfind("{*}numFmts/{*}numFmt")}
        self.worded_formats = [code for code in codes.values() if len(re.findall(r"[^\W\d_ymdhsYMDHS]", code)) > 16]
        blanks = {key for key, code in codes.items() if code.replace('""', "") == ";;;"}
        dates = {key for key, code in codes.items() if re.search("[ymdhs]", _LITERALS.sub("", code), re.IGNORECASE)}
        dates |= _BUILT_IN_DATES
        for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
            font, fill, code = (style.get(key, "0") for key in ("fontId", "fillId", "numFmtId"))
            self._styles[str(index)] = CellStyle(
                fonts.get(font, Font()), fills.get(fill, WHITE), code in blanks, code in dates
            )

    def _font(self, font: Element) -> Font:
        colour = child(font, "color")
        points = number(attribute(child(font, "sz"), "val"), Font().points)
        return Font(BLACK if colour is None else self._colour(colour), points)

    def _fill(self, fill: Element) -> Colour | None:
        pattern = child(fill, "patternFill")
        if pattern is not None and pattern.get("patternType", "none") == "none":
            return WHITE
        colour = child(pattern, "fgColor")
        return None if colour is None else self._colour(colour)

    def _colour(self, colour: Element) -> Colour | None:
        if abs(number(colour.get("tint"), 0)) > 0.06:
            return None
        if "rgb" in colour.attrib:
            return parse_colour(colour.get("rgb"))
        return self._theme.get(colour.get("theme", "")) or _INDEXED.get(colour.get("indexed", ""))
