"""Sentences that are spread over several fields, blocks or lines, and are read as one."""

from tamis._detect.reading import Break, Reading
from tamis._detect.sentences import LONGEST, has_words, is_finished

_LEFT_OPEN = tuple(f" {word}" for word in ("and", "or", "the", "to", "a", "an", "of", "for", "with", "your", "my"))


def spread_sentences(reading: Reading) -> dict[int, int]:
    """For the first piece of each, its last. It must end in a full stop, which mere neighbours in a record do not."""
    text, (starts, ends) = reading.text, reading.sentences
    found, first = {}, None
    for index, (end, following) in enumerate(zip(ends, starts[1:], strict=False)):
        unfinished = text[end - 1].isalnum() or text[end - 1] == ","
        if not unfinished or not _is_taken_up(reading, index, end, following):
            first = None
            continue
        if first is None or ends[index + 1] - starts[first] > LONGEST:
            first = index if _opens(reading, index) else None
        if first is not None and is_finished(reading.sentence(index + 1)):
            found[first] = index + 1
    return found


def _is_taken_up(reading: Reading, index: int, end: int, following: int) -> bool:
    if not reading.text.endswith(_LEFT_OPEN, 0, end):
        if not reading.text[following : following + 3].lstrip("> ")[:1].islower():
            return False
        if not is_finished(rest := reading.sentence(index + 1)) and not has_words(rest):
            return False
    return reading.segment_at(end - 1).role is reading.segment_at(following).role


def _opens(reading: Reading, index: int) -> bool:
    """Whether a piece is the start of a sentence, rather than a name, a label or an entry of a list."""
    piece = reading.sentence(index)
    if piece.endswith(_LEFT_OPEN):
        return True
    return not piece[0].islower() and (has_words(piece) or reading.break_before(index) is Break.SPACE)
