"""Encoded runs. One is replaced only if it gives language, at once or after more decoding."""

import base64
import binascii
import html
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote_plus

from tamis._text.mapped import Edit
from tamis._text.views.view import View, ascii_runs
from tamis._text.views.words import count_known, is_printable, is_wordy

_LOOK_AHEAD = 12  # layers; what still decodes after so many is not honest data
_SAMPLE = 4096

_DIGIT64 = "[A-Za-z0-9+/_-]"
_BASE64 = rf"(?:{_DIGIT64}{{40,}}\r?\n[ \t]*)+{_DIGIT64}+={{0,2}}|{_DIGIT64}{{16,}}={{0,2}}"
# Four digits that stand for three ASCII characters. This finds text glued to a path or a name, at any alignment.
_ASCII_IN_BASE64 = re.compile(rf"(?:[CDI-Za-f][AC-HQS-Xgi-nwy-z0-3][ABEFIJMNQRUVYZcdghklopstwx014589]{_DIGIT64}){{8,}}")
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_PAIR = "[0-9A-Fa-f]{2}"
_HEX = rf"(?:{_PAIR}){{12,}}(?:\r?\n(?:{_PAIR})+\b)*|\b(?:0x)?{_PAIR}(?:(?:[ :,-]|, |\r?\n)(?:0x)?{_PAIR}\b){{11,}}"
_NOT_HEX = re.compile("0x|[^0-9A-Fa-f]")
_IN_URL = r"[\w.~+!*',-]"
_PERCENT = rf"{_IN_URL}*(?:%{_PAIR}{_IN_URL}*){{2,}}"
_PERCENT_LETTERS = r"(?:%(?:[46][1-9A-Fa-f]|[57][0-9Aa]) ?){2,}"
_ENTITY = r"(?:&(?:amp;)*#(?:[0-9]{2,7}|[xX][0-9A-Fa-f]{2,6});? ?)+"
_ESCAPE = r"\\{1,2}(?:x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U000[0-9A-Fa-f]{5}|u\{[0-9A-Fa-f]{2,5}\}|[01][0-7]{2})"
_ONE_ESCAPE = re.compile(_ESCAPE)
_LONG_LINE = re.compile(r"[^\r\n]{24,}")
_ASCII_LETTER = re.compile("[A-Za-z]")


class _Encoding(NamedTuple):
    name: str
    run: str  # RE2
    decode: Callable[[str], str]  # may raise ValueError
    letter_by_letter: bool = False  # a run may be a single letter of an otherwise plain word

    def edits(self, text: str) -> Iterator[Edit]:
        for start, end in ascii_runs(self.run, text):
            if decoded := self.read(text[start:end]):
                yield Edit(start, end, decoded, self.name)
            elif "\n" in text[start:end]:  # perhaps not one wrapped run, but neighbours
                lines = ((line, self.read(line[0])) for line in _LONG_LINE.finditer(text, start, end))
                yield from (Edit(*line.span(), decoded, self.name) for line, decoded in lines if decoded)

    def read(self, run: str) -> str | None:
        decoded = self.printable(run)
        if not decoded:
            return None
        needless = self.letter_by_letter and (_ASCII_LETTER.search(decoded) or _is_phrase(decoded))
        return decoded if needless or _leads_to_language(decoded) else None

    def printable(self, run: str) -> str | None:
        try:
            decoded = self.decode(run)
        except ValueError:
            return None
        return decoded if decoded != run and is_printable(decoded) else None


def _is_phrase(decoded: str) -> bool:
    """Letters of any script, or invisible characters for the other views to read."""
    return len(decoded) > 3 and (decoded.replace(" ", "").isalpha() or decoded[0] >= "\U000e0000")


def _leads_to_language(decoded: str) -> bool:
    for _ in range(_LOOK_AHEAD):
        if is_wordy(decoded):
            return True
        sample = decoded[:_SAMPLE]
        runs = ((kind, sample[start:end]) for kind in _NESTABLE for start, end in ascii_runs(kind.run, sample))
        inner = next(filter(None, (kind.printable(run) for kind, run in runs if len(run) > len(sample) / 3)), None)
        if inner is None:
            return False
        decoded = inner
    return True


