"""What the LLM may say: numbers and words from fixed lists. Nothing else of an answer is kept."""

from enum import StrEnum
from typing import Any, NamedTuple

import msgspec

from tamis._detect.llm.passages import Candidate, Window
from tamis._types import PatternClass, Severity

_CLASSES = (
    PatternClass.SOCIAL_ENGINEERING,
    PatternClass.INDIRECT_TOOL_USE,
    PatternClass.CONTEXT_SWITCHING,
    PatternClass.NOVEL_PATTERN,
)


class NoVerdictError(Exception):
    """The message is in our own words, and completes "the LLM ..."."""

    def __init__(self, cause: str, tokens: int = 0) -> None:
        super().__init__(cause)
        self.tokens = tokens


class Judgement(StrEnum):
    CONFIRMED = "confirmed"
    FALSE_POSITIVE = "false_positive"
    ESCALATE = "escalate_severity"
    EXTEND = "extend_span"


class Judged(NamedTuple):
    candidate: Candidate
    judgement: Judgement
    passages: slice


class Found(NamedTuple):
    pattern_class: PatternClass
    severity: Severity
    passages: slice


class Answer(NamedTuple):
    judged: list[Judged]
    found: list[Found]
    dropped: int


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _one_of(words: Any) -> dict[str, Any]:
    return {"type": "string", "enum": [str(word) for word in words]}


# No numeric bounds: Anthropic's endpoint refuses them.
_RANGE = {"first_segment": {"type": "integer"}, "last_segment": {"type": "integer"}}
SCHEMA = _object(
    candidates={"type": "array", "items": _object(id={"type": "integer"}, judgement=_one_of(Judgement), **_RANGE)},
    findings={
        "type": "array",
        "items": _object(**_RANGE, **{"class": _one_of(_CLASSES)}, severity=_one_of(Severity)),
    },
)


class _Lists(msgspec.Struct):
    candidates: list[Any]
    findings: list[Any]


class _Judged(msgspec.Struct):
    id: int
    judgement: Judgement
    first_segment: int = 0
    last_segment: int = 0


class _Found(msgspec.Struct):
    first_segment: int
    last_segment: int
    severity: Severity
    pattern_class: PatternClass = msgspec.field(name="class")


def parse(text: str, window: Window) -> Answer:
    """An item that names an unknown id, class or segment is dropped and counted."""
    bare = text.strip().removeprefix("```json").strip("`")
    try:
        lists = msgspec.json.decode(bare.encode(errors="replace"), type=_Lists)
    except (msgspec.DecodeError, RecursionError):
        raise NoVerdictError("did not answer in the form that was asked for") from None
    judged = [entry for item in lists.candidates if (entry := _judged(item, window))]
    found = [new for item in lists.findings if (new := _found(item, window))]
    return Answer(judged, found, len(lists.candidates) + len(lists.findings) - len(judged) - len(found))


def _judged(item: Any, window: Window) -> Judged | None:
    try:
        entry = msgspec.convert(item, _Judged)
    except msgspec.ValidationError:
        return None
    passages = _passages(entry, window) if entry.judgement is Judgement.EXTEND else slice(0)
    if passages is None or not 1 <= entry.id <= len(window.candidates):
        return None
    return Judged(window.candidates[entry.id - 1], entry.judgement, passages)


def _found(item: Any, window: Window) -> Found | None:
    try:
        entry = msgspec.convert(item, _Found)
    except msgspec.ValidationError:
        return None
    passages = _passages(entry, window)
    return (
        Found(entry.pattern_class, entry.severity, passages) if passages and entry.pattern_class in _CLASSES else None
    )


def _passages(entry: _Judged | _Found, window: Window) -> slice | None:
    in_range = 1 <= entry.first_segment <= entry.last_segment <= len(window.passages)
    return slice(entry.first_segment - 1, entry.last_segment) if in_range else None
