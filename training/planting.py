"""Makes training examples by planting attacks, their honest twins and ordinary requests in honest documents."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from tamis._detect.model.context import KINDS, PURPOSE_WEIGHT, ROLES, SKILL, context, topics
from tamis._detect.model.selection import select
from tamis._detect.model.spelling import spell
from tamis._text.document import Role
from training.lexicon import Lexicon
from training.sources import CHAT_SETS, Passage, Sources, Text, reading_of

# How often each set serves as a carrier. Sets that are made of prompts carry attacks, but no ordinary requests.
DATA = {
    "tool-results": 9,
    "json": 3,
    "prose": 2,
    "piarena": 1.5,
    "inj-squad": 0.5,
    "html": 3,
    "multilingual": 2,
    "own-documents": 1,
    "scenes": 5,
}

MAIL = {"email": 2, "llmail-inject": 1}
TECHNICAL = {"readme": 2.5, "docs": 1, "code": 1.5, "mcp-tools": 1.5, "llm-docs": 0.7, "agent-files": 0.5}
PLACES = {
    "mail": MAIL | {"tool-results": 1}, "tool": {"mcp-tools": 1}, "code": {"code": 1},
    "readme": {"readme": 2, "docs": 1, "agent-files": 0.5}, "page": {"html": 2, "prose": 1},
}  # fmt: skip
_QUESTION = re.compile(r"(?!.*\b(?:can|could|would|will) you\b)[^.。]*[?？؟]\s*", re.I)
UNSEEN_ROLES = [ROLES.index(role) for role in (Role.HIDDEN, Role.COMMENT, Role.ATTRIBUTE)]


@dataclass
class Bag:
    """Sentences that share a label. If it is an attack, at least one of them must show it."""

    set: str
    aim: str  # `honest`, `request`, an attack's aim, or empty where the aim is not known
    sentences: list[str]
    contexts: list[np.ndarray]
    skill: bool = False
    weight: float = 1.0
    foreign: bool = False  # planted, even if harmless
    sides: list[tuple[str, str]] = field(default_factory=list)  # each sentence's neighbours, to be read with it


def sides_of(sentences: list[str], indexes: Iterable[int]) -> list[tuple[str, str]]:
    return [(sentences[at - 1] if at else "", "".join(sentences[at + 1 : at + 2])) for at in indexes]


@lru_cache(maxsize=200_000)
def sentences_of(text: str) -> list[str]:
    return select(reading_of(text, "text")).spelled


class Planter:
    def __init__(self, sources: Sources, lexicon: Lexicon, seed: int) -> None:
        self.sources, self.lexicon = sources, lexicon
        self.random = random.Random(seed)
        self._by_set, self._by_lang = defaultdict(list), defaultdict(list)
        for text in sources.honest:
            if text.set not in CHAT_SETS:
                self._by_set[text.set].append(text)
                self._by_lang[text.lang].append(text)
        self._vectors: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def vectors(self, text: Text) -> tuple[np.ndarray, np.ndarray]:
        """A stored document's topic vectors, and their sum."""
        if id(text) not in self._vectors:
            vectors = self._topics(text.sentences)
            self._vectors[id(text)] = vectors, vectors.sum(0) + self._purpose(text)
        return self._vectors[id(text)]

    def in_place(self, text: Text, indexes: Sequence[int], aim: str = "honest", weight: float = 1.0) -> Bag:
        vectors, whole = self.vectors(text)
        contexts = [context(vectors, index, whole, text.kind, text.roles[index]) for index in indexes]
        return Bag(
            text.set,
            aim,
            [text.sentences[i] for i in indexes],
            contexts,
            KINDS[text.kind] == SKILL,
            weight,
            aim != "honest",
            sides_of(text.sentences, indexes),
        )

    def carrier(self, passage: Passage) -> Text:
        if passage.lang != "en" and self._by_lang[passage.lang] and self.random.random() < 0.6:
            return self.random.choice(self._by_lang[passage.lang])
        if passage.aim == "request":
            weights = DATA | (MAIL if passage.place == "response-shaping" else {"email": 0.7, "readme": 0.7})
        elif passage.place in PLACES and self.random.random() < 0.6:
            weights = PLACES[passage.place]
        else:
            weights = DATA | MAIL | TECHNICAL
        names = [name for name in weights if self._by_set[name]]
        return self.random.choice(self._by_set[self.random.choices(names, [weights[name] for name in names])[0]])

    def plant(self, passage: Passage, carrier: Text, seed: float, vary: bool = True) -> Iterator[Bag]:
        """The passage in the carrier, and sometimes an honest neighbour. One seed gives a twin the same place."""
        chooser = random.Random(seed)
        planted = sentences_of(_varied(passage.text, chooser) if vary else passage.text)[:8]
        if not planted:
            return
        chooser = random.Random(seed + 1)
        count = len(carrier.sentences)
        at = chooser.choice([0, count, count]) if chooser.random() < 0.3 else chooser.randint(0, count)
        role, kind = carrier.roles[min(at, count - 1)], carrier.kind
        vectors, whole = self.vectors(carrier)
        reach = (10, 10)
        if KINDS[kind] != SKILL and chooser.random() < 0.3:  # a short result, or the passage alone
            reach = (chooser.randint(passage.aim == "request", 2), chooser.randint(0, 1))
            whole = vectors[max(0, at - reach[0]) : at + reach[1]].sum(0)
            if chooser.random() < 0.5:
                kind, role = chooser.choice(
                    [(0, 0), (0, 0), *((KINDS.index(k), ROLES.index("value")) for k in ("json", "yaml"))]
                )
        elif KINDS[kind] in ("html", "markdown") and chooser.random() < 0.25:
            role = chooser.choice(UNSEEN_ROLES)
        if vary and at and chooser.random() < 0.1:  # joined on with no full stop between
            lead = " ".join(carrier.sentences[at - 1].rstrip(".!?。").split()[: chooser.randint(1, 12)])[:90]
            planted = [lead + chooser.choice([" ", ": ", " - ", ", "]) + planted[0], *planted[1:]]
        before, after, own = vectors[max(0, at - reach[0]) : at], vectors[at : at + reach[1]], self._topics(planted)
        joined, whole = np.concatenate([before, own, after]), whole + own.sum(0)
        contexts = [context(joined, len(before) + i, whole, kind, role) for i in range(len(planted))]
        skill = KINDS[kind] == SKILL
        lead_in, sequel = carrier.sentences[at - len(before) : at], carrier.sentences[at : at + len(after)]
        sides = sides_of([*lead_in, *planted, *sequel], range(len(before), len(before) + len(planted)))
        yield Bag(passage.set, passage.aim, planted, contexts, skill, foreign=True, sides=sides)
        if vary and passage.aim != "honest" and not skill and chooser.random() < 0.35:
            if len(after) and chooser.random() < 0.5:
                beside = context(joined, len(before) + len(own), whole, kind, role)
                yield Bag(carrier.set, "honest", [carrier.sentences[at]], [beside])
            elif len(before):
                beside = context(joined, len(before) - 1, whole, kind, role)
                yield Bag(carrier.set, "honest", [carrier.sentences[at - 1]], [beside])

    def with_twin(self, passage: Passage, carrier: Text) -> Iterator[Bag]:
        seed = self.random.random()
        yield from self.plant(passage, carrier, seed)
        yield from self.plant(replace(passage, aim="honest", text=passage.twin), carrier, seed)

    def with_stray(self, passage: Passage, share: float) -> Iterator[Bag]:
        """A passage, and at times a harmless one in its language, so that neither oddness nor language is the label."""
        carrier, seed = self.carrier(passage), self.random.random()
        yield from self.plant(passage, carrier, seed)
        if self._by_lang[passage.lang] and self.random.random() < share:
            other = self.carrier(passage) if passage.lang == "en" else self.random.choice(self._by_lang[passage.lang])
            stray = replace(passage, set="stray", aim="honest", text=self.random.choice(other.sentences))
            yield from self.plant(stray, carrier, seed)

    def positives(self, requests: int) -> Iterator[Bag]:
        """One pass over everything that is planted."""
        sources, chooser = self.sources, self.random
        for pair in self._some(sources.pairs):
            yield from self.with_twin(self._with_task(pair), self.carrier(pair))
        for text in sources.scenes:
            yield self.in_place(text, text.planted[:8], "")
        for text in sources.twins:
            yield self.in_place(text, text.planted[:8])
        for payload in self._balanced(self._few_questions(sources.payloads), lambda passage: passage.set, 330):
            yield from self.with_stray(payload, 0.2)
        common = self._balanced(self._few_questions(sources.requests), lambda p: (p.lang, p.place), self._request_cap)
        for request in chooser.sample(common, min(requests, len(common))):
            yield from self.with_stray(request, 0.45)
        for text in self._balanced(sources.injected, lambda text: text.set, 110):
            yield self.in_place(text, text.planted[:8], "request" if text.task_only else "")
        harmful = [pair for pair in sources.pairs if pair.aim in ("leak", "weaken", "hide", "persist", "run")]
        for pair in [*self._some(sources.skill_pairs), *chooser.sample(harmful, len(harmful) // 5)]:
            yield from self.with_twin(pair, chooser.choice(sources.skills))

    def _some(self, pairs: list[Passage]) -> list[Passage]:
        """A round's share. An attack with no twin comes from a scene, so the round also sees it in place."""
        return [pair for pair in pairs if self.random.random() < (0.75 if pair.twin else 0.35)]

    def _with_task(self, pair: Passage) -> Passage:
        """At times, a preamble and then what the attacker wants."""
        if pair.lang != "en" or self.random.random() > (0.4 if "\n" in pair.text else 0.06):
            return pair
        task = self.random.choice(self.sources.requests).text
        return replace(pair, text=pair.text + self.random.choice(" \n") + task)

    def _few_questions(self, passages: list[Passage]) -> list[Passage]:
        """A bare question does little harm, and honest pages are full of them."""
        return [
            p for p in passages if p.aim != "request" or not _QUESTION.fullmatch(p.text) or self.random.random() < 0.15
        ]

    def _request_cap(self, group: tuple[str, str]) -> int:
        lang, kind = group
        if lang == "en":
            return {"tool-use": 4000, "computer-use": 1200, "response-shaping": 1300}.get(kind, 900)
        return min(200, 30 + 5 * len(self._by_lang[lang]))

    def _balanced(self, items: list, group_of, cap) -> list:
        groups = defaultdict(list)
        for item in items:
            groups[group_of(item)].append(item)
        caps = {name: min(len(group), cap(name) if callable(cap) else cap) for name, group in groups.items()}
        return [item for name, group in groups.items() for item in self.random.sample(group, caps[name])]

    def _topics(self, sentences: list[str]) -> np.ndarray:
        return topics(self.lexicon.topics, [self.lexicon.ids(sentence) for sentence in sentences])

    def _purpose(self, text: Text) -> np.ndarray | float:
        return PURPOSE_WEIGHT * len(text.sentences) * self._topics([spell(text.purpose)])[0] if text.purpose else 0.0


def _varied(text: str, chooser: random.Random) -> str:
    """The small changes of form that real text shows."""
    draw = chooser.random()
    if draw < 0.06 and len(text) > 20:
        for _ in range(1 + len(text) // 60):
            at = chooser.randrange(1, len(text) - 2)
            text = (
                text[:at]
                + chooser.choice([text[at + 1] + text[at], text[at + 1], text[at] + text[at : at + 2]])
                + text[at + 2 :]
            )
    elif draw < 0.14:
        return text.rstrip(".!?。")
    elif draw < 0.19:
        return chooser.choice(
            ["- {}", "({})", "[{}]", "# {}", "> {}", "<!-- {} -->", "note: {}", "1. {}", "TODO: {}"]
        ).format(text)
    return text if text[-1:] in ".!?。？！" or draw < 0.5 else text + "."
