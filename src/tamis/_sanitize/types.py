"""What the sanitize job knows about a source, and what it concludes."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from tamis._types import Finding, Recommendation, Severity, SourceType, Status, Unread


class Level(StrEnum):
    FILE = "file"
    URL = "url"
    CONTAINER = "container"
    DOMAIN = "domain"


class Name(NamedTuple):
    """A source or a container. `text` is untrusted until it has been through `Names`."""

    text: str
    level: Level


class Prior(NamedTuple):
    """Incidents on record."""

    source: int = 0
    container: int = 0


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """All of a result but the content."""

    status: Status
    recommendation: Recommendation
    findings: list[Finding] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    reason: str | None = None
    warnings: list[str] = field(default_factory=list)
    source_type: SourceType = SourceType.OTHER
    source: str | None = None
    container: str | None = None
    source_incidents: int = 0
    container_incidents: int = 0
    caution_bumped: bool = False
    recorded: bool = False
    llm_tokens: int = 0

    @property
    def severity(self) -> Severity | None:
        """The worst finding's severity."""
        return max((finding.severity for finding in self.findings), key=lambda level: level.rank, default=None)
