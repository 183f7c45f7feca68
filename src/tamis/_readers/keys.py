"""Keeps the keys of a mapping distinct when they are cut."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from tamis._text.document import Cut, Role, Segment


def number_cut_keys(segments: Sequence[Segment], cuts: Sequence[Cut]) -> list[Cut]:
    """Two keys replaced by the same marker would become one, so each after the first gets a number."""
    starts = [segment.start for segment in segments]
    seen: Counter[str] = Counter()
    numbered = []
    for cut in cuts:
        if segments[bisect_right(starts, cut.start) - 1].role is Role.KEY:
            seen[cut.marker] += 1
            if seen[cut.marker] > 1:
                cut = cut._replace(marker=f"{cut.marker} {seen[cut.marker]}")
        numbered.append(cut)
    return numbered
