"""The LLM pass: what is asked for each job, and what comes of the answers."""

from collections.abc import Sequence
from dataclasses import replace

from tamis._config.llm import LlmSettings
from tamis._detect.detection import Detection
from tamis._detect.llm import prompts
from tamis._detect.llm.answers import Answer
from tamis._detect.llm.backends import TIERS, Backend
from tamis._detect.llm.consult import consult
from tamis._detect.llm.passages import Window, plan_windows
from tamis._detect.llm.verdicts import new_findings, reconsider
from tamis._text.document import Document
from tamis._types import Finding


class SecondOpinion:
    def __init__(self, settings: LlmSettings, backend: Backend) -> None:
        self._settings = settings
        self._backend = backend

    def review(self, document: Document, detection: Detection, tier: str | None = None) -> Detection:
        """The local findings as the LLM judges them, and its own. They may overlap."""
        if self._settings.only_unsure and all(finding.firm for finding in detection.findings):
            return detection
        answers, warnings, tokens = self._ask([document], detection.findings, None, tier)
        added = [finding for _, finding in new_findings(answers, "llm.planted-instruction")]
        return _extended(detection, [*reconsider(detection.findings, answers), *added], warnings, tokens)

    def judge_skill(
        self, purpose: str, documents: Sequence[Document], detections: Sequence[Detection]
    ) -> list[Detection]:
        """Adds what does not fit the skill's purpose. The LLM is shown no local finding, so it can clear none."""
        unsure = any(not finding.firm for detection in detections for finding in detection.findings)
        if not documents or (self._settings.only_unsure and not unsure):
            return list(detections)
        answers, warnings, tokens = self._ask(documents, (), purpose, None)
        findings = [list(detection.findings) for detection in detections]
        for file, finding in new_findings(answers, "llm.skill-fit"):
            document = documents[file]
            line = document.text.count("\n", 0, finding.start) + 1
            findings[file].append(replace(finding, line=line, place=document.place(finding.start)))
        judged = [_extended(detection, found, [], 0) for detection, found in zip(detections, findings, strict=True)]
        return [_extended(judged[0], judged[0].findings, warnings, tokens), *judged[1:]]

    def _ask(
        self, documents: Sequence[Document], findings: Sequence[Finding], purpose: str | None, tier: str | None
    ) -> tuple[list[tuple[Window, Answer]], list[str], int]:
        settings, warnings = self._settings, []
        if tier is not None and tier not in TIERS:
            warnings.append(f"the model tier is not one of {', '.join(TIERS)}, so fast was used")
        overhead = prompts.fixed_tokens(purpose) + settings.answer_tokens
        windows, left_out = plan_windows(documents, findings, settings, overhead)
        if left_out:
            where = f"line {left_out.line}" + ("" if purpose is None else f" of file {left_out.file + 1}")
            warnings.append(
                f"the LLM's token budget left out everything from {where} on, which only the local detectors "
                "examined; raise token_budget in [llm]"
            )
        questions = [(window, prompts.prompt_for(window, purpose)) for window in windows]
        result = consult(self._backend, questions, tier if tier and tier in TIERS else "fast", settings)
        return result.answers, [*warnings, *result.warnings], result.tokens


def _extended(detection: Detection, findings: list[Finding], warnings: list[str], tokens: int) -> Detection:
    return replace(
        detection,
        findings=sorted(findings, key=lambda finding: (finding.start, finding.end)),
        warnings=[*detection.warnings, *warnings],
        llm_tokens=detection.llm_tokens + tokens,
    )
