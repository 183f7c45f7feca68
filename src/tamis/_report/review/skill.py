"""The page for skills."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from tamis._report.review.marking import Card, Part, decoded, mark
from tamis._report.review.page import render
from tamis._types import Span

if TYPE_CHECKING:
    from tamis._scan.result import ScanResult
    from tamis._scan.types import RedFlag

_TONES = {"FAIL": "high", "CONDITIONAL": "medium", "WARN": "medium", "PASS": "good", "SKIPPED": "note"}
_MOST_UNFLAGGED = 5_000_000  # characters, over the whole page; a file with a flag is always shown


class _File(NamedTuple):
    name: str
    cards: list[Card]
    parts: list[Part]


def skill_page(results: Sequence["ScanResult"]) -> str:
    """One self-contained page. Several skills get an overview first, with the worst on top."""
    room = _MOST_UNFLAGGED // max(1, len(results))
    worst_first = sorted(results, key=lambda result: -result.verdict.rank)
    return render("skill.html", items=[(result, _files(result, room)) for result in worst_first], tones=_TONES)


def _files(result: "ScanResult", room: int) -> list[_File]:
    """The files with flags, then those with notes, then the rest."""
    cards = defaultdict(list)
    for number, flag in enumerate([*result.red_flags, *result.notes], 1):
        is_note = number > len(result.red_flags)
        cards[flag.file].append(_card(number, flag, result._texts.get(flag.file, ""), is_note))
    files = []
    for name in dict.fromkeys([*cards, *result._texts]):
        text = result._texts.get(name, "")
        if not cards[name]:
            text = text if len(text) <= room else ""
            room -= len(text)
        files.append(_File(name, cards[name], mark(text, cards[name])))
    return files


def _card(number: int, flag: "RedFlag", text: str, is_note: bool) -> Card:
    span = Span(flag.start, min(flag.end, len(text))) if flag.start < min(flag.end, len(text)) else None
    return Card(
        number,
        span,
        tone="note" if is_note else "low" if flag.verdict == "PASS" else _TONES[flag.verdict],
        badge="note" if is_note else flag.severity.lower(),
        title=flag.pattern,
        where=f"line {flag.line}" if flag.line else "the whole file",
        rule=flag.rule,
        why=flag.why,
        facts=[flag.step],
        quote=decoded(text[span.start : span.end]) if span else flag.excerpt or None,
    )
