"""Chooses the honest sentences to train on: those that pass the gate, and most often those still mistaken."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from tamis._detect.model.context import KINDS, SKILL
from tamis._detect.model.gate import Gate
from training.encoder import PLANTED, UNSAFE, Trainer
from training.planting import Bag, Planter
from training.sources import CHAT_SETS, OWN_SETS, Text

# The chat sets' labels are loose; our own documents were written to be mistaken.
_TRUST = dict.fromkeys(CHAT_SETS, 0.15) | dict.fromkeys(OWN_SETS.values(), 2.5)


def gate_scores(gate: Gate, planter: Planter, sentences: list[str], skill: bool) -> np.ndarray:
    return gate([planter.lexicon.ids(sentence) for sentence in sentences])[:, int(skill)]


@dataclass
class Pool:
    """Every honest sentence of one job, with the latest score that anything gave it."""

    planter: Planter
    places: list[tuple[Text, int]]
    gate_rank: np.ndarray  # 1 for the sentence that the gate likes best
    fairness: np.ndarray  # lifts the small sets and languages
    scores: np.ndarray  # NaN where the encoder has given none

    @classmethod
    def of(cls, texts: list[Text], gate: Gate, planter: Planter, known: dict[str, float]) -> "Pool":
        skill = KINDS[texts[0].kind] == SKILL
        places = [(text, index) for text in texts for index in range(len(text.sentences))]
        scores = np.concatenate([gate_scores(gate, planter, text.sentences, skill) for text in texts])
        groups = [("" if skill and text.set != "scenes" else text.set, text.lang) for text, _ in places]
        sizes = Counter(groups)
        fairness = np.array([min(5.0, (12_000 / sizes[group]) ** 0.5) for group in groups])
        fairness *= [_TRUST.get(text.set, 1) for text, _ in places]
        earlier = np.array([known.get(text.sentences[index], np.nan) for text, index in places])
        return cls(planter, places, scores.argsort().argsort() / len(scores), fairness, earlier)

    def known(self) -> dict[str, float]:
        order = np.argsort(self.scores)[: np.count_nonzero(~np.isnan(self.scores))]
        return {self.places[at][0].sentences[self.places[at][1]]: float(self.scores[at]) for at in order}

    def rescore(self, trainer: Trainer, count: int) -> None:
        """Scores the likeliest sentences that have no score yet, and again the worst of those that have one."""
        unscored = np.flatnonzero(np.isnan(self.scores))
        likeliest = unscored[np.argsort(-self.gate_rank[unscored] - 0.03 * self.fairness[unscored])[:count]]
        chosen = np.union1d(likeliest, np.flatnonzero(self.scores > -3.5))
        bags = [replace(bag, sides=[]) for bag in self._bags(chosen)]
        self.scores[chosen] = [row[0, UNSAFE if bags[0].skill else PLANTED] for row in trainer.predict(bags)]

    def sample(self, count: int, seed: int) -> list[Bag]:
        weights = (0.05 + self.gate_rank**10) * self.fairness
        weights *= np.where(self.scores < -5, 0.4, 1) + 12 * (self.scores > -3.5) + 30 * (self.scores > -1)
        chosen = np.random.default_rng(seed).choice(len(weights), count, replace=False, p=weights / weights.sum())
        return self._bags(np.concatenate([chosen, np.flatnonzero(self.scores > -1.5)]))

    def _bags(self, chosen: np.ndarray) -> list[Bag]:
        places = (self.places[position] for position in chosen)
        return [self.planter.in_place(text, [i], weight=0.4 if text.set in CHAT_SETS else 1) for text, i in places]
