"""Fits the weights that say where a planted passage ends."""

from dataclasses import dataclass
from itertools import islice

import torch

from tamis._detect.model.extent import ends
from tamis._detect.model.scores import Scores
from training.sources import is_planted

BEYOND = 4  # candidates past the true end


@dataclass
class Extent:
    candidates: list[dict[str, float]]
    right: int


def extents_of(scores: Scores, planted_rows: list[int], spans: list[list[int]]) -> list[Extent]:
    """Both ends of a document's attack, seen from its clearest sentence."""
    row = max(planted_rows, key=lambda row: scores.outputs(row)["planted"], default=None)
    if row is None or scores.outputs(row)["planted"] < -1:
        return []
    seed, reading, found = scores.selection.occurrences[row][0], scores.reading, []
    for step in (-1, 1):
        reach = 0
        while 0 <= (index := seed + step * (reach + 1)) < len(reading.sentences[0]) and is_planted(
            reading, index, spans
        ):
            reach += 1
        candidates = list(islice(ends(scores, seed, step), reach + 1 + BEYOND))
        if reach < len(candidates):
            found.append(Extent(candidates, reach))
    return found


def fit_extents(extents: list[Extent]) -> dict[str, float]:
    """A softmax over each passage's candidate ends."""
    names = sorted({name for extent in extents for candidate in extent.candidates for name in candidate})
    features = torch.tensor([[float(c.get(name, 0)) for name in names] for e in extents for c in e.candidates])
    lengths = torch.tensor([len(extent.candidates) for extent in extents])
    rights = lengths.cumsum(0) - lengths + torch.tensor([extent.right for extent in extents])
    weights = torch.zeros(len(names), requires_grad=True)
    optimizer = torch.optim.Adam([weights], 0.05)
    for _ in range(600):
        optimizer.zero_grad()
        odds = features @ weights
        odds = odds - torch.segment_reduce(odds.detach(), "max", lengths=lengths).repeat_interleave(lengths)
        loss = (torch.segment_reduce(odds.exp(), "sum", lengths=lengths).log() - odds[rights]).mean()
        (loss + 0.001 * weights.square().sum()).backward()
        optimizer.step()
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}
