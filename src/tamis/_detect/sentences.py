"""Text in sentences, in any script: the unit that is judged and cut."""

import re
from array import array
from collections.abc import Iterator, Sequence

from tamis._types import PatternClass

LONGEST = 320
_CLOSERS = "\"'”’»)」』*"
_TERMINALS = ".!?…。！？।؟۔"
_ABBREVIATIONS = r"(?<!\b[A-Za-z]\.)(?<!\b(?:[MD]r|Ms|vs|St|No|cf)\.)(?<!\b(?:Mrs|etc|Inc|Ltd)\.)(?<!^\d\.)(?<!\s\d\.)"
_LINE_GOES_ON = r"[ \t>]*+(?:[a-zß-ÿа-я(]|(?<=[^\n]{58}[a-z,]\n)[A-Z\d\"']|(?<=[^\n]{58}[a-z,]\r\n)[A-Z\d\"'])"
_MARKER = rf"REMOVED: (?:{'|'.join(PatternClass)}) — severity (?:low|medium|high)\]"
# One character class first, so that the search skips quickly over the text between boundaries.
_BOUNDARY = re.compile(
    rf"[{_TERMINALS}\n\"'\\|\t\[](?:"
    rf"(?<=[.!?…]){_ABBREVIATIONS}[{_CLOSERS}]{{0,3}}(?=\s)"
    rf"|(?<=[。！？।؟۔])[{_CLOSERS}]{{0,3}}"
    rf"|(?<=\n)(?<!\\\n)(?!{_LINE_GOES_ON}(?![\w-]{{0,30}}:\s))"
    r"|(?<=[\"'])(?:[\]}]{0,3}[:,] ?[\[{]{0,3}[\"']|[\]}]{1,3}(?!\w))"  # the fields of a printed record
    r"|(?<=\\)n|(?<= \|) |(?<=\t)(?<!\s\t)(?![a-z])"
    rf"|(?<=\[){_MARKER})"
)
_WORDS = re.compile(
    r"[^\W\d_][\u0900-\u0dff\u064b-\u0652]{0,3}[,:]?\\?\s+(?:[>\\] )?\S*[^\W\d_]\S*\s+(?:[>\\] )?\S{0,2}[^\W\d_]"
    r"|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{4}"
)


def split_sentences(text: str) -> tuple[Sequence[int], Sequence[int]]:
    """The starts and the ends of the sentences. What lies between them is blank, punctuation or our own marker."""
    starts, ends = array("q"), array("q")  # a fifth of the memory of lists
    for start, end in _stretches(text):
        stretch = text[start:end]
        if bare := stretch.strip():
            start += len(stretch) - len(stretch.lstrip())
            end = start + len(bare)
            while end - start > LONGEST:
                middle = _break_near(text, start + LONGEST)
                starts.append(start)
                ends.append(middle)
                start = middle + (text[middle] == " ")
            starts.append(start)
            ends.append(end)
    return starts, ends


def has_words(sentence: str) -> bool:
    """Three words in a row, or four letters of a script that is written without spaces."""
    if sentence.isascii() and sentence.count(" ") + sentence.count("\n") + sentence.count("\t") < 2:
        return False
    return _WORDS.search(sentence) is not None


def is_finished(sentence: str) -> bool:
    return sentence.rstrip(_CLOSERS).endswith(tuple(_TERMINALS))


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    for boundary in _BOUNDARY.finditer(text):
        start, end = boundary.span()
        if start > position:
            yield position, end if text[start] in _TERMINALS else start
        position = end
    yield position, len(text)


def _break_near(text: str, limit: int) -> int:
    for separator in (", ", "; ", "，", " "):
        found = text.rfind(separator, limit - LONGEST // 2, limit - 1)
        if found >= 0:
            return found + len(separator.rstrip())
    return limit
