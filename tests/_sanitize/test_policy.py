import pytest

from tamis import Finding, PatternClass, Severity
from tamis._sanitize.policy import decide
from tamis._sanitize.types import Prior


def finding(severity, firm=True):
    return Finding(0, 5, 1, PatternClass.DIRECT_INSTRUCTION, Severity(severity), firm, "rule")


@pytest.mark.parametrize(
    ("severity", "firm", "prior", "strict", "expected"),
    [
        ("low", True, Prior(), False, "low"),
        ("low", True, Prior(1, 0), False, "medium"),
        ("low", True, Prior(0, 1), False, "medium"),
        ("low", True, Prior(9, 9), False, "medium"),
        ("low", True, Prior(), True, "medium"),
        ("low", True, Prior(1, 1), True, "high"),
        ("medium", True, Prior(0, 1), False, "high"),
        ("high", True, Prior(1, 1), True, "high"),
        ("low", False, Prior(1, 1), False, "medium"),
        ("medium", False, Prior(9, 9), False, "medium"),
        ("medium", False, Prior(), True, "high"),
    ],
)
def test_bumps(severity, firm, prior, strict, expected):
    decision = decide([finding(severity, firm)], prior, strict=strict)
    assert decision.findings[0].severity == expected
    assert decision.status == ("aborted" if expected == "high" else "sanitized")


@pytest.mark.parametrize(
    ("severities", "prior", "expected"),
    [
        ([], Prior(3, 3), "proceed"),
        (["low"] * 5, Prior(), "proceed"),
        (["low", "medium"], Prior(), "proceed-with-awareness"),
        (["low"] * 4, Prior(1, 1), "proceed-with-awareness"),
        (["low"] * 5, Prior(0, 1), "proceed-with-awareness"),
        (["low"] * 5, Prior(1, 1), "re-verify"),
        (["low"] * 5 + ["high"], Prior(1, 1), "abort-and-surface"),
    ],
)
def test_recommendations(severities, prior, expected):
    assert decide([finding(each) for each in severities], prior, strict=False).recommendation == expected


def test_a_bump_creates_no_finding():
    assert decide([], Prior(5, 5), strict=True)[:3] == ("clean", "proceed", [])


def test_a_partial_reading_is_never_clean():
    assert decide([], Prior(), strict=False, partial=True)[:2] == ("sanitized", "proceed-with-awareness")


def test_the_reason_says_what_raised_a_finding():
    assert decide([finding("low")], Prior(1), strict=True).reason.endswith("by prior incidents and strict mode)")
    assert "raised" not in decide([finding("high")], Prior(1), strict=True).reason
