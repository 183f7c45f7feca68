"""The catalogue's patterns, searched in linear time."""

from collections.abc import Iterator
from functools import cache

from tamis._detect.rules.patterns import PatternSet, matches
from tamis._scan.catalogue import RULES
from tamis._scan.rule import Reading, Rule
from tamis._types import Span


def find(text: str, *readings: Reading) -> Iterator[tuple[Rule, Span]]:
    rules, patterns = _patterns(readings)
    return ((rules[index], span) for index, span in patterns.find(text))


def holds(pattern: str, passage: str) -> bool:
    """For a rule's conditions, on a passage of bounded length."""
    return any(matches(f"(?s){_expanded(pattern)}", passage))


@cache
def _patterns(readings: tuple[Reading, ...]) -> tuple[list[Rule], PatternSet]:
    rules = [rule for rule in RULES if rule.pattern and rule.reading in readings]
    return rules, PatternSet([_expanded(rule.pattern) for rule in rules])


@cache
def _expanded(pattern: str) -> str:
    """A space stands for any run of white space and emphasis marks."""
    return "(?i)" + pattern.replace(" ", r"(?:[\s*]+)")
