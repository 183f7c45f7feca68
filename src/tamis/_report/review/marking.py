"""A text cut into stretches for the page: what is flagged, what is hidden, and what can be folded away."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tamis._text.views import reveal
from tamis._types import Span

_CONTEXT = 700  # characters left open on each side of a finding
_SHORTEST_FOLD = 2000
_BLOCK = 20_000  # a browser lays out only the blocks that are in view
_LONGEST_DECODED = 5000
_TONES = ("note", "low", "medium", "high")


class Card(NamedTuple):
    """One finding or red flag, as the page explains it."""

    number: int
    span: Span | None
    tone: str
    badge: str
    title: str
    where: str
    rule: str
    why: str
    facts: Sequence[str] = ()
    quote: str | None = None


class Stretch(NamedTuple):
    text: str
    tone: str | None  # of the worst finding that covers it
    hidden: bool
    opens: Sequence[Card]  # the findings that begin here


class Part(NamedTuple):
    blocks: list[list[Stretch]]
    folded_lines: int = 0


def decoded(passage: str, layers: int = 3) -> str | None:
    """What a passage says once its disguises are undone, if it has any."""
    plain = reveal(passage, layers).text
    if plain.split() == passage.split():
        return None
    return plain if len(plain) <= _LONGEST_DECODED else f"{plain[:_LONGEST_DECODED]}…"


def mark(text: str, cards: Sequence[Card], hidden: Iterable[Span] = ()) -> list[Part]:
    changes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    opens = defaultdict(list)
    flagged = [(card.span, card) for card in cards if card.span]
    for (start, end), kind in [*((span, card.tone) for span, card in flagged), *((span, "hidden") for span in hidden)]:
        changes[start][kind] += 1
        changes[end][kind] -= 1
    for span, card in flagged:
        opens[span.start].append(card)
    folds = dict(_folds(text, sorted(span for span, _ in flagged)))
    part_starts = {0, *folds, *folds.values()}
    block_starts = {_line_start(text, offset) for offset in range(_BLOCK, len(text), _BLOCK)}

    parts: list[Part] = []
    active: Counter[str] = Counter()
    for start, end in pairwise(sorted({*part_starts, *block_starts, *changes, len(text)})):
        if start in part_starts:
            parts.append(Part([[]], max(1, text.count("\n", start, folds[start])) if start in folds else 0))
        elif start in block_starts:
            parts[-1].blocks.append([])
        active.update(changes.get(start, ()))
        tone = next((tone for tone in reversed(_TONES) if active[tone]), None)
        parts[-1].blocks[-1].append(Stretch(text[start:end], tone, active["hidden"] > 0, opens.get(start, ())))
    return parts


def _folds(text: str, spans: list[Span]) -> Iterator[Span]:
    """The long stretches between findings. A text with none is shown whole."""
    position = 0
    for start, end in [*spans, Span(len(text) + _CONTEXT, 0)] if spans else ():
        fold = Span(
            _line_start(text, position), len(text) if start > len(text) else _line_start(text, start - _CONTEXT)
        )
        if fold.end - fold.start >= _SHORTEST_FOLD:
            yield fold
        position = max(position, end + _CONTEXT)


def _line_start(text: str, offset: int) -> int:
    """The start of the line, if it is near."""
    offset = min(max(offset, 0), len(text))
    return text.rfind("\n", max(0, offset - _CONTEXT // 2), offset) + 1 or offset
