"""The gate: a small convolution over static token vectors, in any script, that needs no encoder."""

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
        lengths = np.fromiter(map(len, sentences), np.intp)
        ends = np.cumsum(lengths)
        starts = ends - lengths
        ids = np.fromiter(chain.from_iterable(sentences), np.intp)
        windows = np.stack([np.roll(ids, 1), ids, np.roll(ids, -1)], 1)
        windows[starts, 0], windows[ends - 1, 2] = OPEN, CLOSE
        x = np.maximum(self._apply("filters", self._pieces.take(windows, 0).reshape(len(ids), -1)), 0)
        peaks, means = np.maximum.reduceat(x, starts), np.add.reduceat(x, starts) / lengths[:, None]
        return self._apply("out", np.maximum(self._apply("hidden", np.concatenate([peaks, means], 1)), 0))

    def _apply(self, layer: str, rows: Any) -> Floats:
        weights, bias = self._layers[layer]
        blocks = np.zeros((-(-len(rows) // _BLOCK), _BLOCK, rows.shape[1]), np.float32)
        blocks.reshape(-1, rows.shape[1])[: len(rows)] = rows
        result: Floats = (blocks @ weights).reshape(-1, len(bias))[: len(rows)]
        result += bias
        return result
