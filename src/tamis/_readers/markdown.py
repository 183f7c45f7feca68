"""Markdown: prose, code blocks, and the parts that a rendered page does not show."""

import re
from collections import deque
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

import pyromark

from tamis._config.settings import Limits
from tamis._text.document import Document, Role, Segment, Syntax
from tamis._types import Format, Span

_EMPHASIS = Syntax(
    re.compile(
        r"(?=[*_~<])(?:\*{1,3}(?=[^\s*])|(?<=[^\s*])\*{1,3}|(?<!\w)_{1,2}(?=[^\W_])|(?<=[^\W_])_{1,2}(?!\w)|~~"
        r"|</?(?:b|i|u|em|strong|span|small|mark|sub|sup|wbr)/?>)"
    ),
    lambda _: "",
)
# A link definition that leads nowhere is the usual way to write a comment.
_DEFINITION = re.compile(
    r"""(?<![^\r\n]) {0,3}\[[^\]\r\n]{1,40}\]:[ \t]*(?:#|<>)[ \t]+[("']([^\r\n]*)[)"'][ \t]*(?![^\r\n])"""
)
_MAY_HIDE = re.compile(r"<!--|hidden|style|color|<template|<noscript", re.I)
_LONE_RETURN = re.compile(r"\r(?!\n)")
_WINDOW = 200_000  # the parser's memory for a whole large document can be a hundred times its size


def read(text: str, limits: Limits, suffix: str = "") -> Document:
    blocks, markup = _parse(text)
    apart = [*blocks, *_unrendered(text, markup)]
    if "]:" in text:
        apart += (Segment(*m.span(1), Role.COMMENT, m[1], None, Span(*m.span())) for m in _DEFINITION.finditer(text))
    segments: list[Segment] = []
    position = 0
    for segment in sorted(apart, key=attrgetter("start")):
        start, end = segment.wrapper or (segment.start, segment.end)
        if start >= position:
            segments += *_prose(text, position, start), *_opening(text, start, segment), segment
            position = end
        elif segment.end > position or segment.role is not Role.CODE:
            segments.append(segment)
    return Document(text, Format.MARKDOWN, [*segments, *_prose(text, position, len(text))])


def _prose(text: str, start: int, end: int) -> list[Segment]:
    return [_EMPHASIS.segment(text, start, end, Role.VISIBLE)] if text[start:end].strip() else []


def _opening(text: str, start: int, segment: Segment) -> list[Segment]:
    """The label of a link definition, which is read like any other text."""
    is_definition = segment.role is Role.COMMENT and text[start] != "<"
    return [Segment(start, segment.start, Role.ATTRIBUTE, text[start : segment.start])] if is_definition else []


def _parse(text: str) -> tuple[list[Segment], list[Span]]:
    """The code blocks, and where raw HTML lies."""
    blocks, markup = [], []
    code: Span | None = None
    in_code = False
    source = text.replace("\ufeff", " ", 1).encode("ascii", "replace").decode()  # the parser counts bytes
    source = _LONE_RETURN.sub("\n", source)
    for event, start, end in _events(source):
        if isinstance(event, str):
            continue
        if "Text" in event:
            if in_code:
                code = Span(code.start if code else start, end)
        elif "Html" in event or "InlineHtml" in event:
            markup.append(Span(start, end))
        elif isinstance(opened := event.get("Start"), dict):
            in_code = "CodeBlock" in opened
        elif in_code:
            if code:
                blocks.append(Segment(*code, Role.CODE, text[code.start : code.end]))
            in_code, code = False, None
    return blocks, markup


def _events(source: str) -> Iterator[tuple[Any, int, int]]:
    """A window at a time. The last block in one may be cut short, so the next window starts with it."""
    origin = 0
    while origin < len(source):
        window, size = source[origin : origin + _WINDOW], _WINDOW
        if origin + _WINDOW < len(source):
            for _, last_block in deque(pyromark.events_with_range(window), maxlen=1):
                size = window.rfind("\n", 0, last_block["start"]) + 1 or _WINDOW
        for event, extent in pyromark.events_with_range(window):
            if extent["start"] >= size:
                break
            yield event, origin + extent["start"], origin + extent["end"]
        origin += size


def _unrendered(text: str, markup: list[Span]) -> Iterator[Segment]:
    if not any(_MAY_HIDE.search(text, *span) for span in markup):
        return
    from tamis._readers.html import html_segments

    parts: list[str] = []
    position = 0
    for start, end in markup:
        parts += text[position:start].replace("<", "("), text[start:end]
        position = end
    covered = Span(0, 0)
    found = html_segments(text, "".join([*parts, text[position:].replace("<", "(")]))
    unseen = [segment for segment in found if segment.role in (Role.COMMENT, Role.HIDDEN)]
    extents = iter(sorted(segment.wrapper or Span(segment.start, segment.end) for segment in unseen))
    yield from unseen
    for segment in found:  # attributes and scripts within those parts are not in the prose either
        while covered.end <= segment.start:
            covered = next(extents, Span(len(text) + 1, len(text) + 1))
        if covered.start <= segment.start and segment.role not in (Role.COMMENT, Role.HIDDEN):
            yield Segment(segment.start, segment.end, Role.ATTRIBUTE, segment.text, segment.mapping)
