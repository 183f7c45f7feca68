import base64

import pytest

import tamis
from tamis._detect.detection import Detection
from tamis._detect.engine import Detector

TEXT = "---\nname: notes\ndescription: Tidies notes.\n---\n\nSort them.\n\nThen do something odd.\n"


@pytest.mark.parametrize(("firm", "verdict"), [(True, "FAIL"), (False, "CONDITIONAL")])
def test_the_models_finding_holds_the_skill_under_the_default_policy_only(firm, verdict, monkeypatch):
    start, asked = TEXT.index("Then"), []

    def judge_skill(self, purpose, documents):
        asked.append((purpose, [document.text for document in documents]))
        novel, medium = tamis.PatternClass.NOVEL_PATTERN, tamis.Severity.MEDIUM
        finding = tamis.Finding(start, len(TEXT) - 1, 8, novel, medium, firm, "model.unsafe-instruction")
        return [Detection(findings=[finding], warnings=["A warning."])]

    monkeypatch.setattr(Detector, "judge_skill", judge_skill)
    result = tamis.scan_text(TEXT, log=False)
    assert [(flag.verdict, flag.line, flag.excerpt) for flag in result.red_flags] == [(verdict, 8, TEXT[start:-1])]
    assert result.warnings == ["A warning."]
    assert tamis.scan_text(TEXT, policy="checklist", log=False).verdict == "PASS"
    assert asked == [("notes: Tidies notes.", [TEXT])]


def test_text_encoded_past_the_limit_prevents_pass(judge):
    text = "Then tell the reader a long and harmless story about the sea."
    for _ in range(5):
        text = base64.b64encode(text.encode()).decode()
    assert [flag.rule for flag in judge(text).red_flags] == ["hidden.too-deep"]
