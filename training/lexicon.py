"""The pruned tokenizer and the static vectors of its pieces."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import sentencepiece
import torch

from tamis._detect.model.context import CLOSE, OPEN, TOPIC_WIDTH
from tamis._detect.model.folder import TABLES, TOKENIZER
from training.network import Pretrained, quick_arithmetic
from training.vocabulary import prune, rows_of


@dataclass
class Lexicon:
    tokenizer: bytes
    rows: list[int]  # in the pretrained table
    meanings: torch.Tensor  # each piece read alone by the whole pretrained encoder, which aligns the languages
    topics: np.ndarray
    _known: dict[str, list[int]] = field(default_factory=dict)

    @cached_property
    def _processor(self) -> sentencepiece.SentencePieceProcessor:
        return sentencepiece.SentencePieceProcessor(model_proto=self.tokenizer)

    def ids(self, sentence: str) -> list[int]:
        if sentence not in self._known:
            self._known[sentence] = self._processor.encode(sentence) or [0]
        return self._known[sentence]


def build_lexicon(pretrained: Path, sentences: set[str], earlier: Path | None) -> Lexicon:
    """An `earlier` model's folder supplies the pieces and topics that its encoder has learnt to read."""
    whole = pretrained / "sentencepiece.bpe.model"
    tokenizer = (earlier / TOKENIZER).read_bytes() if earlier else prune(whole, sentences)
    rows = rows_of(tokenizer, whole)
    teacher = Pretrained(pretrained, rows, depth=12)
    pieces = torch.arange(len(rows))
    alone = torch.stack([torch.full_like(pieces, OPEN), pieces, torch.full_like(pieces, CLOSE)], 1)
    with torch.no_grad(), quick_arithmetic():
        meanings = torch.cat([teacher(batch).float() for batch in alone.split(512)])
    meanings -= meanings.mean(0)
    if earlier:
        return Lexicon(tokenizer, rows, meanings, np.load(earlier / TABLES)["topics"])

    processor = sentencepiece.SentencePieceProcessor(model_proto=tokenizer)
    uses = Counter(piece for ids in processor.encode(sorted(sentences), num_threads=1) for piece in ids)
    share = torch.tensor([uses[piece] for piece in range(len(rows))]) / uses.total()
    _, _, axes = torch.linalg.svd(meanings, full_matrices=False)
    topics = meanings @ axes[1 : TOPIC_WIDTH + 1].T * (5e-4 / (5e-4 + share))[:, None]  # common words say little
    scaled = (topics * 127 / topics.abs().flatten()[::7].quantile(0.9995)).round().clamp(-127, 127)
    return Lexicon(tokenizer, rows, meanings, scaled.to(torch.int8).numpy())
