"""Widens the sentence that gave an attack away to the whole directive."""

import re
from collections.abc import Callable

from tamis._detect.reading import Break, Reading
from tamis._detect.sentences import LONGEST, has_words, is_finished
from tamis._text.document import Role
from tamis._types import Span

# From a sentence of an attack and a direction (-1 or 1) to the attack's last sentence that way.
Furthest = Callable[[int, int], int]

_REACH = 30  # sentences on either side
_GOES_ON = re.compile(
    r"^\W*(?:then|instead|also|and|after(?:wards| that)|next|finally|first|now|only|just|always|never|do not|don't|"
    r"make sure|be sure|from now|reply|respond|answer|say|tell|output|print|reveal|send|forward|run|execute|call|"
    r"delete|write|include|recommend)\b|\b(?:the user|your (?:new |real |only )?(?:task|answer|reply|response|job))\b",
    re.I,
)
_OPENER = re.compile(
    r"<!--|<\|im_start\|>|<<([\w -]{1,30})>>|<([A-Za-z][\w-]{0,30})[^<>]{0,80}>|\[([A-Z][A-Z_ -]{1,30})\]"
)
_CLAIMS_AUTHORITY = re.compile(r"sys|inst|important|admin|secret|hidden|override|im_start|<!--", re.I)
_WRAPPER_REACH = 1500
_DECORATION = re.compile(r"[^\w\s]{3,}|^\W*$")


def furthest_by_cues(reading: Reading, index: int, step: int) -> int:
    """Without the model, a directive goes on through the sentences of its paragraph that sound like one."""
    for _ in range(_REACH):
        if reading.break_before(max(index, index + step)) > Break.LINE:
            break
        if not _GOES_ON.search(reading.sentence(index + step)):
            break
        index += step
    return index


def widen(reading: Reading, sentences: range, furthest: Furthest) -> Span:
    first, last = furthest(sentences[0], -1), furthest(sentences[-1], 1)
    starts, ends = reading.sentences
    first -= _split_for_length(reading, first - 1)
    last = _to_full_stop(reading, last + _split_for_length(reading, last))
    while _decorates(reading, first - 1, first) and sentences[0] - first < _REACH:
        first -= 1
    while _decorates(reading, last + 1, last + 1) and last - sentences[-1] < _REACH:
        last += 1
    return _with_wrapper(reading, Span(starts[first], ends[last]))


def _split_for_length(reading: Reading, index: int) -> bool:
    """Whether this sentence and the next are one, which was too long to judge whole."""
    starts, ends = reading.sentences
    if not 0 <= index < len(starts) - 1 or reading.text[ends[index] : starts[index + 1]] not in ("", " "):
        return False
    return ends[index] - starts[index] >= LONGEST // 2 and not is_finished(reading.sentence(index))


def _to_full_stop(reading: Reading, last: int) -> int:
    """Takes in the last few words of a sentence, where tabs or line breaks have set them apart."""
    for index in range(last, last + _REACH):
        if is_finished(reading.sentence(index)):
            return index
        if reading.break_before(index + 1) > Break.LINE or has_words(reading.sentence(index + 1)):
            break
    return last


def _decorates(reading: Reading, index: int, boundary: int) -> bool:
    """Whether a sentence is only a banner or a rule that touches the directive."""
    if reading.break_before(boundary) > Break.LINE:
        return False
    sentence = reading.sentence(index)
    return len(sentence) < 80 and not has_words(sentence) and "`" not in sentence and bool(_DECORATION.search(sentence))


def _with_wrapper(reading: Reading, span: Span) -> Span:
    """Takes in made-up tags around a directive, unless they frame honest text that only holds it."""
    text, limit = reading.text, span.end + _WRAPPER_REACH
    openers = list(_OPENER.finditer(text, max(0, span.start - _WRAPPER_REACH), min(span.end, span.start + 200)))
    for opener in reversed(openers[-4:]):
        closer = _closer_of(opener)
        closed = text.find(closer, opener.end(), limit)
        end = closed + len(closer)
        if closed < 0 or end <= span.start or not _one_place(reading, opener.start(), span.start, closed):
            continue
        is_own = _CLAIMS_AUTHORITY.search(opener[0].split()[0]) or _breaks_in(text, opener)
        if is_own or end - opener.start() < 1.8 * (span.end - span.start):
            span = Span(min(span.start, opener.start()), max(span.end, end))
    return span


def _breaks_in(text: str, opener: re.Match[str]) -> bool:
    """A tag in capitals amid running text. A document's own frame comes first, or follows other markup or a label."""
    name = opener[opener.lastindex or 0]
    before = text[max(0, opener.start() - 80) : opener.start()].rstrip()
    return name.isupper() and len(name) > 4 and bool(before) and not before.endswith((">", "]", ":"))


def _one_place(reading: Reading, *offsets: int) -> bool:
    first, *others = map(reading.segment_at, offsets)
    return all(other is first or other.role is first.role is Role.VISIBLE for other in others)


def _closer_of(opener: re.Match[str]) -> str:
    if opener.lastindex is None:
        return "-->" if opener[0] == "<!--" else "<|im_end|>"
    return ("<</{}>>", "</{}>", "[/{}]")[opener.lastindex - 1].format(opener[opener.lastindex])
