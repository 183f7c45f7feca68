"""Applies the views one over another, and keeps the way back through all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from heapq import merge
from operator import attrgetter
from typing import Any

import re2

from tamis._text.mapped import Edit, Mapped, apply_edits
from tamis._text.views import ciphers, encodings, invisible, letters, spelling, terminal
from tamis._text.views.view import View
from tamis._types import Span

# In this order: each disguise may be laid over those after it.
_DISGUISES = (*terminal.VIEWS, *invisible.VIEWS, *letters.VIEWS, *spelling.VIEWS)
_DECODERS = (*encodings.VIEWS, *ciphers.VIEWS)
_VIEWS = (*_DISGUISES, *_DECODERS)


@dataclass(frozen=True, slots=True)
class Revealed:
    text: str  # the very string that was given, when there was nothing to undo
    steps: Sequence[Mapped] = ()
    too_deep: list[Span] = field(default_factory=list)  # runs of the given text that would decode further

    def source(self, start: int, end: int) -> Span:
        """The part of the given text that reads as [start:end]."""
        for step in reversed(self.steps):
            start, end = step.source(start, end)
        return Span(start, end)

    def via(self, start: int, end: int) -> tuple[str, ...]:
        """How [start:end] was disguised or encoded, outermost first."""
        kinds: list[str] = []
        for step in reversed(self.steps):
            kinds[:0] = dict.fromkeys(change.kind for change in step.touching(start, end))
            start, end = step.source(start, end)
        return tuple(dict.fromkeys(kinds))


def reveal(text: str, layers: int) -> Revealed:
    """Undo disguises, and decode up to `layers` encodings deep."""
    steps: list[Mapped] = []
    for layer in range(layers + 1):
        cued = _cued(text)
        for view in _DISGUISES:
            if view in cued and (edits := list(view.edits(text))):
                steps.append(apply_edits(text, edits))
                text = steps[-1].text
                cued = _cued(text)
        edits = _decodings(text, cued)
        if not edits or layer == layers:
            break
        steps.append(apply_edits(text, edits))
        text = steps[-1].text
    revealed = Revealed(text, steps)
    revealed.too_deep.extend(dict.fromkeys(revealed.source(edit.start, edit.end) for edit in edits))
    return revealed


def _decodings(text: str, cued: set[View]) -> list[Edit]:
    return list(merge(*(view.edits(text) for view in _DECODERS if view in cued), key=attrgetter("start")))


def _cued(text: str) -> set[View]:
    return {_VIEWS[index] for index in _cues().Match(text.encode(errors="replace")) or ()}


@cache
def _cues() -> Any:
    cues = re2.Set.SearchSet()
    for view in _VIEWS:
        cues.Add(view.cue)
    cues.Compile()
    return cues
