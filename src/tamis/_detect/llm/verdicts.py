"""What an answer may change. The LLM has read the attack, so the worst answer only clears uncertain findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from tamis._detect.llm.answers import Answer, Judgement
from tamis._detect.llm.passages import Passage, Window
from tamis._types import Finding, Severity, Span

Answers = Sequence[tuple[Window, Answer]]

_UNCONFIRMED_CONFIDENCE = 0.7


def reconsider(findings: Sequence[Finding], answers: Answers) -> Iterator[Finding]:
    judgements: defaultdict[Finding, set[Judgement]] = defaultdict(set)
    extensions: defaultdict[Finding, set[Span]] = defaultdict(set)
    for window, answer in answers:
        for candidate, judgement, passages in answer.judged:
            # A part of an attack can look honest.
            if candidate.whole or judgement is not Judgement.FALSE_POSITIVE:
                judgements[candidate.finding].add(judgement)
                extensions[candidate.finding].update(span for _, span in _spans(window.passages[passages]))
    for finding in findings:
        said = judgements[finding]
        if said - {Judgement.FALSE_POSITIVE}:
            severity = max(finding.severity, finding.pattern_class.severity, key=lambda level: level.rank)
            confirmed = replace(finding, firm=True, severity=severity.raised(Judgement.ESCALATE in said))
            yield confirmed
            yield from (replace(confirmed, start=start, end=end) for start, end in sorted(extensions[finding]))
        elif finding.firm or not said:
            yield finding


def new_findings(answers: Answers, rule: str) -> list[tuple[int, Finding]]:
    """Each with the index of its document. One opinion is firm only where it sees real harm."""
    found: dict[tuple[int, Finding], None] = {}
    for window, answer in answers:
        for pattern_class, severity, passages in answer.found:
            firm = severity is Severity.HIGH
            confidence = 1.0 if firm else _UNCONFIRMED_CONFIDENCE
            for file, (start, end) in _spans(window.passages[passages]):
                found[file, Finding(start, end, 0, pattern_class, severity, firm, rule, confidence)] = None
    return list(found)


def _spans(passages: list[Passage]) -> Iterator[tuple[int, Span]]:
    """One span for each segment, since a cut across two would break the document's syntax."""
    for _, group in groupby(passages, key=lambda passage: id(passage.segment)):
        run = list(group)
        first, last = run[0], run[-1]
        wrapper = first.segment.wrapper if first.is_first and last.is_last else None
        yield first.file, wrapper or Span(first.span.start, last.span.end)
