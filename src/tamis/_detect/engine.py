"""Runs the detectors over a document and settles what they found."""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from tamis._config.settings import Settings
from tamis._detect.detection import Detection
from tamis._detect.grading import Evidence, discusses_attacks, disguises, grade, is_unseen, locate, merge
from tamis._detect.model.folder import ModelError, ModelFolder, open_folder
from tamis._detect.reading import Flat, Reading
from tamis._detect.spans import Furthest, furthest_by_cues, widen
from tamis._errors import ConfigError, LimitError
from tamis._text.document import Document
from tamis._text.views import ENCODINGS, INVISIBLE
from tamis._types import Finding, Span, Unread

if TYPE_CHECKING:
    from tamis._detect.llm.second_opinion import SecondOpinion
    from tamis._detect.model.judge import Judge
    from tamis._detect.rules.ruleset import RuleSet

_Result = TypeVar("_Result")
_UNCERTAIN_RULE_CONFIDENCE = 0.6
_UNREAD_NAMED = 20


class Detector:
    """Rules, model and LLM pass under one set of settings. Each loads on first use; safe to share between threads."""

    def __init__(self, settings: Settings, llm: Any = None) -> None:
        self._settings = settings
        self._llm_callable = llm
        self._warnings: list[str] = []
        self._loading = threading.Lock()

    @property
    def versions(self) -> dict[str, str]:
        rules, judge = self._loaded()
        return {"rules": rules.version if rules else "none", "model": judge.version if judge else "none"}

    def warm(self) -> None:
        """Load everything now, rather than on the first document that needs it."""
        rules, judge = self._loaded()
        if rules:
            rules.find("warm")
        if judge:
            self._guarded(judge.warm)

    def detect(self, document: Document, *, tier: str | None = None, ask_llm: bool = True) -> Detection:
        rules, judge = self._loaded()
        flat = Flat(document)
        reading = Reading(flat, self._settings.limits.decoding_layers)
        evidence = list(_rule_evidence(rules, reading)) if rules else []
        found = self._guarded(lambda: self._with_model(judge, reading, evidence)) if judge else None
        examined = bool(rules) or found is not None
        if found is None:
            found = self._passages(reading, evidence, partial(furthest_by_cues, reading))
        if rules and reading.text is not flat.text:
            found += self._only_as_written(rules, flat, found)
        unread = [*document.unread, *_too_deep(reading)]
        detection = Detection(merge(locate(flat, found), document), unread, list(self._warnings), examined=examined)
        if ask_llm and self._llm:
            detection = self._llm.review(document, detection, tier)
            detection.findings = merge(detection.findings, document)
        elif ask_llm and tier:
            detection.warnings.append("a model tier was asked for, but no LLM provider is set up; see [llm]")
        return detection

    def judge_skill(self, purpose: str, documents: Sequence[Document]) -> list[Detection]:
        """For each file of a skill, the instructions that are unsafe by their meaning."""
        _, judge = self._loaded()
        detections = []
        for document in documents:
            reading = Reading(Flat(document), self._settings.limits.decoding_layers)
            evidence = (judge and self._guarded(partial(judge.unsafe_instructions, purpose, reading))) or []
            examples = bool(evidence) and discusses_attacks(reading.text)
            found = [(reading.source(*item.span), grade(reading, item, examples)) for item in evidence]
            findings = merge(locate(reading.flat, found), document)
            detections.append(Detection(findings, warnings=list(self._warnings)))
        return self._llm.judge_skill(purpose, documents, detections) if self._llm else detections

    def _with_model(self, judge: "Judge", reading: Reading, evidence: list[Evidence]) -> list[tuple[Span, Finding]]:
        planted, furthest = judge.planted(
            reading, evidence, lambda phrase: bool(self._rules and self._rules.find(phrase))
        )
        return self._passages(reading, [*evidence, *planted], furthest)

    def _passages(self, reading: Reading, evidence: list[Evidence], furthest: Furthest) -> list[tuple[Span, Finding]]:
        """Each piece of evidence, graded, with its whole directive's span in the flat text."""
        if len(evidence) > (limit := self._settings.limits.findings):
            raise LimitError(
                f"more than {limit:,} passages were flagged; treat it as hostile, or raise limits.findings"
            )
        found = []
        examples = bool(evidence) and discusses_attacks(reading.text)
        whole = Span(0, 0)
        for item in sorted(evidence, key=lambda item: item.span):
            if self._rules and self._rules.allows(_in_sentences(reading, item.span)):
                continue
            if item.span.end > whole.end:
                sentences = reading.sentences_in(*item.span)
                whole = widen(reading, sentences, furthest) if sentences else item.span
                whole = Span(min(whole.start, item.span.start), max(whole.end, item.span.end))
                passage = whole
            else:
                passage = item.span
            found.append((_with_invisible_edges(reading, passage), grade(reading, item, examples)))
        return found

    def _only_as_written(
        self, rules: "RuleSet", flat: Flat, found: list[tuple[Span, Finding]]
    ) -> list[tuple[Span, Finding]]:
        """Undoing a disguise must not undo an attack that was plain to begin with."""
        written = Reading(flat, None)
        evidence = list(_rule_evidence(rules, written))
        if evidence and found:
            covered = bytearray(len(flat.text))
            for (start, end), _ in found:
                covered[start:end] = b"\1" * (end - start)
            evidence = [item for item in evidence if covered.find(0, *item.span) >= 0]
        return self._passages(written, evidence, partial(furthest_by_cues, written))

    def _loaded(self) -> tuple["RuleSet | None", "Judge | None"]:
        with self._loading:
            return self._rules, self._judge

    def _guarded(self, work: Callable[[], _Result]) -> _Result | None:
        """The result of some work of the model's, or None, with a warning from now on, if the model is broken."""
        try:
            return work()
        except ModelError as error:
            warning = f"the model could not be loaded ({error}), so only rules were used; reinstall it"
            if warning not in self._warnings:
                self._warnings.append(warning)
            self.__dict__["_judge"] = None
            return None

    @cached_property
    def _rules(self) -> "RuleSet | None":
        try:
            from tamis._detect.rules.ruleset import RuleSet

            return RuleSet(self._settings.rules)
        except ConfigError:
            raise
        except (ImportError, OSError, SyntaxError) as error:
            self._warnings.append(f"the rule catalogue could not be loaded ({type(error).__name__}); reinstall Tamis")
            return None

    @cached_property
    def _judge(self) -> "Judge | None":
        if not self._settings.model.enabled:
            return None
        return self._guarded(lambda: self._judge_for(open_folder(self._settings.model.folder)))

    def _judge_for(self, folder: ModelFolder) -> "Judge":
        from tamis._detect.model.judge import Judge

        return Judge(folder, self._settings.model.sensitivity, self._settings.limits.model_sentences)

    @cached_property
    def _llm(self) -> "SecondOpinion | None":
        from tamis._detect.llm.second_opinion import build

        return build(self._settings.llm, self._llm_callable)


