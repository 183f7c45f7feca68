"""One page of a PDF: its paragraphs, and which of their words a person would not see."""

import ctypes
import math
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tamis._readers.documents.colours import LEAST_CONTRAST, LEAST_POINTS
from tamis._readers.documents.extract import Extract, Run
from tamis._readers.documents.pdf_picture import Picture
from tamis._text.document import Role

_UNITS = [re.compile(rf"({unit})\s*") for unit in (r"\S(?:[^\r\n]*\S)?", r"\S+", r"\S")]  # line, word, letter
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_OUTLINED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP)
_HYPHEN = "\x02"  # how the parser writes one that ends a line
_SPECK = 0.02  # the parser drops text that is narrower than half of this, though other programs extract it
_STAMP_CHARACTERS = 80  # a page number or a scanner's mark does not make a scanned page readable
_SCAN_SHARE = 0.8  # of the page, covered by images
_MOST_ORNAMENTS = 20  # more shapes than this, on a page with no text, may be letters
_OCR_DRIFT = 200  # points
_DEEPEST_FORM = 64
_WIDEST_WORD = 8  # times its height


class _Word(NamedTuple):
    text: str  # with the space after it
    hidden: bool
    points: float
    baseline: float


def add_page(page: pdfium.PdfPage, out: Extract, place: str) -> None:
    objects = list(page.get_objects(max_depth=_DEEPEST_FORM))
    picture = Picture(page) if any(item.type == raw.FPDF_PAGEOBJ_TEXT for item in objects) else None
    replacements: list[str] = []
    for item in objects:
        if item.type == raw.FPDF_PAGEOBJ_TEXT:
            _expose(item)
            replacements += _take_replacements(item)
    images = [item.get_bounds() for item in objects if item.type == raw.FPDF_PAGEOBJ_IMAGE]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    scanned = area > _SCAN_SHARE * page.get_width() * page.get_height()
    words = list(_TextLayer(page, picture, scanned).words()) if picture else []
    for paragraph in _paragraphs(words):
        runs = groupby(paragraph, lambda word: "hidden" if word.hidden else None)
        out.add_paragraph([Run(_joined(run), hiding) for hiding, run in runs], Role.VISIBLE, place)
    out.add_each(replacements, Role.ATTRIBUTE, place, "alt text")
    seen = sum(len(word.text) for word in words if not word.hidden)
    if (scanned and seen < _STAMP_CHARACTERS) or (not words and (images or len(objects) > _MOST_ORNAMENTS)):
        out.skip("image", place)


def _expose(item: Any) -> None:
    """Give text of no size a small one, so that the parser reports it."""
    left, _, right, _ = item.get_bounds()
    if right - left < _SPECK:
        a, b, c, d, x, y = item.get_matrix().get()
        size = ctypes.c_float()
        raw.FPDFTextObj_GetFontSize(item, size)
        if abs(size.value * (a * d - b * c)) < 0.1 or abs(size.value) * math.hypot(a, b) < 0.1:
            raw.FPDFTextObj_SetFontSize(item, 1)
            item.set_matrix(pdfium.PdfMatrix(1, 0, 0, 1, x, y))


def _take_replacements(item: Any) -> Iterator[str]:
    """The parser reports a text's stated replacement instead of what is drawn. For more than a word, we want both."""
    for index in reversed(range(raw.FPDFPageObj_CountMarks(item))):
        mark, size = raw.FPDFPageObj_GetMark(item, index), ctypes.c_ulong()
        if not raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", None, 0, size):
            continue
        stated = (ctypes.c_ubyte * size.value)()
        raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", stated, size, size)
        text = bytes(stated).decode("utf-16" if bytes(stated[:2]) == b"\xfe\xff" else "utf-8-sig", "replace")
        left, bottom, right, top = item.get_bounds()
        if " " in text.strip() or right - left > _WIDEST_WORD * (top - bottom):
            raw.FPDFPageObj_RemoveMark(item, mark)
            yield text


