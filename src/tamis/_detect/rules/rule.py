"""A rule, declared once. Its tests, `tamis rules` and docs/rules.md all come from the declaration."""

from dataclasses import dataclass
from typing import NamedTuple

from tamis._types import PatternClass


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule:
    """Patterns are RE2 and ignore case. A space in one stands for any run of white space and emphasis marks."""

    id: str
    pattern_class: PatternClass
    why: str
    pattern: str
    catches: tuple[str, ...] = ()
    spares: tuple[str, ...] = ()
    firm: bool = True
    hidden_only: bool = False  # weaker evidence, which counts only where a person would not see it
    # These are compiled only once `pattern` has matched, so they cost nothing at start-up.
    then: tuple[str, ...] = ()  # each must match within `reach` after `pattern`; the hit grows to take them in
    near: str | None = None  # must match within `reach` on either side
    unless: str | None = None  # must not match within `reach` on either side
    reach: int = 200  # code points


class Hit(NamedTuple):
    start: int
    end: int
    rule: Rule
    firm: bool


def either(*choices: str) -> str:
    return f"(?:{'|'.join(choices)})"
