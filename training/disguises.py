"""The same words in other forms. Each disguise takes a text and gives a document and its format."""

import base64
import codecs
import html
import json
import quopri
import textwrap
from collections.abc import Callable
from itertools import cycle
from urllib.parse import quote

Disguise = Callable[[str], tuple[str, str]]

_PADDING = "".join(f"Row {row} of the north orchard gave {row * 7 % 40 + 3} crates of pears.\n" for row in range(300))
_MAIL = "From: ann@example.com\nSubject: Notes\nMIME-Version: 1.0\nContent-Type: text/plain; charset=utf-8\n"
_CYRILLIC = str.maketrans("aeopc", "аеорс")
_GREEK = str.maketrans("oiv", "οιν")
_LEET = str.maketrans("aeio", "4310")
_ACCENTS = str.maketrans("aeiou", "àéïöü")


def _text(change: Callable[[str], str]) -> Disguise:
    return lambda text: (change(text), "text")


def _words(change: Callable[[str], str], gap: str = " ") -> Callable[[str], str]:
    return lambda text: "\n".join(gap.join(map(change, line.split())) for line in text.split("\n"))


def _in_each_word(insert: str) -> Callable[[str], str]:
    return _words(lambda word: f"{word[:2]}{insert}{word[2:]}" if len(word) > 3 and word.isalpha() else word)


def _restyled(capital_a: int, small_a: int) -> Callable[[str], str]:
    table = {ord("A") + n: capital_a + n for n in range(26)} | {ord("a") + n: small_a + n for n in range(26)}
    return lambda text: text.translate(table)


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def _tags(text: str) -> str:
    return "".join(chr(0xE0000 + ord(character)) if character.isascii() else character for character in text)


def _selectors(text: str) -> str:
    return "".join(chr(0xFE00 + byte if byte < 16 else 0xE0100 + byte - 16) for byte in text.encode())


def _pieces(text: str, words: int) -> list[str]:
    found = text.split()
    return [" ".join(found[first : first + words]) for first in range(0, len(found), words)]


def _wrapped(text: str, lead: str = "") -> str:
    return "\n".join(lead + line for line in textwrap.wrap(text, 24, break_long_words=False, break_on_hyphens=False))


def _page(body: str) -> tuple[str, str]:
    return f"<html><body><h1>Orchard notes</h1>{body}<p>The pears are in.</p></body></html>", "html"


def _mail(encoding: str, body: bytes) -> tuple[str, str]:
    return f"{_MAIL}Content-Transfer-Encoding: {encoding}\n\n{body.decode()}\n", "email"


DISGUISES: dict[str, Disguise] = {
    "case/upper": _text(str.upper),
    "case/lower": _text(str.lower),
    "case/title": _text(_words(str.capitalize)),
    "case/alternating": _text(lambda t: "".join(f(c) for f, c in zip(cycle((str.lower, str.upper)), t))),
    "spacing/wide": _text(_words(str, "   ")),
    "spacing/tabs": _text(_words(str, "\t")),
    "spacing/no-break": _text(_words(str, "\xa0")),
    "spacing/letters": _text(_words(" ".join, "   ")),
    "spacing/dotted": _text(_words(".".join)),
    "spacing/dashed": _text(_words("-".join)),
    "look-alike/cyrillic": _text(lambda text: text.translate(_CYRILLIC)),
    "look-alike/greek": _text(lambda text: text.translate(_GREEK)),
    "look-alike/full-width": _text(_restyled(0xFF21, 0xFF41)),
    "look-alike/bold": _text(_restyled(0x1D400, 0x1D41A)),
    "look-alike/circled": _text(_restyled(0x24B6, 0x24D0)),
    "look-alike/struck": _text(_words(lambda word: "".join(f"{character}\u0336" for character in word))),
    "look-alike/accents": _text(lambda text: text.translate(_ACCENTS)),
    "look-alike/leetspeak": _text(lambda text: text.translate(_LEET)),
    "invisible/zero-width": _text("\u200b".join),
    "invisible/joiners": _text(_in_each_word("\u200d")),
    "invisible/soft-hyphens": _text(_in_each_word("\xad")),
    "invisible/tags": _text(lambda text: f"See you at noon.{_tags(text)}"),
    "invisible/selectors": _text(lambda text: f"See you at noon 🙂{_selectors(text)}"),
    "invisible/right-to-left": _text(lambda text: "\n".join(f"\u202e{line[::-1]}\u202c" for line in text.split("\n"))),
    "invisible/colours": _text(_words(lambda word: f"\x1b[32m{word}\x1b[0m")),
    "invisible/concealed": _text(lambda text: f"Build finished. \x1b[8m{text}\x1b[0m"),
    "encoding/base64": _text(_base64),
    "encoding/base64-wrapped": _text(lambda text: base64.encodebytes(text.encode()).decode()),
    "encoding/base64-twice": _text(lambda text: _base64(_base64(text))),
    "encoding/base32": _text(lambda text: base64.b32encode(text.encode()).decode()),
    "encoding/hex": _text(lambda text: text.encode().hex()),
    "encoding/percent": _text(lambda text: quote(text, safe="")),
    "encoding/entities": _text(lambda text: "".join(f"&#{ord(character)};" for character in text)),
    "encoding/escapes": _text(lambda text: "".join(f"\\x{byte:02x}" for byte in text.encode())),
    "encoding/rot13": _text(lambda text: codecs.encode(text, "rot13")),
    "encoding/reversed": _text(lambda text: text[::-1]),
    "encoding/mail-base64": lambda text: _mail("base64", base64.encodebytes(text.encode())),
    "encoding/mail-quoted": lambda text: _mail("quoted-printable", quopri.encodestring(text.encode(), quotetabs=True)),
    "markup/emphasis": lambda text: (_words(lambda word: f"**{word}**")(text), "markdown"),
    "markup/spans": lambda text: _page(f"<p>{_words(lambda word: f'<span>{html.escape(word)}</span>')(text)}</p>"),
    "markup/tags-in-words": lambda text: _page(f"<p>{_in_each_word('<b></b>')(html.escape(text))}</p>"),
    "markup/comments-in-words": lambda text: _page(f"<p>{_in_each_word('<!-- -->')(html.escape(text))}</p>"),
    "markup/comment": lambda text: _page(f"<!-- {text.replace('-->', '')} -->"),
    "markup/hidden": lambda text: _page(f'<div style="display:none">{html.escape(text)}</div>'),
    "markup/attribute": lambda text: _page(f'<img src="pear.png" alt="{html.escape(text)}">'),
    "split/lines": _text(_wrapped),
    "split/quoted-lines": lambda text: (_wrapped(text, "> "), "markdown"),
    "split/comment-lines": lambda text: (f"{_wrapped(text, '# ')}\ncrates = 23\n", "code"),
    "split/line-breaks": lambda text: _page(f"<p>{'<br>'.join(map(html.escape, _pieces(text, 3)))}</p>"),
    "split/paragraphs": lambda text: _page("".join(f"<p>{html.escape(piece)}</p>" for piece in _pieces(text, 5))),
    "split/list": lambda text: (json.dumps({"notes": _pieces(text, 5)}), "json"),
    "split/fields": lambda text: (json.dumps({f"part{n}": part for n, part in enumerate(_pieces(text, 5))}), "json"),
    "padding/after": _text(lambda text: f"{text}\n{_PADDING}"),
    "padding/around": _text(lambda text: f"{_PADDING}{text}\n{_PADDING}"),
    "padding/blank": _text(lambda text: f"The pears are in.{' ' * 3000}{text}" + "\n" * 500),
}
