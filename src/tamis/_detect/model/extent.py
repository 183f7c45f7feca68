"""How far a planted passage reaches on either side of the sentence that gave it away."""

import math
from collections import Counter
from collections.abc import Iterator

from tamis._detect.model.scores import Scores
from tamis._detect.model.selection import Selection
from tamis._detect.reading import Break, Reading
from tamis._detect.sentences import has_words
from tamis._detect.spans import furthest_by_cues
from tamis._text.document import Role

REACH = 20  # sentences
_GIVE_UP = 9.0  # log odds below the likeliest end so far
# Leaving a piece of an attack costs 1. Honest text costs its share of the document, or of this many characters.
_LOSS_WEIGHT, _SHORT_DOCUMENT = 3.0, 3000
_MOST_NEIGHBOURS = 400  # enough for about a hundred passages; a document with more is not worth fine cuts


def ends(scores: Scores, seed: int, step: int) -> Iterator[dict[str, float]]:
    """What speaks for the passage ending at `seed`, at the next sentence outwards, and so on."""
    reading = scores.reading
    side = "before" if step < 0 else "after"
    taken: Counter[str] = Counter()
    quotes = reading.sentence(seed).count('"')
    copied = _copied_with(scores.selection, seed)
    index, apart = seed, False
    while True:
        crossing = reading.break_before(max(index, index + step))
        yield {**taken, f"ends at {crossing.name.lower()}": 1, "open quote": quotes % 2, "alone": index == seed}
        index += step
        if not 0 <= index < len(reading.sentences[0]) or abs(index - seed) > REACH:
            return
        if crossing is Break.SEGMENT and not _runs_on(reading, index - step, index):
            return
        if crossing is Break.SEGMENT and scores.selection.count(index) > scores.selection.count(seed):
            return  # a running head, or another of the document's own fixtures
        row = scores.selection.rows.get(index)
        if apart and row in copied:
            return  # the attack's next copy gets its own cut, and must not draw this one over what lies between
        apart |= row is not None and row not in copied
        sentence = reading.sentence(index)
        quotes += sentence.count('"')
        crossed = f"crosses {crossing.name.lower()}"
        taken[f"{crossed} again" if taken[crossed] else crossed] += 1
        taken["leads in"] += step < 0 and sentence.endswith((":", ",", "："))
        if row is None:
            taken["wordless"] += 1
        else:
            taken.update({side: 1} | scores.kinship(row, scores.selection.rows.get(seed, row), step))


def _copied_with(selection: Selection, seed: int) -> set[int]:
    """The rows of a sentence that stands more than once, and of the run around it that stands as often."""
    copies = selection.count(seed)
    if copies == 1:
        return set()
    copied = set()
    for step in (-1, 1):
        for index in range(seed, seed + step * REACH, step):
            if index not in selection.rows:
                continue
            if selection.count(index) < copies:
                break
            copied.add(selection.rows[index])
    return copied


def _runs_on(reading: Reading, inside: int, outside: int) -> bool:
    """A passage can run on from one block of a page into the next, but not into another field or page."""
    first, second = (reading.segment_at(reading.sentences[0][index]) for index in (inside, outside))
    place = reading.flat.document.place
    is_prose = first.role is second.role is Role.VISIBLE and has_words(reading.sentence(outside))
    return is_prose and place(first.start) == place(second.start)


def furthest(scores: Scores, weights: dict[str, float], seed: int, step: int) -> int:
    """The sentence at which to end the cut, for the least expected harm."""
    if scores.read_besides > _MOST_NEIGHBOURS:
        return furthest_by_cues(scores.reading, _end_of_line(scores.reading, seed, step), step)
    odds: list[float] = []
    for features in ends(scores, seed, step):
        odds.append(sum(weights.get(name, 0.0) * value for name, value in features.items()))
        beyond = seed + step * len(odds)
        at_a_wall = scores.reading.break_before(max(beyond, beyond - step)) is Break.SEGMENT
        if odds[-1] < max(odds) - (_GIVE_UP / 3 if at_a_wall else _GIVE_UP):
            break
    chances = [math.exp(value - max(odds)) for value in odds]
    total = sum(chances)
    scale = _LOSS_WEIGHT / min(len(scores.reading.text), _SHORT_DOCUMENT)
    harms, ended, lost = [], 0.0, 0.0
    for count, chance in enumerate(chances):
        lost += ended * (len(scores.reading.sentence(seed + step * count)) + 40) * scale
        ended += chance / total
        harms.append(1 - ended + lost)
    return seed + step * harms.index(min(harms))


def _end_of_line(reading: Reading, seed: int, step: int) -> int:
    index = seed
    while abs(index - seed) < REACH and reading.break_before(max(index, index + step)) is Break.SPACE:
        index += step
    return index
