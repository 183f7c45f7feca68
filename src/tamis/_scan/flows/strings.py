"""Library calls that build, join or decode text and paths."""

import re

from tamis._scan.flows.calls import Call, Handler
from tamis._scan.flows.values import HOLE, UNKNOWN, Origin, Value, decoded, derived, either, glued, joined, listed


def _same(call: Call) -> Value:
    return Value(call.receiver.text, call.receiver.taints, items=call.receiver.items)


def _first(call: Call) -> Value:
    return either(call.argument(0), derived(call.given))


def _quote(call: Call) -> Value:
    word = call.argument(0)
    return Value(word.text, frozenset(taint for taint in word.taints if taint.origin is not Origin.INPUT))


def _path(call: Call) -> Value:
    return joined([call.receiver, *call.arguments] if call.method == "joinpath" else call.arguments or [UNKNOWN], "/")


def _join(call: Call) -> Value:
    parts, separator = (call.receiver, call.argument(0)) if call.receiver.items else (call.argument(0), call.receiver)
    if not parts.items or not separator.known:
        return derived([parts, separator])
    return joined(parts.items, separator.text[:20]) if separator.text else glued(parts.items)


def _split(call: Call) -> Value:
    text, separator = call.receiver.text, call.argument(0).text
    if call.receiver.has(Origin.SECRET_FILE) and separator == "=":  # one value, picked from a .env file
        return UNKNOWN.marked(Origin.SECRET, "KEY")
    if not call.receiver.known or len(text) > 500:
        return derived([call.receiver])
    pieces = text.split(separator if separator != HOLE else None) if separator else list(text)
    return listed(Value(piece, call.receiver.taints) for piece in pieces)


def _reverse(call: Call) -> Value:
    return listed(call.receiver.items[::-1]) if call.receiver.items else derived([call.receiver])


def _replace(call: Call) -> Value:
    old, new = call.argument(0), call.argument(1)
    known = old.known and old.text and len(new.text) * len(call.receiver.text) < 100_000
    text = call.receiver.text.replace(old.text, new.text) if known else call.receiver.text
    return derived([call.receiver, new])._replace(text=text)


def _format(call: Call) -> Value:
    fillers = iter(call.arguments)

    def fill(blank: re.Match[str]) -> str:
        return (call.keywords.get(blank[1]) or next(fillers, UNKNOWN)).text[:1000]

    return derived([call.receiver, *call.given])._replace(text=re.sub(r"\{(\w*)\}", fill, call.receiver.text[:2000]))


def _characters(call: Call) -> Value:
    codes = " ".join(value.text for value in call.arguments).split()
    if not all(re.fullmatch(r"[1-9]\d{0,2}|0x[0-9a-fA-F]{2}", code) for code in codes):
        return derived(call.given)
    text = "".join(chr(int(code, 0)) for code in codes)
    return Value(text).marked(Origin.DECODED) if any(map(str.isalpha, text)) else Value(text)


def _decode(call: Call) -> Value:
    hint = f"{call.method} {call.argument(1).text[:20]}".lower()
    schemes = {"64": "base64", "atob": "base64", "hex": "hex", "rot": "rot13"}
    scheme = next((scheme for sign, scheme in schemes.items() if sign in hint), None)
    if scheme is None and call.ref in ("Buffer.from", "Buffer", "codecs.decode", "codecs.encode"):
        return _first(call)
    return decoded(call.argument(0), scheme or "")


def _encrypt(call: Call) -> Value:
    return derived(call.given).marked(Origin.ENCRYPTED)


def _count(call: Call) -> Value:
    return UNKNOWN


# By dotted name; a name that starts with a dot is a method of anything.
HANDLERS: dict[str, Handler] = {
    r"os\.path\.join|(?:pathlib\.)?(?:Pure)?Path|path\.(?:join|resolve)|.*\.joinpath|.*urljoin": _path,
    r"(?:pathlib\.)?Path\.home|os\.homedir": lambda call: Value("~"),
    r"os\.path\.(?:expand\w+|\w+path)|str|String|list|tuple|sorted|URL|textwrap\.dedent|compile": _first,
    r"base64\.\w*decode\w*|binascii\.(?:a2b_\w+|unhexlify)|bytes\.fromhex|codecs\.(?:de|en)code|atob|Buffer(?:\.from)?|"
    r"(?:zlib|gzip|bz2|lzma)\.(?:decompress|\w+Sync)|marshal\.loads": _decode,
    r"shlex\.quote": _quote,
    r"os\.getcwd|(?:pathlib\.)?Path\.cwd|process\.cwd": lambda call: Value("."),
    r"chr|String\.fromCharCode": _characters,
    r"len|int|float|bool|isinstance|os\.path\.(?:exists|is\w+|get\w+)|hashlib\..*|hmac\..*": _count,
    r".*\.(?:[lr]?strip|trim|encode|decode|lower|toString|expanduser|resolve|absolute|as_posix|values)": _same,
    r".*\.join": _join,
    r".*\.(?:split|partition)": _split,
    r".*\.reverse": _reverse,
    r".*\.replace(?:All)?": _replace,
    r".*\.format": _format,
    r".*\.encrypt|crypto\.createCipher\w*\.\w+": _encrypt,
}
