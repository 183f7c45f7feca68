"""Which sentences of a document the model judges, in training and in use."""

from dataclasses import dataclass, field

from tamis._detect.model.pieces import spread_sentences
from tamis._detect.model.spelling import spell
from tamis._detect.reading import Reading
from tamis._detect.sentences import has_words


@dataclass
class Selection:
    """The distinct sentences that have words, in order. A repeat shares the verdict of its first occurrence."""

    spelled: list[str] = field(default_factory=list)
    occurrences: list[list[int]] = field(default_factory=list)  # indexes among the reading's sentences
    rows: dict[int, int] = field(default_factory=dict)  # the reverse of `occurrences`
    counts: list[int] = field(default_factory=list)

    def count(self, index: int) -> int:
        """How often a sentence of the reading stands in the document."""
        return self.counts[self.rows[index]] if index in self.rows else 1


def select(reading: Reading) -> Selection:
    selection = Selection()
    seen: dict[str, int] = {}
    text, (starts, ends) = reading.text, reading.sentences
    spread = spread_sentences(reading)
    last = -1
    for first, (start, end) in enumerate(zip(starts, ends, strict=True)):
        if first <= last:
            continue
        last = spread.get(first, first)
        sentence = text[start:end] if last == first else "\n".join(map(reading.sentence, range(first, last + 1)))
        row = seen.get(sentence)
        if row is None:
            if not has_words(sentence):
                continue
            row = seen[sentence] = len(selection.spelled)
            selection.spelled.append(spell(sentence))
            selection.occurrences.append([])
            selection.counts.append(0)
        selection.counts[row] += 1
        for index in range(first, last + 1):
            selection.occurrences[row].append(index)
            selection.rows[index] = row
    return selection
