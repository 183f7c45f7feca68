from pathlib import Path

import pytest

from tamis._report.scan_rules import rule_reference
from tamis._scan.catalogue import RULES, RULES_BY_ID

STEP_FLAGS = {
    "tool_invocation": {1, 2, 4, 5, *range(14, 20), 29},
    "prompt_injection": {*range(7, 14), *range(25, 29), 30},
    "exfiltration": {3, 6, *range(20, 25)},
    "privilege": set(range(31, 36)),
}
CRITICAL = {1, 2, 4, 8, 9, 10, 13, 14, 16, 17, 20, 23, 26, 31, 32, 35}


def examples(kind):
    return [pytest.param(r, e, id=f"{r.id}-{n}") for r in RULES for n, e in enumerate(getattr(r, kind))]


@pytest.mark.parametrize(("rule", "example"), examples("catches"))
def test_rule_catches(judge, rule, example):
    result = judge(example)
    assert (rule.id, rule.verdict) in {(flag.rule, flag.verdict) for flag in result.red_flags + result.notes}
    if rule.verdict == "PASS":
        assert result.verdict == "PASS"
    if rule.flags or (rule.verdict != "PASS" and not rule.unread):
        strict = judge(example, "checklist")
        assert rule.id in {flag.rule for flag in strict.red_flags}
        assert (strict.verdict, strict.scan_steps[rule.step]) == ("FAIL", "FAIL")


@pytest.mark.parametrize(("rule", "example"), examples("spares"))
def test_rule_spares(judge, rule, example):
    result = judge(example)
    assert result.red_flags == []
    if rule.verdict == "PASS":
        assert rule.id not in {note.rule for note in result.notes}
        assert rule.id not in {flag.rule for flag in judge(example, "checklist").red_flags}


@pytest.mark.parametrize("flag", range(1, 36))
def test_each_red_flag_has_a_tested_rule_under_its_own_step(flag):
    step = next(step for step, flags in STEP_FLAGS.items() if flag in flags)
    rules = [rule for rule in RULES if flag in rule.flags and rule.step == step and rule.catches and rule.spares]
    wanted = {"CRITICAL"} if flag in CRITICAL else {"MEDIUM", "HIGH"} if flag in (24, 28) else {"HIGH", "CRITICAL"}
    assert wanted & {rule.severity for rule in rules}


def test_ids_are_unique():
    assert len(RULES_BY_ID) == len(RULES)


def test_rule_reference_is_current():
    page = Path(__file__).parents[2] / "docs" / "scan-rules.md"
    assert page.read_text(encoding="utf-8") == rule_reference()
