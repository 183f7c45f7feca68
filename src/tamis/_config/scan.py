"""The [scan] table."""

from typing import ClassVar, Literal

from tamis._config.section import Section


class ScanSettings(Section, frozen=True):
    policy: Literal["default", "checklist"] = "default"
    strict: bool = False
    trusted_sources: str | None = None  # in place of the workspace's .claude/config/trusted-sources.json
    stages: str | None = None  # in place of the workspace's .claude/config/security-scan-stages.json
    known_hosts: tuple[str, ...] = ()  # the operator's own services, with their subdomains
    reviewer: str = "security-architect"

    TIGHTENS: ClassVar = {
        "policy": lambda new, old: new in (old, "checklist"),
        "strict": lambda new, old: new >= old,
    }
