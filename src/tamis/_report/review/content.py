"""The page for content."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

from tamis._detect.grading import is_unseen
from tamis._report.review.marking import Card, decoded, mark
from tamis._report.review.page import render
from tamis._sanitize.entries import Entry
from tamis._text.document import Document, Role
from tamis._types import Finding, Span, Status, Unread

_STATES = {Status.ABORTED: ("withheld", "high", 4), Status.SANITIZED: ("sanitized", "medium", 3)}
_WHY_WITHOUT_RULE = {
    "model": "The model took this passage for an instruction to an AI reader, out of place in this content.",
    "llm": "The LLM pass took this passage for an instruction to an AI reader.",
}


@dataclass(frozen=True, kw_only=True)
class Reviewed:
    """One input. It has a status, or else a problem that kept it from being examined."""

    name: str = field(repr=False)
    problem: str | None = None
    status: Status | None = None
    reason: str | None = None
    document: Document | None = field(default=None, repr=False)  # left out where the page only lists the input
    findings: Sequence[Finding] = ()  # with offsets in the document's `text`
    unread: Sequence[Unread] = ()
    warnings: Sequence[str] = ()
    history: Sequence[Entry] = field(default=(), repr=False)  # of the source, then of its container
    allow_id: str | None = None


def content_page(inputs: Sequence[Reviewed], whys: Mapping[str, str], layers: int) -> str:
    """`whys` explains each rule by its id. Several inputs get an overview first, with the worst on top."""
    items = sorted((_item(each, whys, layers) for each in inputs), key=itemgetter("rank"), reverse=True)
    warnings = dict.fromkeys(warning for each in inputs for warning in each.warnings)
    return render("content.html", items=items, warnings=warnings)


def _item(reviewed: Reviewed, whys: Mapping[str, str], layers: int) -> dict[str, object]:
    state, tone, rank = _STATES.get(reviewed.status, ("clean", "good", 0)) if reviewed.status else ("unread", "low", 2)
    item: dict[str, object] = {"input": reviewed, "state": state, "tone": tone, "rank": rank}
    item["worst"] = max((finding.severity for finding in reviewed.findings), key=lambda level: level.rank, default=None)
    if document := reviewed.document:
        cards = [_card(n, finding, document.text, whys, layers) for n, finding in enumerate(reviewed.findings, 1)]
        unseen = (s for s in document.segments if s.role is not Role.ATTRIBUTE and is_unseen(s, document.format))
        hidden = [segment.wrapper or Span(segment.start, segment.end) for segment in unseen]
        item |= {"cards": cards, "parts": mark(document.text, cards, hidden), "has_hidden": bool(hidden)}
    return item


def _card(number: int, finding: Finding, text: str, whys: Mapping[str, str], layers: int) -> Card:
    return Card(
        number,
        Span(finding.start, finding.end),
        tone=finding.severity,
        badge=finding.severity,
        title=finding.pattern_class,
        where=finding.place or f"line {finding.line}",
        rule=finding.rule,
        why=whys.get(finding.rule) or _WHY_WITHOUT_RULE.get(finding.rule.partition(".")[0], ""),
        facts=["firm" if finding.firm else "uncertain", *([f"via {', '.join(finding.via)}"] if finding.via else [])],
        quote=decoded(text[finding.start : finding.end], layers),
    )
