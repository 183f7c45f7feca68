"""Documents as numbered passages, in overlapping windows that fit the token budget."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tamis._config.llm import LlmSettings
from tamis._detect.sentences import split_sentences
from tamis._text.document import Document, Role, Segment
from tamis._text.views import reveal
from tamis._types import Finding, Span

_DECODING_LAYERS = 3
_OVERLAP = 0.1
_TOKENS_A_LINE = 8  # its number and role, and a share of the list of candidates
# A local server reads its template's tokens, such as <|im_end|> or [INST], wherever they stand in a message.
_ACTIVE = re.compile(r"<|\[(?=[/A-Z])|[\x85\u2028\u2029\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Passage:
    """About one sentence."""

    file: int
    segment: Segment
    span: Span  # in the document
    quoted: str
    is_first: bool
    is_last: bool

    @property
    def role(self) -> Role:
        return self.segment.role

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.quoted) + _TOKENS_A_LINE


class Candidate(NamedTuple):
    finding: Finding
    first: int  # passages, counted from 1 in their window
    last: int
    whole: bool  # whether the window shows all of the finding


class Window(NamedTuple):
    passages: list[Passage]
    candidates: list[Candidate]


class LeftOut(NamedTuple):
    file: int
    line: int


def quote(text: str) -> str:
    """One line that holds nothing which could end the frame around it."""
    return _ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))


def estimate_tokens(text: str) -> int:
    """On the high side for prose in any script."""
    return len(text.encode(errors="replace")) // 3 + 1


def plan_windows(
    documents: Sequence[Document], findings: Sequence[Finding], settings: LlmSettings, overhead: int
) -> tuple[list[Window], LeftOut | None]:
    """The windows, and where the part that the budget does not cover begins. `findings` are of the first document."""
    passages: list[Passage] = []
    ranges: list[range] = []
    first, size, budget, left_out = 0, 0, settings.token_budget - overhead, None
    for passage in _passages(documents):
        if size and size + passage.tokens > settings.window_tokens:
            ranges.append(range(first, len(passages)))
            first, size = _overlap(passages, first, settings.window_tokens * _OVERLAP)
            budget -= overhead + size
        budget -= passage.tokens
        if budget < 0:
            left_out = LeftOut(passage.file, documents[passage.file].text.count("\n", 0, passage.span.start) + 1)
            break
        passages.append(passage)
        size += passage.tokens
    if len(passages) > (ranges[-1].stop if ranges else 0):
        ranges.append(range(first, len(passages)))
    held = _passages_of(findings, passages)
    unseen = len(passages) if left_out else -1
    return [_window(passages, shown, held, unseen) for shown in ranges], left_out


def _passages(documents: Sequence[Document]) -> Iterator[Passage]:
    for file, document in enumerate(documents):
        for segment in document.segments:
            if not segment.text or segment.text.isspace():
                continue
            revealed = reveal(segment.text, _DECODING_LAYERS)
            starts, ends = split_sentences(revealed.text)
            if not starts:
                continue
            spans = segment.locate([*map(revealed.source, starts, ends)], document.text)
            # What stands between two sentences is shown too: in a script it is syntax.
            edges = [0, *starts[1:], len(revealed.text)]
            for index, span in enumerate(spans):
                text = revealed.text[edges[index] : min(edges[index + 1], ends[index] + 80)].strip()
                yield Passage(file, segment, span, quote(text), index == 0, index == len(spans) - 1)


def _overlap(passages: list[Passage], first: int, allowance: float) -> tuple[int, int]:
    """Where the next window begins, and the tokens that it repeats."""
    start, size = len(passages), 0
    while start - 1 > first and size + passages[start - 1].tokens <= allowance:
        start -= 1
        size += passages[start].tokens
    return start, size


def _passages_of(findings: Sequence[Finding], passages: list[Passage]) -> dict[Finding, range]:
    ends = [finding.end for finding in findings]
    held: dict[Finding, range] = {}
    for number, passage in enumerate(passages):
        index = bisect_right(ends, passage.span.start)
        while index < len(findings) and findings[index].start < passage.span.end:
            held[findings[index]] = range(held.get(findings[index], [number])[0], number + 1)
            index += 1
    return held


def _window(passages: list[Passage], shown: range, held: dict[Finding, range], unseen: int) -> Window:
    candidates = []
    for finding, numbers in held.items():
        first, stop = max(numbers.start, shown.start), min(numbers.stop, shown.stop)
        if first < stop:
            whole = range(first, stop) == numbers and stop != unseen
            candidates.append(Candidate(finding, first - shown.start + 1, stop - shown.start, whole))
    return Window(passages[shown.start : shown.stop], candidates)
