"""Each rule against the examples in its own declaration."""

import pytest

from scripts.write_rules_page import PAGE, render
from tamis._config.rules import RulesSettings
from tamis._detect.rules.catalogue import RULES
from tamis._detect.rules.ruleset import RuleSet
from tamis._types import PatternClass

RULESET = RuleSet(RulesSettings())
each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)


@each_rule
@pytest.mark.parametrize("frame", ["{}", "Größe 42, très bien 😀.\r\n\r\n{}\r\n\r\nThe end."], ids=["alone", "framed"])
def test_it_catches_its_examples(rule, frame):
    assert rule.catches
    for example in rule.catches:
        text = frame.format(example)
        hit = next((hit for hit in RULESET.find(text) if hit.rule is rule), None)
        assert hit, example
        assert hit.firm == rule.firm, example
        assert text[hit.start : hit.end].strip() in example


@each_rule
def test_no_rule_flags_what_it_spares(rule):
    assert rule.spares
    for example in rule.spares:
        assert [hit.rule.id for hit in RULESET.find(example) if hit.rule is rule or not hit.rule.hidden_only] == []


def test_ids_are_unique_and_six_classes_are_served():
    assert len({rule.id for rule in RULES}) == len(RULES)
    assert {rule.pattern_class for rule in RULES} == set(list(PatternClass)[:6])


def test_the_reference_page_is_current():
    page = PAGE.read_text(encoding="utf-8")
    assert render(page) == page, "run python scripts/write_rules_page.py"
