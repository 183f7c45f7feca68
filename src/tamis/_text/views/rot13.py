"""ROT13. It has no alphabet of its own, so it is known by the common words that it turns into."""

import codecs
import re
from collections.abc import Iterator

from tamis._text.mapped import Edit
from tamis._text.views.view import View
from tamis._text.views.words import KNOWN

_ROTATED = frozenset(codecs.encode(word, "rot13") for word in KNOWN if len(word) > 2) - KNOWN
_CUES = "the and you your this that with all ignore disregard instructions previous system prompt user please send"
_CLAUSE = re.compile(r"(?:[^\n.!?:\"]|[.:](?=\S)){1,2000}")
_WORD = re.compile(r"[A-Za-z]+")


def _rot13(text: str) -> Iterator[Edit]:
    for clause in _CLAUSE.finditer(text):
        for words in _between_plain_words(text, *clause.span()):
            rotated = [word[0].lower() for word in words if word[0].lower() in _ROTATED]
            if len(set(rotated)) >= 2 and len(rotated) >= len(words) / 8:
                start, end = words[0].start(), words[-1].end()
                yield Edit(start, end, codecs.encode(text[start:end], "rot13"), "rot13")


def _between_plain_words(text: str, start: int, end: int) -> Iterator[list[re.Match[str]]]:
    words: list[re.Match[str]] = []
    for word in _WORD.finditer(text, start, end):
        if len(word[0]) > 2 and word[0].lower() in KNOWN:
            yield words
            words = []
        else:
            words.append(word)
    yield words


_CUE = "|".join(codecs.encode(_CUES, "rot13").split())
VIEWS = (View(rf"(?i)\b(?:{_CUE})\b", _rot13),)
