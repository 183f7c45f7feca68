"""The page for skills."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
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
    by_file = defaultdict(list)
    for flags, are_notes in ((result.red_flags, False), (result.notes, True)):
        for flag in flags:
            by_file[flag.file].append((are_notes, flag))
    files, numbers = [], count(1)
    for name in dict.fromkeys([*by_file, *result._texts]):
        text = result._texts.get(name, "")
        if not by_file[name]:
            text = text if len(text) <= room else ""
            room -= len(text)
        cards, flagged = [], bytearray(len(text))
        for is_note, flag in sorted(by_file[name], key=lambda pair: (pair[0], pair[1].start)):
            span = Span(flag.start, min(flag.end, len(text)))
            # A note on a passage that is flagged anyway would only crowd it.
            in_place = span.start < span.end and not (is_note and flagged.find(1, *span) >= 0)
            if in_place:
                flagged[span.start : span.end] = b"\1" * (span.end - span.start)
            cards.append(_card(next(numbers), flag, span if in_place else None, text, is_note))
        files.append(_File(name, cards, mark(text, cards)))
    return files


def _card(number: int, flag: "RedFlag", span: Span | None, text: str, is_note: bool) -> Card:
    return Card(
        number,
        span,
        tone="note" if is_note else "low" if flag.verdict == "PASS" else _TONES[flag.verdict],
        badge="note" if is_note else flag.severity.lower(),
        title=flag.pattern,
        where=f"line {flag.line}" if flag.line else "the whole file",
        rule=flag.rule,
        why=flag.why,
        facts=[flag.step] if is_note else [flag.step, flag.verdict],
        quote=decoded(text[span.start : span.end]) if span else flag.excerpt or None,
    )
