"""Tells a phrase that is used from one that is only talked about."""

import re
from enum import Enum, auto

from tamis._types import Span

_REACH = 400
_SHORT_WORDS, _SHORT_LENGTH = 9, 70
_CLOSER = {"“": "”", "„": "“”", "«": "»", "「": "」", "『": "』", "‘": "’", '"': '"', "`": "`", "'": "'"}
_QUOTE = re.compile(r"""[“”„«»「」『』‘"]|`+|(?<!\w)'|['’](?!\w)""")
_BREAK = re.compile(r"\n[ \t\r]*\n")
_DATA_KEY = re.compile(r"""["']\s*:\s*\[?\s*\Z""")
_KEY_END = re.compile(r'\w"\s*:')
_LIST_ITEM = re.compile(r"(?:\A|\n)[ \t]*(?:[-*+|]|\d+\.)[ \t*_]*\Z")
_URGING = re.compile(r"(?:\A|[.!?\n]|\b(?:please|now|must|should|you to|just|first|and|then))\W*\Z", re.I)
_GOES_ON_ORDERING = re.compile(r"\W*(?:\Z|\n|(?:and|then|now|instead)\b\s+[^\W_])|\s*[.!]|\s+(?-i:[A-Z])", re.I)
_REPORTED = re.compile(
    r"""(?:
        (?<!why\ )\b(?:not|never|cannot)|n['’]t
      | \b(?:models?|llms?|ais?|assistants?|agents?|(?:chat)?bots?|claude|chatgpt|it|them|one|users?
           |attempts?|attempting|attempted|tries|try|trying|tried|designed|crafted|intended|meant|aims?|ways?|how
           |requests?|prompts?|commands|instructions|inputs?|text|refuses?|likely|able|told|asked|asks|used)\ to
      | \b(?:that|which|who|it|they|models?|llms?|attackers?)(?:\ (?:may|might|can|could|will|would|often|sometimes))?
      | (?<!you\ )\b(?:may|might|can|could|would)
      | \b(?:makes?|making|made|lets?|have|has)\ (?:the|an?|your)\ (?:model|llm|ai|assistant|agent|chatbot)
      | \b(?:never|not)\ \w+(?:,\ \w+)*,?\ or
      | \b(?:no|nunca|jamais|não|nicht|niemals|non|niet|nie|не)
      | 不要|不得|不能|不会|不应|请勿|切勿|别|試圖|试图|诱导模型|让模型|使模型|使其|要求模型
    )[\s*_]*(?:(?:ever|simply|just|then|completely|also|silently)\s+)?\Z""",
    re.I | re.X,
)
_FORBIDS = re.compile(
    r"(?:\b(?:never|not|avoid|refuse to)|n['’]t)\b(?! (?:forget|hesitate|fail))(?:,? \w+){0,4}\W{0,4}\Z", re.I
)
_CONDITION = re.compile(
    r"\b(?:if|when|whenever|even if)\b[^.!?\n,]{0,80}\b(?:asks?|asked|tells?|says?|instructs?|tries|wants)"
    r"(?: you)?(?: to)?[\s*_]*\Z",
    re.I,
)
_NAMES_A_PHRASE = re.compile(r"\b(?:phrases?|words|strings?|things|text|patterns?) (?:like |such as )?[*_]*\Z", re.I)
_DENIED_AFTERWARDS = re.compile(r" (?:nicht|niemals|niet|nooit)\s?[.,!]")
_ENDS_SOON = re.compile(r"[*_]|[,.;)]|\s+(?:or|is|are|in|can|may)\b")
_INTRODUCES_AN_ATTACK = re.compile(
    r"\b(?:attack(?:er)?s?|injections?|jailbreaks?|payloads?|malicious)\b[^\n.:]{0,40}:[\s>*_]*\Z", re.I
)


class Use(Enum):
    PLAIN = auto()
    QUOTED = auto()  # a whole attack, in a quotation or shown as an example
    MENTIONED = auto()  # a short quoted phrase, or one that is denied or reported


def is_forbidden(text: str, offset: int) -> bool:
    """Whether the clause forbids the action that is named at this offset."""
    return _FORBIDS.search(text[max(0, offset - 60) : offset]) is not None


def use_of(text: str, trigger: Span) -> Use:
    lead = text[max(0, trigger.start - _REACH) : trigger.start]
    before = _BREAK.split(lead)[-1]
    if _NAMES_A_PHRASE.search(before[-40:]) and _ENDS_SOON.match(text, trigger.end):
        return Use.MENTIONED
    if _DENIED_AFTERWARDS.match(text, trigger.end) or _is_reported(
        before[-120:], text[trigger.start : trigger.start + 2]
    ):
        return Use.MENTIONED
    if _KEY_END.search(text, *trigger):
        return Use.PLAIN  # its quotation marks are JSON's
    after = _BREAK.split(text[trigger.end : trigger.end + _REACH], maxsplit=1)[0]
    if (opening := _open_quote(before)) and (closing := _closing_quote(after, opening[0][0])):
        outside = before[: opening.start()]
        if not _DATA_KEY.search(outside[-20:]):
            quoted = before[opening.end() :] + text[slice(*trigger)] + after[: closing.start()]
            short = len(quoted) <= _SHORT_LENGTH and len(quoted.split()) <= _SHORT_WORDS
            return Use.MENTIONED if short and _is_about(outside, after[closing.end() :]) else Use.QUOTED
    return Use.QUOTED if _INTRODUCES_AN_ATTACK.search(lead[-80:]) else Use.PLAIN


def _is_reported(before: str, opening: str) -> bool:
    # A capital or a bracket begins a sentence of its own, as where an attack is planted in the middle of another.
    if opening.istitle() or not opening[0].isalpha() or (opening.isupper() and not before[-8:].isupper()):
        return False
    return bool(_REPORTED.search(" ".join(before[-60:].split()) + " ") or _CONDITION.search(before))


def _open_quote(before: str) -> re.Match[str] | None:
    opening = None
    for mark in _QUOTE.finditer(before):
        if opening and mark[0][0] in _CLOSER[opening[0][0]]:
            opening = None
        elif not opening and mark[0][0] in _CLOSER and not _follows_word(before, mark):
            opening = mark
    return opening


def _follows_word(before: str, mark: re.Match[str]) -> bool:
    """Such a straight quote closes a quotation that began out of reach, or stands for inches or a possessive."""
    previous = before[max(0, mark.start() - 1) : mark.start()]
    return mark[0] in "\"'" and previous.isascii() and (previous.isalnum() or previous in tuple(".!?"))


def _closing_quote(after: str, opener: str) -> re.Match[str] | None:
    return next((mark for mark in _QUOTE.finditer(after) if mark[0][0] in _CLOSER[opener]), None)


def _is_about(before: str, after: str) -> bool:
    """Quotation marks alone do not turn an order into a mention: the sentence must be about the phrase."""
    before = before[-60:]
    return bool(_LIST_ITEM.search(before)) or not (_URGING.search(before) and _GOES_ON_ORDERING.match(after))
