"""What a scan returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tamis._readers.skill.bundle import Bundle
from tamis._scan.types import Capabilities, NextAction, Policy, RedFlag, StepStatus, Verdict

SCHEMA_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class ScanResult:
    verdict: Verdict
    source_url: str | None
    scan_steps: dict[str, StepStatus]
    red_flags: list[RedFlag]
    provenance_logged: bool = False
    notes: list[RedFlag]
    next_action: NextAction
    capabilities: Capabilities
    target: str  # the path or URL that was given
    folder: str = ""  # where this skill lies within the target
    policy: Policy
    approved: bool = False  # a person has approved these very bytes
    reviewer: str | None = None  # whom to ask, when the next action is `escalate`
    review_brief: str | None = None
    quarantine: str | None = None
    content_sha256: str
    content_size_bytes: int
    commit: str | None = None
    versions: dict[str, str]
    warnings: list[str]
    # The text of each file, by the name that its flags carry; empty when excerpts are withheld.
    _texts: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    _bundle: Bundle | None = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return {"schema_version": SCHEMA_VERSION, **public} | {
            "scan_steps": dict(self.scan_steps),
            "red_flags": [flag.to_dict() for flag in self.red_flags],
            "notes": [note.to_dict() for note in self.notes],
            "capabilities": self.capabilities.to_dict(),
            "versions": dict(self.versions),
            "warnings": list(self.warnings),
        }
