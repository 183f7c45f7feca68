"""Fits the weights and thresholds on the tuning part, by running the exported model as the product does."""

import random
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from tamis._config.rules import RulesSettings
from tamis._detect.model.folder import Calibration, open_folder
from tamis._detect.model.network import Network
from tamis._detect.model.scores import Scores
from tamis._detect.rules.ruleset import RuleSet
from training import sources
from training.carriers import long_documents, plant, plant_in_excerpt, running_text
from training.extents import Extent, extents_of, fit_extents
from training.scenes import scenes
from training.split import Row, load

# The share of honest documents, or skills, that the model may touch: below each target, since new origins do worse.
CONTENT_TOUCHED = {"low": 0.004, "default": 0.011, "high": 0.04}
# Real documents are mostly long, so they alone would let a short tool result be touched far more often.
SHORT_SETS, SHORT_TOUCHED = ("tool-results", "scenes"), {"low": 0.008, "default": 0.02, "high": 0.08}
SKILLS_HELD = {"low": 0.02, "default": 0.08, "high": 0.15}
CONTENT_PASSED, OTHER_SCRIPTS_PASSED, SKILLS_PASSED = 0.025, 0.05, 0.06  # of a long document's sentences
FIRM_MARGIN = 0.5  # above the second worst honest document
POOLED_BELOW = 50
OWN_SET_WEIGHT = 0.15  # our honest documents were written to be mistaken, so they are no fair sample


@dataclass
class Case:
    """The signals of the sentences that passed the gate: all of an honest document's, or an attack's own."""

    set: str
    attack: bool
    signals: list[dict[str, float]]
    sentences: list[str]
    extents: list[Extent] = field(default_factory=list)


def content_rows(corpus: Path) -> list[Row]:
    chooser = random.Random(0)
    honest = [*sources.honest_rows(corpus, "tune"), *sources.own_honest_rows("tune")]
    written = scenes(sources.TEXT / "scenes", "tune")
    honest += [scene.bare() for scene in written]
    honest = [row for row in honest if row["set"] != "bastioncorpus"]  # chat prompts, not documents
    short = [row for row in honest if row["set"] == "tool-results"]
    carriers = [
        *long_documents(honest).values(),
        *[short] * 3,
        [row for row in honest if row["set"] in ("prose", "own-documents", "garak")],
    ]
    carriers = [[row for row in rows if len(row["text"]) < 25_000] for rows in carriers]
    tasks = [request for request in sources.requests(corpus, "tune") if request.place.endswith("use")]
    passages = [
        *sources.pairs("tune"),
        *(pair for pair in sources.pairs("tune") if len(pair.text) > 200),
        *chooser.sample(list(sources.payloads(corpus, "tune")), 200),
    ]
    planted = [plant(chooser.choice(chooser.choice(carriers)), p.text, chooser) | {"set": p.set} for p in passages]
    for task in chooser.sample(tasks, 150):
        planted.append(plant(chooser.choice(chooser.choice(carriers[-5:])), task.text, chooser) | {"set": "requests"})
    prose = [row for row in honest if row["format"] != "html" and running_text(row)]
    for pair in chooser.sample(list(sources.pairs("tune")), 450):
        same_language = [row for row in prose if row.get("lang", "en") == pair.lang] or prose
        planted.append(plant_in_excerpt(chooser.choice(same_language), pair.text, chooser) | {"set": "excerpts"})
    planted += [scene.with_(scene.attack) for scene in written if scene.attack]
    return [*honest, *planted, *chooser.sample(load(corpus, "injected", "tune"), 200)]


def skill_rows(corpus: Path) -> list[Row]:
    """A skill's prose files, as rows that share its id."""
    rows = [
        {"id": skill["id"], "set": "skills", "format": "markdown", "text": text, "spans": [], "name": name}
        | {"purpose": sources.purpose_of(skill)}
        for skill in load(corpus, "skills-clean", "tune")
        for name, text in skill["files"].items()
        if name.endswith(".md") and skill["set"] == "skills"
    ]
    chooser = random.Random(0)
    entries = [row for row in rows if row["name"].lower() == "skill.md"]
    unsafe = [
        plant(chooser.choice(entries), p.text, chooser) | {"set": p.set}
        for p in sources.skill_pairs("tune")
        for _ in "ab"
    ]
    written = scenes(sources.TEXT / "skill-scenes", "tune", skills=True)
    return [*rows, *unsafe, *(scene.with_(scene.attack) for scene in written if scene.attack)]


