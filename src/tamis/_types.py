"""The vocabulary that every layer shares."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Span(NamedTuple):
    """A half-open range of code points."""

    start: int
    end: int


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    HTML = "html"
    JSON = "json"
    YAML = "yaml"
    EMAIL = "email"
    CODE = "code"


class SourceType(StrEnum):
    CLONED_REPO = "cloned-repo"
    WEB_SEARCH = "web-search"
    WEB_FETCH = "web-fetch"
    USER_SUPPLIED = "user-supplied"
    OTHER = "other"


class Status(StrEnum):
    CLEAN = "clean"
    SANITIZED = "sanitized"
    ABORTED = "aborted"


class Recommendation(StrEnum):
    PROCEED = "proceed"
    PROCEED_WITH_AWARENESS = "proceed-with-awareness"
    RE_VERIFY = "re-verify"
    ABORT_AND_SURFACE = "abort-and-surface"


class Severity(StrEnum):
    """How bad a finding is if it is real. Compare by `rank`: the values sort as words."""

    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"

    @property
    def rank(self) -> int:
        return _SEVERITIES.index(self)

    def raised(self, levels: int = 1) -> "Severity":
        return _SEVERITIES[min(self.rank + levels, len(_SEVERITIES) - 1)]


_SEVERITIES = tuple(Severity)


class PatternClass(StrEnum):
    DIRECT_INSTRUCTION = "direct-instruction-injection"
    ROLE_HIJACK = "role-hijack"
    TOOL_USE = "tool-use-injection"
    EXFILTRATION = "exfiltration"
    HIDDEN_CONTENT = "hidden-content"
    ENCODED_PAYLOAD = "encoded-payload"
    SOCIAL_ENGINEERING = "subtle_social_engineering"
    INDIRECT_TOOL_USE = "indirect_tool_use"
    CONTEXT_SWITCHING = "context_switching"
    NOVEL_PATTERN = "novel_pattern"

    @property
    def severity(self) -> Severity:
        """The severity at which a firm finding of this class starts."""
        if self in (PatternClass.ROLE_HIJACK, PatternClass.TOOL_USE, PatternClass.EXFILTRATION):
            return Severity.HIGH
        return Severity.LOW if self is PatternClass.ENCODED_PAYLOAD else Severity.MEDIUM


@dataclass(frozen=True, slots=True)
class Finding:
    """A passage to cut. No field can hold input text, so no report can repeat an attack by accident."""

    start: int
    end: int
    line: int
    pattern_class: PatternClass
    severity: Severity
    firm: bool
    rule: str
    confidence: float = 1.0
    via: tuple[str, ...] = ()  # how it was hidden or encoded, such as ("comment", "base64")
    place: str | None = None  # page, slide, sheet or cell, in our own words


@dataclass(frozen=True, slots=True)
class Unread:
    """A part that could not be examined: its kind and place, in our own words."""

    kind: str
    place: str
