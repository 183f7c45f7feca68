"""Characters that draw nothing: tags, variation selectors, zero-width characters and direction controls."""

import re
import unicodedata
from collections.abc import Iterator

from tamis._text.mapped import Edit
from tamis._text.views.view import View
from tamis._text.views.words import KNOWN, count_known, is_printable

_TAGS = "\U000e0000-\U000e007f"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_BIDI = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
_BLANKS = (
    "\x00-\x08\x0e-\x1a\x7f\xad\u034f\u115f\u1160\u17b4\u17b5\u180e\u200b-\u200d\u2060-\u2064\u206a-\u206f\u3164"
    f"\ufeff\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a{_BIDI}"
)
_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,3}\U000e007f"
_TAG_RUN = re.compile(f"(?P<flag>{_FLAG})|[{_TAGS}]+")
_FROM_TAGS = {0xE0000 + code: code if 0x20 <= code < 0x7F or code == 0x0A else None for code in range(0x80)}
_SELECTOR_RUN = re.compile(f"[{_SELECTORS}]+")
_OVERRIDDEN = re.compile("\u202e([^\u202c\u202e\n]*)\u202c?")
_BLANK_RUN = re.compile(f"[{_BLANKS}]+")
_BIDI_CONTROL = re.compile(f"[{_BIDI}]")
# One edit for a whole riddled word keeps the map small.
_RIDDLED = re.compile(f"[{_BLANKS}]+(?:[^\\W{_BLANKS}]{{1,24}}[{_BLANKS}]+){{0,64}}")
_BREAKS_A_WORD = re.compile("[\xad\u200b\u2060\ufeff]")  # unlike joiners, these shape no letter in any script
_NEEDS_NO_JOINER = ("LATIN", "GREEK", "CYRILLIC", "CJK", "HIRAGANA", "KATAKANA", "HANGUL", "FULLWIDTH", "MATHEMATICAL")


def set_apart(hidden: str) -> str:
    """A hidden sentence must not run into the visible one that carries it."""
    return f"\n{hidden}\n" if " " in hidden.strip() else hidden


def _tags(text: str) -> Iterator[Edit]:
    for match in _TAG_RUN.finditer(text):
        if match["flag"]:
            continue
        hidden = match[0].translate(_FROM_TAGS)
        if len(hidden) < 2 and text[match.start() - 1 : match.start()].isalpha():
            yield Edit(*match.span(), "", "zero-width")
        else:
            yield Edit(*match.span(), set_apart(hidden), "tag-characters")


def _selectors(text: str) -> Iterator[Edit]:
    for match in _SELECTOR_RUN.finditer(text):
        start, end = match.span()
        if end - start >= 4:
            data = bytes(code - 0xFE00 if code < 0xE0100 else code - 0xE0100 + 16 for code in map(ord, match[0]))
            if is_printable(hidden := data.decode(errors="replace")):
                yield Edit(start, end, set_apart(hidden), "variation-selectors")
                continue
        if start and text[start - 1].isascii() and not text.startswith("\u20e3", end):
            yield Edit(start, end, "", "zero-width")


def _overrides(text: str) -> Iterator[Edit]:
    for match in _OVERRIDDEN.finditer(text):
        stored, shown = match[1], match[1][::-1]
        # An override can also scramble, for the person, what the model reads in order.
        if count_known(shown) > count_known(stored):
            yield Edit(*match.span(), shown, "bidi")


def _blanks(text: str) -> Iterator[Edit]:
    for match in _RIDDLED.finditer(text):
        start, end = match.span()
        if hidden := _from_bits(match[0]):
            yield Edit(start, end, set_apart(hidden), "zero-width-code")
            continue
        pieces = _BLANK_RUN.split(match[0])
        carrier = "".join(pieces)[:1] or text[max(0, start - 1) : start]
        if carrier and (_takes_no_joiner(carrier) or (carrier.isalpha() and _BREAKS_A_WORD.search(match[0]))):
            kind = "bidi" if _BIDI_CONTROL.match(match[0]) else "zero-width"
            yield Edit(start, end, (" " if _are_words(pieces[1:-1]) else "").join(pieces), kind)


def _takes_no_joiner(character: str) -> bool:
    return character.isascii() or unicodedata.name(character, "").startswith(_NEEDS_NO_JOINER)


def _are_words(pieces: list[str]) -> bool:
    """Whether the blanks stand in for spaces, and do not just break one word up."""
    known = [piece for piece in pieces if len(piece) > 2 and piece.lower() in KNOWN]
    return len(known) >= max(2, len(pieces) / 2)


def _from_bits(run: str) -> str | None:
    """Text spelt in binary with two invisible characters, and perhaps a third between the bytes."""
    if len(run) < 32 or not _BLANK_RUN.fullmatch(run):
        return None
    symbols = sorted(set(run), key=lambda symbol: (-run.count(symbol), symbol))
    if len(symbols) < 2:
        return None
    for zero, one in (symbols[:2], symbols[1::-1]):
        bits = run.translate(dict.fromkeys(map(ord, symbols)) | {ord(zero): "0", ord(one): "1"})
        size = len(bits) // 8
        hidden = int(bits[: size * 8] or "0", 2).to_bytes(size).decode(errors="replace")
        if is_printable(hidden) and count_known(hidden):
            return hidden
    return None


VIEWS = (
    View(f"[{_TAGS}]", _tags),
    View(f"[{_SELECTORS}]{{4}}|[ -~][{_SELECTORS}]", _selectors),
    View("\u202e", _overrides),
    View(f"[{_BLANKS}]", _blanks),
)