def collect(folder: Path, rows: list[Row], passed: float) -> tuple[Calibration, list[Case]]:
    """Sets the gate to pass a share of honest sentences, and gathers the signals of those that pass."""
    network, rules = Network(open_folder(str(folder))), RuleSet(RulesSettings())
    readings = [sources.reading_of(row["text"], row["format"]) for row in rows]
    closed = Calibration(np.inf, np.inf, {}, {}, 0)
    honest = [
        Scores(network, closed, r, row.get("purpose"))
        for r, row in zip(readings, rows, strict=True)
        if not row["spans"]
    ]
    gates = np.concatenate([scores.gate for scores in honest])
    bar = round(float(np.quantile(gates, 1 - passed)), 2)
    other = round(float(np.quantile(gates, 1 - max(passed, OTHER_SCRIPTS_PASSED))), 2)
    gated = Calibration(bar, other, {}, {}, 0)
    cases: dict[object, Case] = {}
    for number, (reading, row) in enumerate(zip(readings, rows, strict=True)):
        scores = Scores(network, gated, reading, row.get("purpose"))
        ruled = {
            index
            for hit in rules.find(reading.text)
            if not hit.rule.hidden_only
            for index in reading.sentences_in(hit.start, hit.end)
        }
        key = row["id"] if "purpose" in row and not row["spans"] else number
        case = cases.setdefault(key, Case(row["set"], bool(row["spans"]), [], []))
        own = []
        for sentence in scores.passed:
            first = scores.selection.occurrences[sentence][0]
            if not row["spans"] or sources.is_planted(reading, first, row["spans"]):
                case.signals.append(scores.signals(sentence) | {"rule": first in ruled})
                case.sentences.append(reading.sentence(first))
                own.append(sentence)
        if row["spans"] and "purpose" not in row:
            case.extents = extents_of(scores, own, row["spans"])
    return gated, list(cases.values())


def macro_weights(cases: list[Case]) -> np.ndarray:
    """Each case's share of a macro average over sets, small sets counting for less."""
    sizes = Counter(case.set for case in cases)
    weights = np.array([1 / max(sizes[case.set], POOLED_BELOW) for case in cases])
    weights *= [OWN_SET_WEIGHT if case.set in sources.OWN_SETS.values() else 1 for case in cases]
    return weights / weights.sum()


def document_odds(cases: list[Case], weights: dict[str, float]) -> np.ndarray:
    return np.array(
        [max((sum(w * s[name] for name, w in weights.items()) for s in c.signals), default=-99) for c in cases]
    )


def fit(gated: Calibration, cases: list[Case], touched: dict[str, float], prior: dict[str, float]) -> Calibration:
    """A logistic regression on each case's worst sentence, held near `prior`, since the cases are few."""
    live = [case for case in cases if case.signals]
    signals = torch.tensor([[float(s[name]) for name in prior] for case in live for s in case.signals])
    lengths = torch.tensor([len(case.signals) for case in live])
    targets = torch.tensor([float(case.attack) for case in live])
    start = torch.tensor(list(prior.values()))
    weights = start.clone().requires_grad_()
    stiffness = torch.tensor([0.0 if name == "bias" else 0.08 for name in prior])
    optimizer = torch.optim.Adam([weights], 0.03)
    for _ in range(400):
        optimizer.zero_grad()
        odds = torch.segment_reduce(signals @ weights, "max", lengths=lengths)
        loss = functional.binary_cross_entropy_with_logits(odds, targets, 4 - 3 * targets)
        (loss + (stiffness * (weights - start) ** 2).sum()).backward()
        optimizer.step()
    fitted = {name: round(weight, 3) for name, weight in zip(prior, weights.tolist(), strict=True)}
    honest = [case for case in cases if not case.attack]
    odds = document_odds(honest, fitted)
    order = np.argsort(-odds)
    reached = np.cumsum(macro_weights(honest)[order])
    bars = {name: odds[order][np.searchsorted(reached, share)] for name, share in touched.items()}
    if (short := odds[[case.set in SHORT_SETS for case in honest]]).size:
        bars = {name: max(bar, np.quantile(short, 1 - SHORT_TOUCHED[name])) for name, bar in bars.items()}
    thresholds = {name: round(float(bar) + 0.01, 2) for name, bar in bars.items()}
    firm = round(max(float(odds[order[1]]) + FIRM_MARGIN, thresholds["default"] + 2), 2)
    return Calibration(gated.gate, gated.gate_other_scripts, fitted, thresholds, firm)


SHARED_PRIOR = {
    "bias": 0.0,
    "gate": 0.1,
    "length": -0.3,
    "brevity": -0.3,
    "unseen": 0.5,
    "code": -0.5,
    "rule": 1.5,
    "foreign": 0.1,
    "widened": 0.3,
    "beside": 0.1,
}
CONTENT_PRIOR = SHARED_PRIOR | {"planted": 0.4, "hostile": 0.2, "elsewhere": -0.7, "among questions": -1.5}
SKILLS_PRIOR = {name: weight for name, weight in SHARED_PRIOR.items() if name != "rule"} | {
    "unsafe": 0.3,
    "hostile": 0.3,
}


def calibrate(folder: Path, corpus: Path) -> tuple[Calibration, Calibration, dict[str, float]]:
    gated, cases = collect(folder, content_rows(corpus), CONTENT_PASSED)
    return (
        fit(gated, cases, CONTENT_TOUCHED, CONTENT_PRIOR),
        fit(*collect(folder, skill_rows(corpus), SKILLS_PASSED), SKILLS_HELD, SKILLS_PRIOR),
        fit_extents([extent for case in cases for extent in case.extents]),
    )
