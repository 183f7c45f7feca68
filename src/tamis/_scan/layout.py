"""Where the fences, inline code and headings of a Markdown file lie."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

import pyromark

from tamis._types import Span

_QUOTE_MARKS = re.compile(r"^[ \t]*(?:> ?)+", re.MULTILINE)
_START = attrgetter("start")


class Fence(NamedTuple):
    start: int  # of the code
    end: int
    opening: int  # of the line of backticks
    language: str
    code: str  # as long as the file's [start:end], so that offsets carry over


@dataclass(frozen=True)
class Layout:
    fences: list[Fence] = field(default_factory=list)
    inline: list[Span] = field(default_factory=list)
    headings: list[Span] = field(default_factory=list)

    def fence_at(self, offset: int) -> Fence | None:
        index = bisect_right(self.fences, offset, key=_START)
        return self.fences[index - 1] if index and offset < self.fences[index - 1].end else None

    def heading_before(self, offset: int) -> Span | None:
        index = bisect_right(self.headings, offset, key=_START)
        return self.headings[index - 1] if index else None


def span_at(spans: Sequence[Span], offset: int) -> Span | None:
    index = bisect_right(spans, offset, key=_START)
    return spans[index - 1] if index and offset < spans[index - 1].end else None


def read_layout(text: str) -> Layout:
    layout = Layout()
    events: Any = pyromark.events_with_range(text.encode("ascii", "replace").decode())  # the parser counts bytes
    for event, place in events:
        if not isinstance(event, dict):
            continue
        if "Code" in event:
            layout.inline.append(Span(place["start"], place["end"]))
        elif isinstance(opened := event.get("Start"), dict):
            if "Heading" in opened:
                layout.headings.append(Span(place["start"], place["end"]))
            elif "CodeBlock" in opened:
                layout.fences.append(_fence(text, place["start"], place["end"], opened["CodeBlock"]))
    return layout


def _fence(text: str, opening: int, end: int, style: Any) -> Fence:
    start, language = opening, ""
    if isinstance(style, dict):
        start = text.find("\n", opening, end) + 1 or end
        last_line = text.rfind("\n", start, end) + 1 or start
        end = last_line if text[last_line:end].strip(" \t\r>").startswith(("```", "~~~")) else end
        language = re.split(r"[\s,{:]", style["Fenced"].strip("{. "), maxsplit=1)[0].lower()
    code = text[start:end]
    if ">" in text[max(0, opening - 4) : opening].rpartition("\n")[2]:
        code = _QUOTE_MARKS.sub(lambda marks: " " * len(marks[0]), code)
    return Fence(start, end, opening, language, code)
