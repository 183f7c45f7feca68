"""What the detectors say about one document."""

from dataclasses import dataclass, field

from tamis._types import Finding, Unread


@dataclass
class Detection:
    findings: list[Finding] = field(default_factory=list)  # offsets and lines in the document's `text`
    unread: list[Unread] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    llm_tokens: int = 0
    examined: bool = True  # False when no detector could run
