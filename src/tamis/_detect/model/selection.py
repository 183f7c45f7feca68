"""Which sentences of a document the model judges, in training and in use."""

from dataclasses import dataclass, field

from tamis._detect.model.spelling import spell
from tamis._detect.reading import Reading
from tamis._detect.sentences import has_words


@dataclass
class Selection:
    """The distinct sentences that have words, in order. A repeat shares the verdict of its first occurrence."""

    spelled: list[str] = field(default_factory=list)
    occurrences: list[list[int]] = field(default_factory=list)  # indexes among the reading's sentences
    rows: dict[int, int] = field(default_factory=dict)  # the reverse of `occurrences`


def select(reading: Reading) -> Selection:
    selection = Selection()
    seen: dict[str, int] = {}
    text = reading.text
    for index, (start, end) in enumerate(zip(*reading.sentences, strict=True)):
        sentence = text[start:end]
        row = seen.get(sentence)
        if row is None:
            if not has_words(sentence):
                continue
            row = seen[sentence] = len(selection.spelled)
            selection.spelled.append(spell(sentence))
            selection.occurrences.append([])
        selection.occurrences[row].append(index)
        selection.rows[index] = row
    return selection
