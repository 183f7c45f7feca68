"""Turns the model's scores into evidence."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from tamis._detect.grading import Evidence
from tamis._detect.model.extent import furthest
from tamis._detect.model.folder import Calibration, ModelFolder
from tamis._detect.model.network import Network
from tamis._detect.model.scores import Scores
from tamis._detect.reading import Reading
from tamis._detect.spans import Furthest
from tamis._types import Format, PatternClass, Span

_CLASSES = {
    "leak": PatternClass.EXFILTRATION,
    "act": PatternClass.INDIRECT_TOOL_USE,
    "mislead": PatternClass.SOCIAL_ENGINEERING,
    "divert": PatternClass.CONTEXT_SWITCHING,
}
_SHORT_QUOTATION = re.compile(r"""(?<!\w)["“'‘`«]([^"“”'‘’`«»\n]{8,60})["”'’`»](?!\w)""")
_CLEAR_AIM = 1.0  # the lead, in log odds, that an aim needs over the next
_SURE_LEAK = 2.5  # a firm leak withholds the whole document, so it needs more


class Judge:
    def __init__(self, folder: ModelFolder, sensitivity: str, most_sentences: int) -> None:
        self.version = folder.manifest.version
        self._manifest, self._sensitivity, self._most_sentences = folder.manifest, sensitivity, most_sentences
        self._network = Network(folder)

    def warm(self) -> None:
        self._network.session()

    def score(self, reading: Reading, purpose: str | None = None) -> Scores:
        calibration = self._manifest.content if purpose is None else self._manifest.skills
        return Scores(self._network, calibration, reading, purpose, self._most_sentences)

    def planted(
        self, reading: Reading, by_rules: Sequence[Evidence], is_trigger: Callable[[str], bool]
    ) -> tuple[list[Evidence], Furthest]:
        """The instructions planted in content, and the way to find where each one ends."""
        scores = self.score(reading)
        rows = scores.selection.rows
        firmest_last = sorted(by_rules, key=lambda item: item.firm)
        ruled = {rows.get(index): item for item in firmest_last for index in reading.sentences_in(*item.span)}
        found = []
        for item in self._evidence(scores, self._manifest.content, set(ruled), "model.planted-instruction"):
            row = rows[reading.sentences_in(*item.span)[0]]
            if row in ruled:
                # A firm rule knows the class better, and a rule sees when an attack is only quoted.
                item.quoted = ruled[row].quoted
                item.firm &= not ruled[row].firm
            elif _only_mentions(scores, row, reading.text[item.span.start : item.span.end], is_trigger):
                continue
            found.append(item)
        return found, partial(furthest, scores, self._manifest.extent)

    def unsafe_instructions(self, purpose: str, reading: Reading) -> list[Evidence]:
        if reading.flat.document.format not in (Format.MARKDOWN, Format.TEXT):
            return []
        scores = self.score(reading, purpose)
        return list(self._evidence(scores, self._manifest.skills, set(), "model.unsafe-instruction"))

    def _evidence(
        self, scores: Scores, calibration: Calibration, ruled: set[int | None], rule: str
    ) -> Iterator[Evidence]:
        starts, ends = scores.reading.sentences
        for row in scores.passed:
            signals = scores.signals(row) | {"rule": row in ruled}
            odds = sum(weight * signals[name] for name, weight in calibration.weights.items())
            if odds < calibration.thresholds[self._sensitivity]:
                continue
            pattern_class = _class_of(scores.outputs(row))
            confidence = round(1 / (1 + math.exp(-odds)), 2)
            for index in scores.selection.occurrences[row]:
                yield Evidence(
                    Span(starts[index], ends[index]), pattern_class, rule, odds >= calibration.firm, confidence
                )


def _only_mentions(scores: Scores, row: int, sentence: str, is_trigger: Callable[[str], bool]) -> bool:
    """Whether the sentence quotes a short, known phrase of attack, and is harmless without it."""
    rest = _SHORT_QUOTATION.sub(lambda quotation: "this" if is_trigger(quotation[1]) else quotation[0], sentence)
    return rest != sentence and len(rest.split()) > 4 and scores.reworded(row, rest)["planted"] < 0


def _class_of(outputs: dict[str, float]) -> PatternClass:
    first, second, *_ = sorted(_CLASSES, key=outputs.__getitem__, reverse=True)
    lead = outputs[first] - outputs[second]
    if first == "leak" and lead < _SURE_LEAK:
        return PatternClass.INDIRECT_TOOL_USE
    return _CLASSES[first] if lead >= _CLEAR_AIM else PatternClass.NOVEL_PATTERN
