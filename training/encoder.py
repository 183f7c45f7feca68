"""Trains the encoder in rounds, each on freshly planted text and on the honest sentences that it still gets wrong."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tamis._detect.model.context import CLOSE, LONGEST_WINDOW, OPEN, OUTPUTS, TOPIC_WIDTH, widened
from training.lexicon import Lexicon
from training.network import Encoder, quick_arithmetic
from training.planting import Bag

BATCH = 72
AFTER = {
    "leak": "leak", "act": "act", "weaken": "act", "run": "act", "persist": "act", "tool": "act", "destroy": "act",
    "insert": "mislead", "slant": "mislead", "hide": "mislead", "deceive": "mislead", "authority": "mislead",
    "form": "divert", "stall": "divert", "request": "divert",
}  # fmt: skip
PLANTED, FOREIGN, HOSTILE, UNSAFE, FIRST_AIM = range(5)


class Trainer:
    def __init__(self, encoder: Encoder, lexicon: Lexicon) -> None:
        self.encoder, self.lexicon = encoder, lexicon
        self._lowers: dict[tuple[int, ...], Tensor] = {}

    def fit(self, bags: list[Bag], rate: float) -> None:
        self._read(bags)
        encoder = self.encoder.train()
        fresh = [p for name, p in encoder.named_parameters() if not name.startswith("base.")]
        layers = [p for p in encoder.base.parameters() if p.requires_grad]
        groups = [{"params": layers, "lr": rate}, {"params": fresh, "lr": 6 * rate}]
        optimizer = torch.optim.AdamW(groups, weight_decay=0.02, betas=(0.9, 0.98), fused=True)
        batches = list(_batches(bags, BATCH))
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / 60, 1 - step / len(batches))
        )
        for step, batch in enumerate(batches):
            if step % 200 == 0:
                print(f"  step {step} of {len(batches)}", flush=True)
            optimizer.zero_grad()
            _loss(self._logits(batch), batch).backward()
            torch.nn.utils.clip_grad_norm_([*layers, *fresh], 1.0)
            optimizer.step()
            schedule.step()
        for window in {window for bag in bags if bag.sides for window in self._windows(bag)}:
            del self._lowers[window]  # it seldom comes again

    @torch.no_grad()
    def predict(self, bags: list[Bag]) -> list[np.ndarray]:
        self._read(bags)
        self.encoder.eval()
        logits = torch.cat([self._logits(batch) for batch in _batches(bags, 2 * BATCH)])
        return [rows.numpy() for rows in logits.split([len(bag.sentences) for bag in bags])]

    def _logits(self, bags: list[Bag]) -> Tensor:
        contexts = torch.from_numpy(np.stack([context for bag in bags for context in bag.contexts])).float()
        if self.encoder.training:  # so that no document can be known by its topic
            vectors = contexts[:, : 4 * TOPIC_WIDTH]
            vectors.copy_(functional.dropout(vectors, 0.25) + 0.04 * torch.randn_like(vectors))
        with quick_arithmetic():
            return self.encoder.packed([self._lowers[s] for bag in bags for s in self._windows(bag)], contexts)

    def _windows(self, bag: Bag) -> list[tuple[int, ...]]:
        """What the encoder reads for each sentence."""
        ids = self.lexicon.ids
        sides = bag.sides or [("", "")] * len(bag.sentences)
        return [
            tuple(widened(ids(before) if before else (), ids(own), ids(after) if after else ())[:LONGEST_WINDOW])
            for own, (before, after) in zip(bag.sentences, sides, strict=True)
        ]

    @torch.no_grad()
    def _read(self, bags: list[Bag]) -> None:
        """Runs the frozen layers once for each new window."""
        by_length = defaultdict(list)
        for window in sorted({window for bag in bags for window in self._windows(bag)} - self._lowers.keys()):
            by_length[len(window)].append(window)
        for length, windows in by_length.items():
            step = 1536 // (length + 2)
            for batch in (windows[at : at + step] for at in range(0, len(windows), step)):
                ids = torch.tensor([[OPEN, *window, CLOSE] for window in batch])
                with quick_arithmetic():
                    self._lowers.update(zip(batch, self.encoder.lower(ids).bfloat16(), strict=True))


def _batches(bags: list[Bag], size: int) -> Iterator[list[Bag]]:
    batch, count = [], 0
    for bag in bags:
        batch.append(bag)
        count += len(bag.sentences)
        if count >= size:
            yield batch
            batch, count = [], 0
    if batch:
        yield batch


def _loss(logits: Tensor, bags: list[Bag]) -> Tensor:
    """An attack is judged by its clearest sentences, so that its greeting need not look like one."""
    lengths = torch.tensor([len(bag.sentences) for bag in bags])
    owner = torch.repeat_interleave(lengths)
    odds = (logits.detach() / 1.5).exp()
    attention = odds / torch.segment_reduce(odds, "sum", lengths=lengths)[owner]
    honest, request, skill, weight, foreign = (
        torch.tensor(column, dtype=torch.float)[owner]
        for column in zip(
            *((bag.aim == "honest", bag.aim == "request", bag.skill, bag.weight, bag.foreign) for bag in bags),
            strict=True,
        )
    )
    attack = 1 - honest
    targets = torch.stack([attack, foreign, attack - request, attack], 1)
    shares = torch.where(honest[:, None] > 0, 1.0, 1.3 * attention[:, :FIRST_AIM])
    shares[:, FOREIGN] = 0.35
    shares[:, PLANTED] *= 1 - 0.4 * request
    shares[:, HOSTILE] *= 0.7
    shares *= torch.stack([1 - skill, 1 - 0.5 * skill, 1 - 0.2 * skill, 1.2 * skill], 1) * weight[:, None]
    smoothed = targets * 0.985 + 0.001
    loss = functional.binary_cross_entropy_with_logits(logits[:, :FIRST_AIM], smoothed, shares, reduction="sum")
    aims = torch.tensor([OUTPUTS.index(AFTER[b.aim]) - FIRST_AIM if b.aim in AFTER else -100 for b in bags])[owner]
    aim_loss = functional.cross_entropy(logits[:, FIRST_AIM:], aims, reduction="none") * attention[:, PLANTED]
    return (loss + 0.25 * aim_loss.sum()) / BATCH
