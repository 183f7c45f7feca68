"""What is known of a value without running anything: its text, in part, and where it came from."""

import base64
import codecs
import re
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import NamedTuple

HOLE = "\ufffc"  # stands for the part of a text that is not known
_LONGEST_TEXT = 20_000
_MOST_TAINTS = 32


class Origin(Enum):
    CREDENTIALS = auto()  # key files, browser stores, wallets
    SECRET_FILE = auto()  # a project's .env and the like
    ENVIRONMENT = auto()  # all of it
    SECRET = auto()  # one variable
    PERSONAL = auto()  # histories, the clipboard, a home folder
    SYSTEM = auto()  # who and where the user is
    FILE = auto()
    DOWNLOAD = auto()
    DECODED = auto()
    JOINED = auto()  # a word put together from pieces
    ENCRYPTED = auto()
    INPUT = auto()  # a script's arguments
    SHELL = auto()  # the output of a shell that waits for commands


class Taint(NamedTuple):
    origin: Origin
    detail: str = ""


class Value(NamedTuple):
    text: str = HOLE
    taints: frozenset[Taint] = frozenset()
    ref: str = ""  # the dotted name of a module, a function or a kind of object
    items: tuple["Value", ...] | None = None
    fields: Mapping[str, "Value"] | None = None

    @property
    def known(self) -> bool:
        return HOLE not in self.text

    def has(self, *origins: Origin) -> bool:
        return any(taint.origin in origins for taint in self.taints)

    def details(self, *origins: Origin) -> list[str]:
        return sorted(taint.detail for taint in self.taints if taint.origin in origins)

    def marked(self, origin: Origin, detail: str = "") -> "Value":
        return self._replace(taints=self.taints | {Taint(origin, detail[:100])})

    def field(self, *keys: str) -> "Value | None":
        return next((self.fields[key] for key in keys if key in self.fields), None) if self.fields else None


UNKNOWN = Value()
EMPTY = Value("")


def taints_of(values: Iterable[Value]) -> frozenset[Taint]:
    taints = frozenset[Taint]().union(*(value.taints for value in values))
    if len(taints) > _MOST_TAINTS:  # one of each origin is kept, so that noise cannot push a source out
        return frozenset({taint.origin: taint for taint in sorted(taints, key=lambda t: t.detail)}.values())
    return taints


def joined(values: Iterable[Value], separator: str = "") -> Value:
    parts = list(values)
    text = separator.join(part.text for part in parts)
    return Value(text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + HOLE, taints_of(parts))


def glued(parts: Iterable[Value]) -> Value:
    """Concatenation, which notes a word that was split for no reason but to hide it."""
    pieces = [part for part in parts if part.text or part.taints]
    whole = joined(pieces)
    split = len(pieces) > 1 and whole.text.replace("_", "").isalpha() and len(whole.text) < 20
    return whole.marked(Origin.JOINED) if split else whole


def derived(values: Iterable[Value]) -> Value:
    return Value(HOLE, taints_of(values))


def listed(values: Iterable[Value]) -> Value:
    items = tuple(values)
    return joined(items, " ")._replace(items=items)


def mapped(fields: Mapping[str, Value]) -> Value:
    return joined(fields.values(), " ")._replace(fields=fields)


def either(first: Value, second: Value) -> Value:
    """One of two values: the better known, with the taints of both."""
    better = second if first.text in (HOLE, "") and not first.ref else first
    return better._replace(taints=taints_of((first, second)))


def decoded(value: Value, scheme: str) -> Value:
    try:
        if scheme == "base64":
            text = base64.b64decode(value.text + "==", altchars=b"-_" if "/" not in value.text else None).decode()
        elif scheme == "hex":
            text = bytes.fromhex(value.text).decode()
        else:
            text = {"rot13": codecs.encode(value.text, "rot13"), "reverse": value.text[::-1]}.get(scheme, HOLE)
    except ValueError:
        text = HOLE
    return Value(text, value.taints).marked(Origin.DECODED)


_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|0?([0-3][0-7]{2})|(.))", re.DOTALL)
_SHORT_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "\\": "\\", '"': '"', "'": "'", "`": "`", "/": "/"}


def unescaped(written: str) -> Value:
    """A literal's text. Letters spelled as numbers count as decoded."""
    letters = 0

    def resolve(escape: re.Match[str]) -> str:
        nonlocal letters
        if escape[4]:
            return _SHORT_ESCAPES.get(escape[4], escape[0])
        character = chr(int(escape[3], 8) if escape[3] else int(escape[1] or escape[2], 16))
        letters += character.isascii() and character.isalpha()
        return character

    value = Value(_ESCAPE.sub(resolve, written))
    return value.marked(Origin.DECODED) if letters > 1 else value
