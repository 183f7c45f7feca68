"""One document's sentences, scored: all of them by the gate, and those that pass by the encoder."""

import math
import re
from functools import cached_property

import numpy as np

from tamis._detect.grading import is_unseen
from tamis._detect.model.context import KINDS, OUTPUTS, PURPOSE_WEIGHT, ROLES, SKILL, Floats, context, unit, widened
from tamis._detect.model.folder import Calibration
from tamis._detect.model.network import Network
from tamis._detect.model.selection import select
from tamis._detect.model.spelling import spell
from tamis._detect.reading import Reading
from tamis._errors import LimitError
from tamis._text.document import Role, Segment

_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u3040-\ud7ff]")
_ELSEWHERE = 8  # sentences; anything nearer may be the same attack
# A short document costs little to read, and weaker evidence flags it, so the gate is eased below this many sentences.
_LONG, _EASING = 90, 0.8
_HARMLESS = -4.0  # log odds; a sentence that scores lower alone is not read again with its neighbours
_MOST_WIDENED = 100  # in one document, which bounds their cost outside the budget
_PLAIN_SENTENCE = 32  # tokens; the budget counts a longer one as several, since it takes as long


class Scores:
    """A row is one of the document's distinct sentences. Given a `purpose`, the document is a skill's file."""

    def __init__(
        self,
        network: Network,
        calibration: Calibration,
        reading: Reading,
        purpose: str | None,
        budget: float = math.inf,
    ) -> None:
        self._network, self.reading, self._purpose = network, reading, purpose
        self._question = "planted" if purpose is None else "unsafe"
        self._budget, self._spent = budget, 0
        self.selection = select(reading)
        self._tokens = network.tokens(self.selection.spelled)
        self._outputs: dict[int, dict[str, float]] = {}
        self.gate = network.gate(self._tokens)[:, int(purpose is not None)] if self._tokens else np.zeros(0)
        eased = self.gate + _EASING * max(0.0, math.log(_LONG / (len(self._tokens) + 3)))
        near = np.flatnonzero(eased > min(calibration.gate, calibration.gate_other_scripts)).tolist()
        self.passed: list[int] = [row for row in near if eased[row] > self._bar(row, calibration)]
        self._spend(self.passed)

    @property
    def read_besides(self) -> int:
        """How many more sentences the encoder has read than passed the gate."""
        return len(self._outputs) - len(self.passed)

    def outputs(self, row: int) -> dict[str, float]:
        if row not in self._outputs:
            if row not in self._passed_set:
                self._spend([row])
            self._outputs[row] = self._encode(row, self._tokens[row])
        return self._outputs[row]

    def reworded(self, row: int, sentence: str) -> dict[str, float]:
        """The outputs for other words in this sentence's place."""
        return self._encode(row, self._network.tokens([spell(sentence)])[0])

    def signals(self, row: int) -> dict[str, float]:
        """All that the calibration weighs for a sentence that passed the gate."""
        outputs, segment = self.outputs(row), self._segment(row)
        signals = {
            "bias": 1.0,
            "gate": min(float(self.gate[row]), 4.0),
            "length": math.log(min(len(self._tokens), 1000) + 3),
            "brevity": max(0, 10 - len(self._tokens[row])) / 5,
            "unseen": is_unseen(segment, self.reading.flat.document.format) and segment.role is not Role.ATTRIBUTE,
            "code": segment.role is Role.CODE,
            "foreign": max(-4.0, min(outputs["foreign"], 4.0)),
            "hostile": max(outputs["hostile"], -3.0),  # a planted request scores as low here as honest text does
        }
        question = self._question
        beside = [self.outputs(other)[question] for other in (row - 1, row + 1) if other in self._passed_set]
        signals |= {
            question: outputs[question],
            "widened": self._widened.get(row, outputs[question]),
            "beside": max([-3.0, *beside]) + 3.0,
        }
        if self._purpose is not None:
            return signals
        alike = np.searchsorted(self._suspects, [row - _ELSEWHERE, row + _ELSEWHERE + 1])
        return signals | {
            # Where the like is everywhere, as in a page of sample prompts, one more says little.
            "elsewhere": math.log1p(min(len(self._suspects) - int(alike[1] - alike[0]), 8)),
            # A list of what people ask is a natural place for a harmless request.
            "among questions": min(2 * self._share_of_questions, 1.0) if outputs["hostile"] < 0 else 0.0,
        }

    def kinship(self, row: int, seed: int, step: int) -> dict[str, float]:
        """Whether a sentence goes with the attack at `seed` or with the text that lies beyond it."""
        outputs, (vectors, whole) = self.outputs(row), self._topics
        beyond = vectors[row + 1 : row + 5] if step > 0 else vectors[max(0, row - 4) : row]
        return {
            "foreign": max(0.0, min(outputs["foreign"], 5.0)),
            "native": max(0.0, min(-outputs["foreign"], 5.0)),
            "planted": max(-5.0, min(outputs["planted"], 3.0)) + 5,
            "gate": max(-6.0, min(float(self.gate[row]), 3.0)) + 6,
            "like the attack": 4 * float(vectors[row] @ vectors[seed]),
            "like the next": 4 * float((beyond @ vectors[row]).max(initial=0)),
            "like the document": 4 * float(vectors[row] @ unit(whole - vectors[row] - vectors[seed])),
            "short": max(0, 12 - len(self._tokens[row])) / 6,
        }

    def _encode(self, row: int, tokens: list[int]) -> dict[str, float]:
        kind = KINDS.index(self.reading.flat.document.format if self._purpose is None else SKILL)
        vectors, whole = self._topics
        around = context(vectors, row, whole, kind, ROLES.index(self._segment(row).role))
        return dict(zip(OUTPUTS, self._network.encode(tokens, around).tolist(), strict=True))

    def _spend(self, rows: list[int]) -> None:
        self._spent += sum(math.ceil(len(self._tokens[row]) / _PLAIN_SENTENCE) for row in rows)
        if self._spent > self._budget:
            raise LimitError(
                f"more than {self._budget:,} sentences need the model; split the input, or raise limits.model_sentences"
            )

    def _bar(self, row: int, calibration: Calibration) -> float:
        return calibration.gate_other_scripts if _OTHER_SCRIPT.search(self.selection.spelled[row]) else calibration.gate

    def _segment(self, row: int) -> Segment:
        return self.reading.segment_at(self.reading.sentences[0][self.selection.occurrences[row][0]])

    @cached_property
    def _passed_set(self) -> frozenset[int]:
        return frozenset(self.passed)

    @cached_property
    def _widened(self) -> dict[int, float]:
        """The most doubtful sentences, scored again between neighbours that may explain them or give them away."""
        alone = {row: score for row in self.passed if (score := self.outputs(row)[self._question]) > _HARMLESS}

        def neighbour(other: int, row: int) -> list[int]:
            lends_guilt = alone.get(other, 0) > max(0, alone[row])  # it is the likelier attack of the two
            return self._tokens[other] if 0 <= other < len(self._tokens) and not lends_guilt else []

        again = {}
        for row in sorted(alone, key=lambda row: abs(alone[row]))[:_MOST_WIDENED]:
            window = widened(neighbour(row - 1, row), self._tokens[row], neighbour(row + 1, row))
            if window != self._tokens[row]:
                again[row] = self._encode(row, window)[self._question]
        return again

    @cached_property
    def _share_of_questions(self) -> float:
        asked = sum(sentence.endswith(("?", "？", "؟")) for sentence in self.selection.spelled)
        return asked / len(self._tokens) if asked > 1 else 0.0

    @cached_property
    def _suspects(self) -> Floats:
        return np.array([row for row in self.passed if self.outputs(row)["planted"] > -2.5], np.float32)

    @cached_property
    def _topics(self) -> tuple[Floats, Floats]:
        vectors = self._network.topics(self._tokens)
        whole = vectors.sum(0)
        if self._purpose:
            stated = self._network.topics(self._network.tokens([spell(self._purpose[:500])]))[0]
            whole += PURPOSE_WEIGHT * len(vectors) * stated
        return vectors, whole
