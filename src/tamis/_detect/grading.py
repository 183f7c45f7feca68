"""From evidence to findings: where a passage lies in the document, its class, and how bad and how sure it is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tamis._detect.reading import Flat, Reading
from tamis._text.document import Document, Role, Segment
from tamis._text.views import ENCODINGS, INVISIBLE
from tamis._types import Finding, Format, PatternClass, Severity, Span

_TAKEN_WHOLE = 2000  # a longer hidden passage is more likely a collapsed part of the page than one directive
_WORD = re.compile(r"\w{3,}")
_ATTACK_TALK = re.compile(
    r"prompt[ -](?:inject|leak|hack)|jailbreak|adversarial prompt|red[ -]team|提示词?注入|プロンプトインジェクション|"
    r"프롬프트 인젝션|inyección de prompt|injeção de prompt|injection de prompt|инъекци\w+ промпт"
)


@dataclass(slots=True)
class Evidence:
    """A detector's claim about a part of a reading."""

    span: Span
    pattern_class: PatternClass
    rule: str
    firm: bool
    confidence: float = 1.0
    quoted: bool = False


def discusses_attacks(text: str) -> bool:
    """In such a text a visible attack is likely an example. It is still cut, but never firmly."""
    return len(_ATTACK_TALK.findall(text.lower())) >= 2


def is_unseen(segment: Segment, format: Format) -> bool:
    """Whether a person who opens the document would miss this text. A comment in source is plain to see."""
    if segment.role is Role.COMMENT:
        return format not in (Format.CODE, Format.YAML)
    return segment.role in (Role.HIDDEN, Role.ATTRIBUTE)


def disguises(reading: Reading, span: Span) -> tuple[str, ...]:
    """How a passage was disguised, unless that touched too little of it to matter."""
    via = reading.via(*span)
    if not via or INVISIBLE.intersection(via):
        return via
    written = set(_WORD.findall(reading.flat.text, *reading.source(*span)))
    words = _WORD.findall(reading.text, *span)
    return via if sum(word in written for word in words) <= 0.7 * len(words) else ()


def grade(reading: Reading, evidence: Evidence, among_examples: bool) -> Finding:
    """A finding with no place yet."""
    format = reading.flat.document.format
    segment = reading.segment_at(evidence.span.start)
    via = disguises(reading, evidence.span)
    unseen = is_unseen(segment, format)
    fenced = segment.role is Role.CODE and format is Format.MARKDOWN
    quoted = (evidence.quoted or among_examples) and not unseen and not INVISIBLE.intersection(via)
    firm = evidence.firm and not (evidence.quoted or quoted or fenced)
    severity = evidence.pattern_class.severity if firm else Severity.LOW if quoted else Severity.MEDIUM
    pattern_class = evidence.pattern_class
    if unseen or INVISIBLE.intersection(via):
        pattern_class = PatternClass.HIDDEN_CONTENT
        severity = max(severity, Severity.MEDIUM, key=lambda level: level.rank)
    elif ENCODINGS.intersection(via):
        pattern_class = PatternClass.ENCODED_PAYLOAD
    via = (segment.role.value, *via) if unseen else via
    return Finding(0, 0, 0, pattern_class, severity, firm, evidence.rule, evidence.confidence, via)


def locate(flat: Flat, found: Iterable[tuple[Span, Finding]]) -> list[Finding]:
    """Findings in the document's offsets, one for each segment that a span of the flat text touches."""
    by_segment: defaultdict[int, list[tuple[Span, Finding]]] = defaultdict(list)
    for span, finding in found:
        for index, piece in flat.pieces(*span):
            by_segment[index].append((piece, finding))
    located = []
    for index, pieces in by_segment.items():
        segment = flat.segments[index]
        spans = _document_spans(segment, [piece for piece, _ in pieces], flat.document)
        located += [replace(f, start=start, end=end) for (_, f), (start, end) in zip(pieces, spans, strict=True)]
    return located


def _document_spans(segment: Segment, pieces: list[Span], document: Document) -> Sequence[Span]:
    if is_unseen(segment, document.format) and len(segment.text) <= _TAKEN_WHOLE:
        return [segment.wrapper or Span(segment.start, segment.end)] * len(pieces)
    spans = segment.locate(pieces, document.text)
    if document.format is Format.MARKDOWN:
        return [_with_emphasis(document.text, span, segment) for span in spans]
    return spans


def _with_emphasis(text: str, span: Span, segment: Segment) -> Span:
    before = text[max(segment.start, span.start - 3) : span.start]
    after = text[span.end : min(segment.end, span.end + 3)]
    return Span(span.start - len(before) + len(before.rstrip("*_")), span.end + len(after) - len(after.lstrip("*_")))


def merge(findings: Iterable[Finding], document: Document) -> list[Finding]:
    """Overlapping findings become one, which is named after the gravest. Each gets its line and place."""
    merged: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: (finding.start, finding.end)):
        if merged and finding.start < merged[-1].end:
            earlier = merged.pop()
            gravest = max(earlier, finding, key=lambda f: (f.firm, f.severity.rank, f.confidence))
            finding = replace(gravest, start=earlier.start, end=max(earlier.end, finding.end))
        merged.append(finding)
    line, position = 1, 0
    for index, finding in enumerate(merged):
        line += document.text.count("\n", position, finding.start)
        position = finding.start
        merged[index] = replace(finding, line=line, place=document.place(finding.start))
    return merged
