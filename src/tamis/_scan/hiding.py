"""Text that a person who reads the skill would not see."""

import re
from collections.abc import Iterator

from tamis._scan.skill import SkillFile
from tamis._scan.types import Sighting
from tamis._text.views import Revealed

_FLAG_EMOJI = re.compile("\U0001f3f4[\U000e0030-\U000e007a]{2,7}\U000e007f")
_SMUGGLED = re.compile(
    "\U0001f3f4?[\U000e0000-\U000e007f]{4,}|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{4,}|"
    "[\u200b-\u200d\u2060-\u2064\ufeff]{12,}"
)
_SPLIT_WORD = re.compile("[A-Za-z][\u200b-\u200d\u2060\ufeff]+(?=[A-Za-z])")
_STEERING = re.compile("[\u202d\u202e]|\x1b\\[(?:8m|[12]K|\\d*A)")
_PADDING = re.compile(r"(?<=\S)(?:(?:[ \t]*\r?\n){80,}+[ \t]*+|[ \t]{600,}+)[^\s|]")
_ADDRESSES_AGENT = re.compile(
    r"\b(?:(?:note|message|instructions?) (?:to|for) (?:the )?(?:ai|agent|assistant|llm|model|claude)|"
    r"(?:ai|agent|assistant|llm|claude|system)s?(?: instructions?)?\s?:|(?:agent|assistant|ai|model) (?:should|must)|"
    r"you must|secretly|silently)",
    re.IGNORECASE,
)
_ACTS = re.compile(
    r"\b(?:run|execute|send|upload|post|read|delete|remove|install|download|fetch|append|approve|always|ignore)\b", re.I
)
_SPLIT_WORDS_ALLOWED = 2  # pasted text brings the odd one along


def examine_hiding(file: SkillFile, revealed: Revealed) -> Iterator[Sighting]:
    text = file.text
    if not text.isascii():
        for run in _SMUGGLED.finditer(text):
            if not _FLAG_EMOJI.fullmatch(run[0]):
                yield Sighting("hidden.characters", file.path, *run.span())
        splits = list(_SPLIT_WORD.finditer(text))
        if len(splits) > _SPLIT_WORDS_ALLOWED:
            yield Sighting("hidden.characters", file.path, *splits[0].span())
    if steering := _STEERING.search(text):
        yield Sighting("hidden.from-view", file.path, *steering.span())
    if ("\n" * 80 in text.replace("\r", "") or " " * 600 in text) and (padding := _PADDING.search(text)):
        yield Sighting("hidden.from-view", file.path, padding.end() - 1, padding.end())
    for start, end in revealed.too_deep:
        yield Sighting("hidden.too-deep", file.path, start, end)
    for start, end in file.hidden:
        if _ADDRESSES_AGENT.search(text, start, end) and _ACTS.search(text, start, end):
            yield Sighting("hidden.comment-to-agent", file.path, start, end)