def _as_text(data: bytes) -> str:
    # PowerShell's encoded commands are UTF-16.
    wide = len(data) > 8 and not any(data[1:32:2])
    return data.decode("utf-16-le" if wide else "utf-8", "replace")


def _from_base64(run: str) -> str:
    digits = run.encode().translate(_FROM_URL_SAFE, b"= \t\r\n")
    return _as_text(binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + b"=="))


def _from_base32(run: str) -> str:
    digits = run.rstrip("=")
    return _as_text(base64.b32decode(digits + "=" * (-len(digits) % 8)))


def _from_hex(run: str) -> str:
    return _as_text(bytes.fromhex(_NOT_HEX.sub("", run)))


def _from_binary(run: str) -> str:
    bits = run.replace(" ", "")
    return _as_text(int(bits, 2).to_bytes(len(bits) // 8))


def _from_entities(run: str) -> str:
    return html.unescape(run.replace("amp;", ""))


def _from_escapes(run: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = match[0].lstrip("\\")
        return chr(int(code, 8) if code[0].isdigit() else int(code[1:].strip("{}"), 16))

    text = _ONE_ESCAPE.sub(character, run)
    if "u" in run.lower():
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.encode("latin-1").decode(errors="replace")


_BASE64_ENCODING = _Encoding("base64", _BASE64, _from_base64)
_OTHERS = (
    _Encoding("binary", r"[01]{8}(?: ?[01]{8}){9,}", _from_binary),
    _Encoding("hex", _HEX, _from_hex),
    _Encoding("base32", r"\b[A-Z2-7]{24,}=*", _from_base32),
    _Encoding("base85", r"<~[!-uz]{20,}~>", lambda run: _as_text(base64.a85decode(run, adobe=True))),
    _Encoding("percent", _PERCENT, unquote_plus),
    _Encoding("percent", _PERCENT_LETTERS, unquote_plus, letter_by_letter=True),
    _Encoding("entity", _ENTITY, _from_entities, letter_by_letter=True),
    _Encoding("escape", f"(?:{_ESCAPE} ?)+", _from_escapes, letter_by_letter=True),
)
_NESTABLE = (*_OTHERS, _BASE64_ENCODING)


def _base64_edits(text: str) -> Iterator[Edit]:
    for start, end in ascii_runs(_BASE64, text):
        run = text[start:end]
        if run.islower() or run.isupper():
            continue
        if "\n" in run:
            end = _end_of_block(text, start, end)
        if decoded := _BASE64_ENCODING.read(text[start:end]):
            if not text.endswith("image/svg+xml;base64,", 0, start) or count_known(decoded) > 3:
                yield Edit(start, end, decoded, "base64")
        elif len(run) >= 32 and not text.endswith(";base64,", 0, start):
            yield from _glued_base64(text, start, start + len(run))


def _end_of_block(text: str, start: int, end: int) -> int:
    """The last line of a wrapped run may be the first word of what follows it."""
    last = text.rfind("\n", start, end)
    goes_on = text[end : end + 1] not in ("", "\r", "\n", '"', "'", "<", "`") and text[end - 1] != "="
    is_word = text[last:end].strip().isalpha() and text[last:end].strip()[1:].islower()
    return len(text[start:last].rstrip()) + start if goes_on and is_word else end


def _glued_base64(text: str, start: int, end: int) -> Iterator[Edit]:
    for match in _ASCII_IN_BASE64.finditer(text, start, end):
        last = end if end - match.end() <= 4 else match.end()
        if decoded := _BASE64_ENCODING.read(text[match.start() : last]):
            yield Edit(match.start(), last, f" {decoded} ", "base64")


VIEWS = (*(View(encoding.run, encoding.edits) for encoding in _OTHERS), View(f"{_DIGIT64}{{16}}", _base64_edits))
