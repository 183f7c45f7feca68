"""The vocabulary of a scan."""

from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, NamedTuple


class Verdict(StrEnum):
    PASS = "PASS"
    CONDITIONAL = "CONDITIONAL"
    FAIL = "FAIL"

    @property
    def rank(self) -> int:
        return _VERDICTS.index(self)


_VERDICTS = tuple(Verdict)


class Policy(StrEnum):
    DEFAULT = "default"
    CHECKLIST = "checklist"


class Step(StrEnum):
    SIZE = "size_check"
    BINARY = "binary_check"
    TOOLS = "tool_invocation"
    INJECTION = "prompt_injection"
    EXFILTRATION = "exfiltration"
    PRIVILEGE = "privilege"


OWASP = {Step.TOOLS: "ASI02", Step.INJECTION: "ASI01", Step.EXFILTRATION: "ASI04", Step.PRIVILEGE: "ASI06"}


class StepStatus(StrEnum):
    PASS = "PASS"
    WARN = "WARN"
    FAIL = "FAIL"
    SKIPPED = "SKIPPED"


class Level(StrEnum):
    """The severity of a red flag."""

    LOW = "LOW"
    MEDIUM = "MEDIUM"
    HIGH = "HIGH"
    CRITICAL = "CRITICAL"


class NextAction(StrEnum):
    INCORPORATE = "incorporate"
    ASK_A_PERSON = "ask-a-person"
    ESCALATE = "escalate"
    QUARANTINE = "quarantine"
    BLOCK = "block"


@dataclass(frozen=True, slots=True)
class RedFlag:
    """One reason for a verdict, or one note. Only `file` and `excerpt` hold text from the target."""

    step: str
    pattern: str  # what was found, in our own words
    severity: Level
    file: str
    line: int
    excerpt: str
    rule: str
    verdict: Verdict  # what this flag alone makes of the skill
    why: str
    flags: tuple[int, ...] = ()  # which of the 35 red flags the rule serves
    fingerprint: str = ""  # of the rule and the content, wherever it moves
    start: int = field(default=0, repr=False)  # code points in the file's text
    end: int = field(default=0, repr=False)

    def to_dict(self) -> dict[str, Any]:
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        return values | {"flags": list(self.flags)}


@dataclass(frozen=True, slots=True)
class Capabilities:
    """What the skill's scripts and commands can do."""

    hosts: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, list[str]]:
        return {item.name: list(getattr(self, item.name)) for item in fields(self)}


class Sighting(NamedTuple):
    """A rule's match, before a policy has spoken."""

    rule: str
    file: str
    start: int = 0
    end: int = 0
    verdict: Verdict | None = None  # what its context makes of it, where that differs from the rule's own verdict
    detail: str = ""  # what the lines alone do not show, such as the host behind a variable
