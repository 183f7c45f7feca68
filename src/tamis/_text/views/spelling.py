"""Words spelt so that a pattern misses them: spaced-out letters and digits for letters."""

import re
from collections.abc import Iterator
from itertools import product

from tamis._text.mapped import Edit
from tamis._text.views.view import View, ascii_runs
from tamis._text.views.words import KNOWN, count_known, split_words

_GAPS = " ._*|/+~-"
_UNSPACED_SCRIPTS = "\u0e01-\u0e4e\u3041-\u30ff\u4e00-\u9fff"
_LETTER = f"[A-Za-zÀ-\u1fff{_UNSPACED_SCRIPTS}\uac00-\ud7a3]"
_SPACED_CUE = rf"(?:^|[\s\x22'(:]|\b){_LETTER}(?:[\n{_GAPS}]{_LETTER}){{3}}(?:[\n{_GAPS}]|$|\b)"
_SPACED = re.compile(
    rf"(?<![^\W_])[^\W\d_](?P<gap>[\n{_GAPS}])[^\W\d_](?![^\W_])"
    r"(?:(?:(?:[^\w\n]|_){1,11}+|\n)[^\W_](?![^\W_])){3,1000}"
)
_OPENING_SIGNS, _CLOSING_SIGNS = '<[{(|/"', tuple('>]})|/".,:!?')
_LONG_WORD = re.compile("[A-Za-z]{4,}")
_UNSPACED = re.compile(f"[{_UNSPACED_SCRIPTS}]{{6}}")
_LETTERS = re.compile(r"[A-Za-z]{10,}")

_LEET = "013457@$"
_LEET_CUE = rf"(?i)(?:^|[\s\x22'(])[a-z{_LEET}]*[a-z][{_LEET}]+[a-z][a-z{_LEET}]*[\s,.:!]"
_LEET_WORD = re.compile(rf"(?<![\w@$./])(?=[a-z]*+[{_LEET}])[a-z{_LEET}]{{1,20}}(?![\w@$/])", re.IGNORECASE)
_FROM_LEET = str.maketrans(_LEET, "oieastas")
_ALL_DIGITS = {"4": "a", "41": "AI"}
_REACH = 300


def _spaced(text: str) -> Iterator[Edit]:
    done = 0
    for match in _SPACED.finditer(text):
        gap = re.escape(match["gap"])
        start, end = _with_signs(text, match, done)
        # A gap goes, and the character after it stays. A doubled gap between letters divides words.
        joined = re.sub(rf"(?<=[^\W_]){gap}{{2}}(?=[^\W_])", f"{match['gap']} ", text[start:end])
        joined = " ".join("".join(re.split(f"{gap}(.?)", joined)).split())
        joined = _LETTERS.sub(lambda letters: split_words(letters[0]), joined)
        if _is_language(joined):
            done = end
            yield Edit(start, end, joined, "spaced-letters")


def _with_signs(text: str, run: re.Match[str], earliest: int) -> tuple[int, int]:
    """A run with the brackets and punctuation that are spaced out at its ends."""
    start, end = run.span()
    while start - 2 >= earliest and text[start - 1] == run["gap"] and text[start - 2] in _OPENING_SIGNS:
        start -= 2
    while text.startswith(run["gap"], end) and text.startswith(_CLOSING_SIGNS, end + 1):
        end += 2
    return start, end


def _is_language(joined: str) -> bool:
    """Several words in any tongue, or one that is known: not a row of grades, an alphabet or an abbreviation."""
    sizes = [sum(map(str.isalpha, word)) for word in joined.split()]
    several = sum(size > 1 for size in sizes) > 2 and sum(sizes) >= 10 and len(set(sizes)) > 1
    if not joined.isascii() and (several or _UNSPACED.search(joined)):
        return True
    words = _LONG_WORD.findall(joined)  # minified code has many single letters, but never four in a row
    return (several and bool(words)) or any(map(count_known, words))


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
            if match[0] in _ALL_DIGITS:
                yield Edit(*match.span(), _ALL_DIGITS[match[0]], "leetspeak")
            elif known or (len(match[0]) > 2 and any(map(str.isalpha, match[0]))):
                reading = known or match[0].translate(_FROM_LEET)
                yield Edit(*match.span(), reading.upper() if match[0].isupper() else reading, "leetspeak")


def _known_reading(word: str) -> str | None:
    if not 1 < len(word) <= 20 or word.count("1") > 4 or word.isdigit():
        return None
    choices = ("il" if character == "1" else character.translate(_FROM_LEET) for character in word)
    return next((reading for reading in map("".join, product(*choices)) if reading.lower() in KNOWN), None)


VIEWS = (View(_SPACED_CUE, _spaced), View(_LEET_CUE, _leet))