class _TextLayer:
    def __init__(self, page: pdfium.PdfPage, picture: Picture, scanned: bool) -> None:
        self._layer = _upright_text(page)
        self._handle, self._picture, self._scanned = self._layer.raw, picture, scanned
        self._text = self._layer.get_text_range().replace("\ufffe", _HYPHEN)
        if len(self._text) != (count := self._layer.count_chars()):  # offsets must be the parser's own
            codes = (raw.FPDFText_GetUnicode(self._handle, index) for index in range(count))
            self._text = "".join([chr(code) if 0 < code <= 0x10FFFF else "\ufffd" for code in codes])

    def words(self) -> Iterator[_Word]:
        """A word is judged with the others that the same instruction drew."""
        hidden = False
        for _, group in groupby(self._fragments(), key=lambda fragment: fragment[0]):
            fragments = list(group)
            first, last = fragments[0][1], fragments[-1][2] - 1
            points, baseline = self._setting(first)
            # A dot or a dash is too faint in the picture to judge, and goes with the word before it.
            if last - first > 3 or any(map(str.isalnum, self._text[first : last + 1])):
                hidden = points < LEAST_POINTS or not self._is_seen(first, last)
            yield _Word(self._text[first : fragments[-1][3]], hidden, points, baseline)

    def _fragments(
        self, level: int = 0, start: int = 0, end: int = sys.maxsize
    ) -> Iterator[tuple[bytes, int, int, int]]:
        """Each line, word or letter that one object drew: the object, its start, its end, and its end with space."""
        for unit in _UNITS[level].finditer(self._text, start, end):
            first, last = unit.span(1)
            owner = self._owner(first)
            if last - first == 1 or owner == self._owner(last - 1):
                yield owner, first, last, unit.end()
            else:
                yield from self._fragments(level + 1, *unit.span())

    def _owner(self, index: int) -> bytes:
        return bytes(raw.FPDFText_GetTextObject(self._handle, index))

    def _setting(self, index: int) -> tuple[float, float]:
        """A character's size in points, and how far up the page, along its own upright, its line lies."""
        m = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._handle, index, m)
        along, up = math.hypot(m.a, m.b), math.hypot(m.c, m.d)
        points = abs(raw.FPDFText_GetFontSize(self._handle, index)) * min(up, 3 * along)
        return points, (m.f * m.a - m.e * m.b) / (along or 1)

    def _is_seen(self, first: int, last: int) -> bool:
        mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(self._handle, first))
        red, green, blue, alpha = colour = [ctypes.c_uint(255) for _ in range(4)]
        paint = raw.FPDFText_GetStrokeColor if mode in _OUTLINED else raw.FPDFText_GetFillColor
        known = paint(self._handle, first, *colour) and mode != raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        boxes = [self._layer.get_charbox(index) for index in (first, (first + last) // 2, last)]
        lefts, bottoms, rights, tops = zip(*boxes, strict=True)
        left, bottom, right, top = min(lefts), min(bottoms), max(rights), max(tops)
        if mode in _UNPAINTED or alpha.value < LEAST_CONTRAST:
            # An OCR layer counts as seen where the scan has ink on its line: the words themselves drift sideways.
            near = (left - _OCR_DRIFT, bottom - 2, right + _OCR_DRIFT, top + 2)
            return self._scanned and self._picture.shows(near, None)
        ink = 0.3 * red.value + 0.59 * green.value + 0.11 * blue.value if known else None
        return self._picture.shows((left, bottom, right, top), ink)


def _upright_text(page: pdfium.PdfPage) -> pdfium.PdfTextPage:
    """The parser orders words from left to right as displayed, so the page is turned the way its text stands."""
    layer = page.get_textpage()
    count = layer.count_chars()
    angles = [raw.FPDFText_GetCharAngle(layer, index) for index in range(0, count, count // 9 + 1)]
    [(quarters, _)] = Counter([round(angle / math.pi * 2) % 4 for angle in angles] or [0]).most_common(1)
    if quarters:
        page.set_rotation(360 - 90 * quarters)
        return page.get_textpage()
    return layer


def _paragraphs(words: list[_Word]) -> Iterator[list[_Word]]:
    paragraph: list[_Word] = []
    for word in words:
        if paragraph and _begins_paragraph(paragraph[-1], word):
            yield paragraph
            paragraph = []
        paragraph.append(word)
    yield paragraph


def _begins_paragraph(before: _Word, word: _Word) -> bool:
    if word.text[0].islower():  # a sentence goes on, in the next column if need be
        return False
    ended = before.text.rstrip().endswith((".", "!", "?", ":", "。"))
    resized = abs(before.points - word.points) > 0.15 * before.points
    drop = (before.baseline - word.baseline) / max(before.points, word.points, 1)
    if "\n" not in before.text[-2:] and abs(drop) < 0.7:
        return before.hidden != word.hidden and resized and word.text[0].isupper()
    return resized or before.hidden != word.hidden or not 0 < drop < (1.5 if ended else 2.6)


def _joined(words: Iterator[_Word]) -> str:
    text = "".join(word.text for word in words).replace("\r\n", "\n").replace(_HYPHEN, "")
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
