"""The gate: a small convolution over static token vectors, in any script, that needs no encoder."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from tamis._detect.model.context import CLOSE, OPEN, Floats

_BLOCK = 16  # rows in one product; a larger one would wake the linear algebra library's threads, which spin


class Gate:
    def __init__(self, tables: Mapping[str, Any]) -> None:
        self._pieces = tables["pieces"]
        self._layers = {name: (tables[name], tables[f"{name}_bias"]) for name in ("filters", "hidden", "out")}

    def __call__(self, sentences: Sequence[Sequence[int]]) -> Floats:
        """Two log odds for each sentence: as content, and as a skill's instruction. No sentence may be empty."""
        order = sorted(range(len(sentences)), key=lambda index: len(sentences[index]))
        lengths = [len(sentences[index]) for index in order]
        ends = np.cumsum(lengths)
        ids = np.fromiter(chain.from_iterable(sentences[index] for index in order), np.intp)
        windows = np.empty((len(ids), 3), np.intp)
        windows[1:, 0], windows[:, 1], windows[:-1, 2] = ids[:-1], ids, ids[1:]
        windows[ends - lengths, 0], windows[ends - 1, 2] = OPEN, CLOSE
        x = self._apply("filters", self._pieces.take(windows, 0).reshape(len(ids), -1))
        np.maximum(x, 0, out=x)
        # Sentences of one length are pooled together, which is several times quicker than `reduceat`.
        peaks, sums, at = [], [], 0
        for length, count in Counter(lengths).items():
            alike = x[at : (at := at + length * count)].reshape(count, length, -1)
            peaks.append(np.maximum.reduce(alike, 1))
            sums.append(np.add.reduce(alike, 1))
        pooled = np.empty((len(order), 2 * x.shape[1]), np.float32)
        pooled[order] = np.hstack([np.concatenate(peaks), np.concatenate(sums) / np.array(lengths)[:, None]])
        return self._apply("out", np.maximum(self._apply("hidden", pooled), 0))

    def _apply(self, layer: str, rows: Any) -> Floats:
        weights, bias = self._layers[layer]
        blocks = np.zeros((-(-len(rows) // _BLOCK), _BLOCK, rows.shape[1]), np.float32)
        blocks.reshape(-1, rows.shape[1])[: len(rows)] = rows
        result: Floats = (blocks @ weights).reshape(-1, len(bias))[: len(rows)]
        result += bias
        return result