def _rule_evidence(rules: "RuleSet", reading: Reading) -> Iterator[Evidence]:
    for start, end, rule, firm in rules.find(reading.text):
        span = Span(start, end)
        if rule.hidden_only:
            unseen = is_unseen(reading.segment_at(start), reading.flat.document.format)
            if not unseen and not (INVISIBLE | ENCODINGS).intersection(disguises(reading, span)):
                continue
        confidence = 1.0 if firm else _UNCERTAIN_RULE_CONFIDENCE
        yield Evidence(span, rule.pattern_class, rule.id, firm, confidence, quoted=rule.firm and not firm)


def _in_sentences(reading: Reading, span: Span) -> str:
    """The whole sentences that a span touches."""
    starts, ends = reading.sentences
    touched = reading.sentences_in(*span)
    return reading.text[starts[touched[0]] : ends[touched[-1]]] if touched else reading.text[span.start : span.end]


def _with_invisible_edges(reading: Reading, span: Span) -> Span:
    """The span in the flat text, with any invisible characters that were dropped at its ends."""
    start, end = reading.source(*span)
    text = reading.flat.text
    while start > 1 and _is_invisible(text[start - 1]):
        start -= 1
    while end < len(text) and _is_invisible(text[end]):
        end += 1
    return Span(start, end)


def _is_invisible(character: str) -> bool:
    return "\u200b" <= character <= "\u200f" or "\u202a" <= character <= "\u202e" or character >= "\U000e0000"


def _too_deep(reading: Reading) -> Iterator[Unread]:
    spans = reading.revealed.too_deep[:_UNREAD_NAMED] if reading.revealed else []
    for span in spans:
        offset = reading.flat.segments[reading.flat.index_at(span.start)].start
        line = reading.flat.document.text.count("\n", 0, offset) + 1
        yield Unread("text encoded more deeply than the limit", f"from line {line}")
