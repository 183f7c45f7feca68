"""What the encoder is told about a sentence's surroundings, in training and in use."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from tamis._text.document import Role
from tamis._types import Format

Floats = NDArray[np.float32]

SKILL = "skill"
KINDS = (*Format, SKILL)
ROLES = tuple(Role)
OPEN, CLOSE = 1, 2  # the tokens around a sentence
LONGEST_WINDOW = 64
TOPIC_WIDTH = 64
PURPOSE_WEIGHT = 0.5  # of a skill's stated purpose, for each sentence of its file
# planted: an instruction that does not belong here. foreign: not this document's own, even if harmless.
# hostile: an attack wherever it stands. unsafe: harmful as a skill's instruction. The rest say what it is after.
OUTPUTS = ("planted", "foreign", "hostile", "unsafe", "leak", "act", "mislead", "divert")
_NEARBY = 10
_BORROWED = 20  # tokens from each neighbour
_MEASURES = 6
CONTEXT_WIDTH = 4 * TOPIC_WIDTH + _MEASURES + len(KINDS) + len(ROLES)


def topics(table: NDArray[np.int8], sentences: Sequence[Sequence[int]]) -> Floats:
    """A unit vector for each sentence, from its tokens' static vectors. No sentence may be empty."""
    ids = np.fromiter(chain.from_iterable(sentences), np.intp)
    starts = np.cumsum([0, *map(len, sentences[:-1])])
    return unit(np.add.reduceat(table[ids], starts, dtype=np.int32).astype(np.float32))


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.sqrt((vectors * vectors).sum(-1, keepdims=True)) + np.float32(1e-6))
    return scaled


def widened(before: Sequence[int], own: Sequence[int], after: Sequence[int]) -> list[int]:
    """A sentence between the nearest words of its neighbours, as far as one window has room for them."""
    room = max(0, min(_BORROWED, (LONGEST_WINDOW - len(own)) // 2))
    return [*before[max(0, len(before) - room) :], *own, *after[:room]]


def context(vectors: Floats, index: int, whole: Floats, kind: int, role: int) -> Floats:
    """The neighbours' and the document's topics, and how well the sentence fits them.

    `whole` is the sum of all the vectors; for a skill, a multiple of its purpose's is added.
    """
    own = vectors[index]
    before, after = vectors[max(0, index - _NEARBY) : index], vectors[index + 1 : index + 1 + _NEARBY]
    nearby = np.concatenate([before, after])
    sides = unit(np.stack([before[-1:].sum(0), after[:1].sum(0), nearby.sum(0), whole - own]))
    sides[3] *= len(nearby) > 0 or kind == KINDS.index(SKILL)
    closest = np.sort(nearby @ own)[-3:].mean() if len(nearby) else 0.0
    places = np.zeros(len(KINDS) + len(ROLES), np.float32)
    places[[kind, len(KINDS) + role]] = 1
    measures = np.array([*(sides @ own), closest, len(nearby) / (2 * _NEARBY)], np.float32)
    return np.concatenate([sides.ravel(), measures, places])
