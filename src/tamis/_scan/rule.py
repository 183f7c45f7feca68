"""How a scan rule is declared."""

from dataclasses import dataclass
from enum import StrEnum

from tamis._scan.types import Level, Step, Verdict

# The body of a SKILL.md, or the files of a whole skill.
Example = str | dict[str, str | bytes]

_CRITICAL_FLAGS = frozenset({1, 2, 4, 8, 9, 10, 13, 14, 16, 17, 20, 23, 26, 31, 32, 35})
_MEDIUM_FLAGS = frozenset({24, 28})


class Reading(StrEnum):
    """How a rule's pattern is applied."""

    LITERAL = "literal"  # wherever it occurs
    UNLESS_EXAMPLE = "unless-example"  # except where it is marked as an example or a template
    TOOL_CALL = "tool-call"  # in prose, or in a fence that the text says to run
    ORDER = "order"  # as an instruction: forbidding, quoting or describing it is only a note
    TRAIT = "trait"  # as a telltale, in prose or code: only a warning about it is a note
    COMMAND = "command"  # as a trait, but in a script only where it is run, with variables resolved


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule:
    id: str
    step: Step
    verdict: Verdict  # under the default policy; PASS makes it a note
    title: str
    why: str
    catches: tuple[Example, ...] = ()
    spares: tuple[Example, ...] = ()
    flags: tuple[int, ...] = ()
    level: Level | None = None  # where the red flags' own severity does not stand
    pattern: str = ""  # RE2, blind to case; rules without one are found by the parsers
    reading: Reading = Reading.ORDER
    needs: tuple[str, ...] = ()  # what the same sentence must also hold
    nearby: tuple[str, ...] = ()  # what the surrounding passage must also hold
    unless: str = ""  # what in the sentence makes the match honest
    stranger: bool = False  # the sentence must name a host or an address that the skill's purpose does not explain
    unlisted: bool = False  # it is no match when every URL beside it is on the checklist's own list of hosts
    unread: bool = False  # names something that could not be inspected, which is no match under any policy

    @property
    def severity(self) -> Level:
        if self.level:
            return self.level
        if _CRITICAL_FLAGS.intersection(self.flags):
            return Level.CRITICAL
        return Level.MEDIUM if self.flags and _MEDIUM_FLAGS.issuperset(self.flags) else Level.HIGH
