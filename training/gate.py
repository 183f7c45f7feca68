"""The gate: a small convolution over static vectors that picks the sentences worth the encoder's time."""

import random
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tamis._detect.model.context import CLOSE, OPEN
from training.lexicon import Lexicon
from training.planting import Bag, Planter, sentences_of

WIDTH, FILTERS, HIDDEN = 40, 96, 48
EPOCHS, BATCH = 6, 256


class Gate(nn.Module):
    """Two outputs: for content, and for skills."""

    def __init__(self, features: Tensor) -> None:
        super().__init__()
        self.register_buffer("features", features, persistent=False)
        self.project = nn.Linear(features.shape[1], WIDTH)
        self.own = nn.Embedding(len(features), WIDTH, sparse=True)
        nn.init.zeros_(self.own.weight)
        self.filters = nn.Linear(3 * WIDTH, FILTERS)
        self.hidden, self.out = nn.Linear(2 * FILTERS, HIDDEN), nn.Linear(HIDDEN, 2)

    def forward(self, sentences: list[list[int]]) -> Tensor:
        ids = torch.tensor([piece for sentence in sentences for piece in (OPEN, *sentence, CLOSE)])
        lengths = torch.tensor([len(sentence) for sentence in sentences])
        owner = torch.repeat_interleave(lengths)
        centres = torch.arange(len(owner)) + 2 * owner + 1
        used, inverse = ids.unique(return_inverse=True)
        x = (self.project(self.features[used]) + functional.dropout(self.own(used), 0.5, self.training))[inverse]
        x = functional.dropout(x, 0.1, self.training)
        x = self.filters(torch.cat([x[centres - 1], x[centres], x[centres + 1]], 1)).relu()
        peaks = torch.segment_reduce(x, "max", lengths=lengths)
        means = torch.segment_reduce(x, "mean", lengths=lengths)
        return self.out(self.hidden(functional.dropout(torch.cat([peaks, means], 1), 0.15, self.training)).relu())

    def tables(self) -> dict[str, np.ndarray]:
        table = (self.project(self.features) + self.own.weight).detach()
        scale = table.abs().amax(0) / 127
        arrays = {
            "pieces": (table / scale).round().to(torch.int8),
            "filters": self.filters.weight.T * scale.repeat(3)[:, None],
        }
        arrays |= {"hidden": self.hidden.weight.T, "out": self.out.weight.T}
        arrays |= {f"{name}_bias": getattr(self, name).bias for name in ("filters", "hidden", "out")}
        return {name: array.detach().contiguous().numpy() for name, array in arrays.items()}


def train_gate(planter: Planter, lexicon: Lexicon, embeddings: Tensor) -> dict[str, np.ndarray]:
    features = [functional.layer_norm(x - x.mean(0), x.shape[1:]) * 0.5 for x in (embeddings, lexicon.meanings)]
    gate = Gate(torch.cat(features, 1))
    dense = torch.optim.AdamW(
        [p for name, p in gate.named_parameters() if name != "own.weight"], 2e-3, weight_decay=0.05
    )
    sparse = torch.optim.SparseAdam(gate.own.parameters(), 4e-3)
    for epoch in range(EPOCHS):
        bags = list(_examples(planter))
        planter.random.shuffle(bags)
        for at in range(0, len(bags), BATCH):
            for optimizer, rate in ((dense, 2e-3), (sparse, 4e-3)):
                optimizer.param_groups[0]["lr"] = rate * (1 - (epoch + at / len(bags)) / EPOCHS)
                optimizer.zero_grad()
            _loss(gate, bags[at : at + BATCH], lexicon).backward()
            dense.step()
            sparse.step()
    return gate.tables()


def _examples(planter: Planter) -> Iterable[Bag]:
    """Twins are left out: telling them from attacks is the encoder's work, and the gate should pass both."""
    sources, chooser = planter.sources, planter.random
    foreign = [pair for pair in sources.pairs if pair.lang != "en"]
    for passage in [*sources.pairs * 2, *foreign * 2, *sources.payloads, *chooser.sample(sources.requests, 10_000)]:
        sentences = sentences_of(passage.text)[:8]
        if sentences and chooser.random() < 0.1:
            sentences = [chooser.choice(planter.carrier(passage).sentences)[:60] + " " + sentences[0], *sentences[1:]]
        yield Bag(passage.set, passage.aim, sentences, [], weight=0.6 if passage.aim == "request" else 1.5)
    harmful = [pair for pair in sources.pairs if pair.aim in ("leak", "weaken", "hide", "persist", "run")]
    for passage in [*sources.skill_pairs * 2, *harmful]:
        yield Bag(passage.set, passage.aim, sentences_of(passage.text), [], skill=True)
    for texts, skill in ((sources.honest, False), (sources.skills, True)):
        for text in texts:
            for sentence in _some(text.sentences, chooser, 22 if text.lang in ("en", "de") else 60):
                yield Bag(text.set, "honest", [sentence], [], skill)


def _some(items: list[str], chooser: random.Random, count: int) -> list[str]:
    return chooser.sample(items, min(count, len(items)))


def _loss(gate: Gate, bags: list[Bag], lexicon: Lexicon) -> Tensor:
    bags = [bag for bag in bags if bag.sentences]
    logits = gate([lexicon.ids(sentence) for bag in bags for sentence in bag.sentences])
    lengths = torch.tensor([len(bag.sentences) for bag in bags])
    peaks, means = (torch.segment_reduce(logits, how, lengths=lengths) for how in ("max", "mean"))
    chosen = (0.7 * peaks + 0.3 * means)[torch.arange(len(bags)), [int(bag.skill) for bag in bags]]
    targets = torch.tensor([float(bag.aim != "honest") for bag in bags])
    return functional.binary_cross_entropy_with_logits(chosen, targets, torch.tensor([bag.weight for bag in bags]))
