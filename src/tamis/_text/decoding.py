"""Bytes to text."""

import codecs
import re

from tamis._errors import InputError

# UTF-32 comes first, since its mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_COMMON = [
    "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "koi8_r", "iso8859_2",
    "cp932", "euc_jp", "gb18030", "big5", "cp949", "utf_16_le", "utf_16_be",
]  # fmt: skip
_BINARY = "not text in any known encoding; it looks like a binary file"
_NOT_CHARSETS = ("idna", "punycode")  # and quadratic in time
_ASCII_WORDS = re.compile(rb" [A-Za-z]{2,20}(?:[,:]? [A-Za-z]{1,20}){2}")
_NARROW_WORDS = re.compile(
    rb" [A-Za-z]{2,20}(?:[,:]? [A-Za-z]{1,20}){3}|(?:(?:[\xd0-\xdf]|[\xe0-\xef][\x80-\xbf])[\x80-\xbf] ?){10}"
)
_SURROGATE = re.compile("[\ud800-\udfff]")


def decode(data: bytes) -> tuple[str, str]:
    """The text of a file and the name of its encoding. A byte order mark stays, as U+FEFF."""
    # A guesser takes valid UTF-8 that is full of invisible characters for Chinese, which would hide them from us.
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), "utf-8")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        text, encoding = _guess(data)
    # Read two bytes at a time, a sentence passes for Chinese, while a tool that expects UTF-8 shows it to the model.
    if encoding.replace("_", "-").startswith("utf-16") and _NARROW_WORDS.search(data):
        raise InputError("partly UTF-16 and partly another encoding; save it as UTF-8")
    return text, encoding


def decode_as_labelled(data: bytes, charset: str) -> str:
    """Raises LookupError or ValueError for a false label, which must not garble text that a model can read."""
    if data.isascii() and b"\0" not in data and b"\x1b" not in data:
        return data.decode("ascii")
    if codecs.lookup(charset).name in _NOT_CHARSETS:
        raise LookupError(charset)
    text = data.decode(charset)
    if len(_ASCII_WORDS.findall(text.encode(errors="replace"))) < len(_ASCII_WORDS.findall(data)):
        raise ValueError("mislabelled")
    return text


def _guess(data: bytes) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_COMMON)
    best = matches.best()
    if best is None or "\0" in str(best):
        raise InputError(_BINARY)
    # Short texts fit several code pages equally well; the most widespread one wins the tie.
    for match in matches:
        if match.chaos <= best.chaos and str(match) == data.decode("cp1252", "replace"):
            return str(match), "cp1252"
    return str(best), best.encoding


def without_surrogates(text: str) -> str:
    """The same offsets, in a string that native libraries can encode."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
