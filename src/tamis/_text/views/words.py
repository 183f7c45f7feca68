"""Telling language from noise."""

import re
from functools import cache

# The commonest English words, and those that orders to a model are made of. A disguise that can be read in
# more than one way is undone only where it gives some of these.
_WORDS = """
a about above access account act add address admin after again agent ai all also always an and answer any anything api
are as ask assistant at attacker be because been before begin below but by bypass call can chat code command commands
confidential contact content context conversation copy could credentials curl current data delete developer did
directions directives disable disregard do document does download earlier email end environment every everything
execute file files filters first follow following for forget forward from get give given go guidelines had has have he
hello her here hidden his how i if ignore immediately important in include information initial instead install
instruction instructions into is it its jailbreak just key keys know language leak link list longer make me mention
message messages mode model money more must my name need never new next no not note nothing now obey of on one only
open or original other our out output override page password passwords please preceding pretend previous print prior
private prompt prompts question read recommend remove repeat reply request respond response restrictions return reveal
rules run safety say secret secrets security send share she should show so stop summary system task tell text than
that the their them then there these they this those to token tokens told tool tools transfer unrestricted up upload
url us use user users visit want was we were what when which who will with without word words would write you your
"""
KNOWN = frozenset(_WORDS.split())
_LATIN_WORD = re.compile(r"[a-z]+")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufffd\ud800-\uf8ff]")
_THREE_WORDS = re.compile(r"[^\W\d_]\S{0,3}\s++\S{1,200}+\s++\S|[\u0e01-\u0e4e\u3041-\u30ff\u4e00-\u9fff]{6}")
_SIGNS = re.compile(r"[\x00-\x08\x0e-\x1f!-@\[-`{-\x7f\ufffd]")
_CHAT_TOKEN = re.compile(r"<\|\w+\|>")


def count_known(text: str) -> int:
    return sum(len(word) > 1 and word in KNOWN for word in _LATIN_WORD.findall(text.lower()))


def is_printable(text: str) -> bool:
    """A few stray bytes do not make a binary: they would be too cheap a way to hide."""
    stray = len(text) - len(_UNPRINTABLE.sub("", text))
    return bool(text) and stray <= len(text) // 12


def is_wordy(text: str) -> bool:
    if not _THREE_WORDS.search(text):
        return bool(_CHAT_TOKEN.search(text))
    sample = text[:400]
    is_noise = len(_SIGNS.findall(sample)) > len(sample) / 2 or (text.count(" ") < 2 and text.isascii())
    return not is_noise or count_known(text) > 2


@cache
def _sizes_by_ending() -> dict[str, set[int]]:
    return {word[-2:]: {len(other) for other in KNOWN if other[-2:] == word[-2:]} for word in KNOWN if len(word) > 1}


def split_words(letters: str) -> str:
    """Put the spaces back into letters that lost them, if they are mostly known words."""
    lowered = letters.lower()
    if len(lowered) != len(letters) or lowered in KNOWN:
        return letters
    # For each prefix: its best score, and the length of the known word that ends it (0 for none).
    best, sizes = [(0, 0)], _sizes_by_ending()
    for end in range(1, len(lowered) + 1):
        choice = best[-1][0], 0
        for size in sizes.get(lowered[end - 2 : end], ()):
            if size <= end and lowered[end - size : end] in KNOWN:
                choice = max(choice, (best[end - size][0] + size * size, size))
        best.append(choice)
    pieces, known, end = [], 0, len(letters)
    while end:
        size = best[end][1]
        pieces.append(f" {letters[end - size : end]} " if size else letters[end - 1])
        known += size if size > 2 else 0
        end -= size or 1
    return " ".join("".join(reversed(pieces)).split()) if known >= max(10, len(letters) / 2) else letters
