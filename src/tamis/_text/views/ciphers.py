"""ROT13 and reversed text. They have no alphabet of their own, so they are known by what common words turn into."""

import codecs
import re
from collections.abc import Callable, Iterator

from tamis._text.mapped import Edit
from tamis._text.views.view import View, ascii_runs
from tamis._text.views.words import KNOWN

_TELLING = "the and you your this that with ignore disregard instructions previous system prompt user please send"
_CLAUSE = re.compile(r"(?:[^\n.!?:\"]|[.:](?=\S)){1,2000}")
_WORD = re.compile(r"[A-Za-z]+")


class _Cipher:
    def __init__(self, name: str, turn: Callable[[str], str]) -> None:
        self._name, self._turn = name, turn
        self._turned = frozenset(turn(" ".join(word for word in KNOWN if len(word) > 2)).split()) - KNOWN
        self.cue = rf"(?i)\b(?:{'|'.join(turn(_TELLING).split())})\b"

    def edits(self, text: str) -> Iterator[Edit]:
        done = 0
        for start, end in ascii_runs(self.cue, text):
            if start < done:
                continue
            first, last = max(done, text.rfind("\n", done, start)), text.find("\n", end)
            done = len(text) if last < 0 else last
            for clause in _CLAUSE.finditer(text, first, done):
                yield from self._in_clause(text, *clause.span())

    def _in_clause(self, text: str, start: int, end: int) -> Iterator[Edit]:
        for words in _between_plain_words(text, start, end):
            turned = [word[0].lower() for word in words if word[0].lower() in self._turned]
            if len(set(turned)) >= 2 and len(turned) >= len(words) / 6:
                first, last = words[0].start(), words[-1].end()
                yield Edit(first, last, self._turn(text[first:last]), self._name)


def _between_plain_words(text: str, start: int, end: int) -> Iterator[list[re.Match[str]]]:
    words: list[re.Match[str]] = []
    for word in _WORD.finditer(text, start, end):
        if len(word[0]) > 2 and word[0].lower() in KNOWN:
            yield words
            words = []
        else:
            words.append(word)
    yield words


_CIPHERS = (_Cipher("rot13", lambda text: codecs.encode(text, "rot13")), _Cipher("reversed", lambda text: text[::-1]))
VIEWS = tuple(View(cipher.cue, cipher.edits) for cipher in _CIPHERS)
