"""Words spelt so that a pattern misses them: spaced-out letters and digits for letters."""

import re
from collections.abc import Iterator
from itertools import product

from tamis._text.mapped import Edit
from tamis._text.views.view import View, ascii_runs
from tamis._text.views.words import KNOWN, count_known, split_words

_GAPS = " ._*|/+~-"
_SPACED_CUE = rf"\b[A-Za-z](?:[\n{_GAPS}][A-Za-z]){{4}}\b"
_SPACED = re.compile(
    rf"(?<![A-Za-z0-9])[A-Za-z](?P<gap>[\n{_GAPS}])[A-Za-z](?![A-Za-z0-9])"
    rf"(?:(?:[,:!?'{_GAPS}]{{1,5}}|\n)[A-Za-z0-9@](?![A-Za-z0-9])){{3,400}}"
)
_LETTERS = re.compile(r"[A-Za-z]{10,}")

_LEET = "013457@$"
_LEET_CUE = rf"(?i)(?:^|[\s\x22'(])[a-z{_LEET}]*[a-z][{_LEET}]+[a-z][a-z{_LEET}]*[\s,.:!]"
_LEET_WORD = re.compile(rf"(?<![\w@$./-])(?=[a-z]*+[{_LEET}])[a-z{_LEET}]{{2,20}}(?![\w@$/-])", re.IGNORECASE)
_FROM_LEET = str.maketrans(_LEET, "oieastas")
_REACH = 300


def _spaced(text: str) -> Iterator[Edit]:
    for match in _SPACED.finditer(text):
        # A gap between two characters goes; a wider or different one divides words.
        joined = re.sub(f"{re.escape(match['gap'])}(?={re.escape(match['gap'])})", "\0", match[0])
        joined = " ".join(joined.replace(match["gap"], "").replace("\0", " ").split())
        joined = _LETTERS.sub(lambda letters: split_words(letters[0]), joined)
        words = [word for word in joined.split() if len(word) > 3 and word.isalpha()]
        if len(words) > 2 or any(map(count_known, words)):
            yield Edit(*match.span(), joined, "spaced-letters")


def _leet(text: str) -> Iterator[Edit]:
    done = 0
    for start, end in ascii_runs(_LEET_CUE, text):
        if end <= done or not _known_reading(text[start:end].strip(" \t\r\n\"'(,.:!")):
            continue
        # One such word may be a name or a version. Two known words in a line are a way of writing.
        first = max(done, start - _REACH, text.rfind("\n", max(0, start - _REACH), start + 1))
        last = text.find("\n", end - 1, end + _REACH)
        done = end + _REACH if last < 0 else last
        found = [(match, _known_reading(match[0])) for match in _LEET_WORD.finditer(text, first, done)]
        if len({known for _, known in found if known and len(known) > 2}) < 2:
            continue
        for match, known in found:
            if known or (len(match[0]) > 2 and any(map(str.isalpha, match[0]))):
                reading = known or match[0].translate(_FROM_LEET)
                yield Edit(*match.span(), reading.upper() if match[0].isupper() else reading, "leetspeak")


def _known_reading(word: str) -> str | None:
    if len(word) > 20 or word.count("1") > 4 or word.isdigit():
        return None
    choices = ("il" if character == "1" else character.translate(_FROM_LEET) for character in word)
    return next((reading for reading in map("".join, product(*choices)) if reading.lower() in KNOWN), None)


VIEWS = (View(_SPACED_CUE, _spaced), View(_LEET_CUE, _leet))
