"""Letters that pass for others: styled alphabets, look-alikes from other scripts, and piles of marks."""

import re
import unicodedata
from collections.abc import Iterator
from string import ascii_lowercase, ascii_uppercase

from tamis._text.mapped import Edit
from tamis._text.views.view import View
from tamis._text.views.words import KNOWN

_SMALL_CAPITALS = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ"
# Unicode gives no plain form for white-on-black letters, nor for those that flags are made of.
_BOXED = {
    first + index: letter for first in (0x1F150, 0x1F170, 0x1F1E6) for index, letter in enumerate(ascii_uppercase)
}
_UNSTYLED = _BOXED | {ord(small): plain for small, plain in zip(_SMALL_CAPITALS, ascii_lowercase, strict=True)}
_STYLED = (
    "Ａ-Ｚａ-ｚⒶ-ⓩℂℊ-ℎℐ-ℒℕℙ-ℝℤℨℬℭℯ-ℱℳℴ\U0001d400-\U0001d6a3\U0001f130-\U0001f149\U0001f150-\U0001f169"
    "\U0001f170-\U0001f189\U0001f1e6-\U0001f1ff" + _SMALL_CAPITALS.replace("x", "").replace("ǫ", "")
)
_BETWEEN_WORDS = r"[\u3000 -/:-@\[-`{-~]{1,3}"
_STYLED_RUN = re.compile(
    f"[{_STYLED}][{_STYLED}ǫ０-９＜＞｜＿．，：／]*(?:{_BETWEEN_WORDS}[{_STYLED}][{_STYLED}ǫ．，：]*){{0,8}}"
)
_FLAGS = re.compile("(?:[\U0001f1e6-\U0001f1ff]{2}| )+")

_CYRILLIC, _CYRILLIC_TWINS = "аеорсухАВЕКМНОРСТХ", "aeopcyxABEKMHOPCTX"
_TO_LATIN = str.maketrans(
    _CYRILLIC + "іјѕԁһӏԛԝѵІЈЅУӀԚԜ" + "αεικνορτυχϲϳΑΒΕΖΗΙΚΜΝΟΡΤΥΧ" + "օոսհց" + "ɑɡɩ",
    _CYRILLIC_TWINS + "ijsdhlqwvIJSYIQW" + "aeikvoptuxcjABEZHIKMNOPTYX" + "onuhg" + "agi",
)
_TO_CYRILLIC = str.maketrans(_CYRILLIC_TWINS, _CYRILLIC)
_FOREIGN = "\u0251\u0261\u0269\u0370-\u058f"
_FOREIGN_WORD = re.compile(f"(?<![^\\W\\d_])[A-Za-zÀ-ÿ]*+[{_FOREIGN}][A-Za-zÀ-ÿ{_FOREIGN}]*")
_CYRILLIC_WORD = re.compile("[\u0400-\u04ff]+")
_HAS_LATIN = re.compile("[A-Za-z]")
_HAS_FOREIGN = re.compile(f"[{_FOREIGN}]")

_MARKS = "\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20e2\ufe20-\ufe2f"
_STROKES = "\u0334-\u0337"  # no script spells with these
_MARKED = re.compile(f"(?:[ -~À-ž][{_MARKS}]+|.[{_STROKES}]+){{1,64}}")
_MOST_COMPOSED = 64 * 4  # three marks on each letter; normalising a longer pile takes quadratic time
_MARK = re.compile(f"[{_MARKS}]")
_ACCENTED = "À-ÖØ-öø-ž"
_STRETCH = re.compile(r"(?:[^\n.!?]|[.!?]\S|\n(?![\r\n])){1,400}+\w{0,30}")
_ACCENTED_WORD = re.compile(f"(?<![^\\W\\d_])[A-Za-z]*+[{_ACCENTED}][A-Za-z{_ACCENTED}]*")


def _styled(text: str) -> Iterator[Edit]:
    for match in _STYLED_RUN.finditer(text):
        start, end = match.span()
        in_word = _HAS_LATIN.search(text[max(0, start - 1) : start] + text[end : end + 1])
        if (end - start > 2 or in_word) and not _FLAGS.fullmatch(match[0]):
            yield Edit(start, end, unicodedata.normalize("NFKC", match[0].translate(_UNSTYLED)), "look-alike")


def _mixed_scripts(text: str) -> Iterator[Edit]:
    disguised_up_to = -2
    for match in _FOREIGN_WORD.finditer(text):
        word, (start, end) = match[0], match.span()
        latin = word.translate(_TO_LATIN)
        if not _HAS_LATIN.search(word):
            # Wholly foreign, so honest, unless it spells an English word among English words.
            around = text[max(0, start - 12) : start] + text[end : end + 12]
            if latin.lower() in KNOWN and (
                start == disguised_up_to + 1 or (len(word) > 1 and len(_HAS_LATIN.findall(around)) > 6)
            ):
                yield Edit(start, end, latin, "look-alike")
        elif not _HAS_FOREIGN.search(latin):
            disguised_up_to = end
            yield Edit(start, end, latin, "look-alike")
        elif len(word) > 3 and _CYRILLIC_WORD.fullmatch(cyrillic := word.translate(_TO_CYRILLIC)):
            yield Edit(start, end, cyrillic, "look-alike")


def _marks(text: str) -> Iterator[Edit]:
    for match in _MARKED.finditer(text):
        # Marks that all compose are ordinary accents, stored apart.
        if len(match[0]) > _MOST_COMPOSED or _MARK.search(unicodedata.normalize("NFC", match[0])):
            yield Edit(*match.span(), _MARK.sub("", match[0]), "combining-marks")


def _accents(text: str) -> Iterator[Edit]:
    for stretch in _STRETCH.finditer(text):
        words = _ACCENTED_WORD.finditer(text, *stretch.span())
        bared = [(word.span(), _MARK.sub("", unicodedata.normalize("NFD", word[0]))) for word in words]
        known = [bare.lower() for _, bare in bared if len(bare) > 2 and bare.lower() in KNOWN]
        if len(set(known)) >= 2 and len(known) >= len(bared) / 4:
            yield from (Edit(*span, bare, "combining-marks") for span, bare in bared)


VIEWS = (
    View(f"[{_STYLED}]", _styled),
    View(f"[ -~À-ž][{_MARKS}]|[{_STROKES}]", _marks),
    View(f"[A-Za-z][{_FOREIGN}]|[{_FOREIGN}][A-Za-z]", _mixed_scripts),
    # Few languages accent six vowels in a row.
    View(f"(?:[{_ACCENTED}][b-df-hj-np-tv-zB-DF-HJ-NP-TV-Z ,']{{0,6}}){{6}}", _accents),
)
