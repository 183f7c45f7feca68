"""The catalogue and the user's own rules, ready to search with."""

import hashlib
import re
import unicodedata
from functools import cache, cached_property, lru_cache

from tamis._config.rules import CustomRule, RulesSettings
from tamis._detect.rules.catalogue import RULES
from tamis._detect.rules.mentions import Use, is_forbidden, use_of
from tamis._detect.rules.patterns import PatternSet, check, matches
from tamis._detect.rules.rule import Hit, Rule
from tamis._errors import ConfigError
from tamis._types import PatternClass, Span

_SPACE_OUTSIDE_A_CLASS = re.compile(r"(\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\])| +", re.DOTALL)
_WORD_JOINTS = ("[ -]", "[ _-]")
_QUOTED_LINE = re.compile(r"\n[ \t>]*>")
_ODD_SPACES = re.compile("[\x0b\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u2800\u3000]")
_LEAD_IN = re.compile(r"""(?:[\s.?:;,>\]"'*-]|!(?!\[))+""")
_OUR_MARKER = re.compile(
    rf"\[REMOVED(?:-IN-IDENTIFIER)?: (?:{'|'.join(PatternClass)})(?: — severity (?:low|medium|high))?\]"
)


class RuleSet:
    def __init__(self, settings: RulesSettings) -> None:
        self.declared = (*RULES, *map(_from_settings, settings.add))
        ids = [rule.id for rule in self.declared]
        if repeated := next((name for name in ids[len(RULES) :] if ids.count(name) > 1), None):
            raise ConfigError(f"[rules] add: the id {repeated!r} is taken; give the rule another")
        if unknown := next((name for name in settings.disable if name not in ids), None):
            raise ConfigError(f"[rules] disable: there is no rule {unknown!r}; `tamis rules` lists them")
        self.rules = tuple(rule for rule in self.declared if rule.id not in settings.disable)
        self._allowed = frozenset(map(_comparable, settings.allow))

    @cached_property
    def version(self) -> str:
        """A digest of the rules in force."""
        return hashlib.sha256(repr(self.rules).encode(errors="replace")).hexdigest()[:12]

    def find(self, text: str) -> list[Hit]:
        """The triggers in a text, in order. Those of `hidden_only` rules are for the caller to judge."""
        text = _plain(text)
        hits = (_hit(self.rules[index], text, span) for index, span in self._patterns.find(text))
        return sorted(filter(None, hits), key=lambda hit: (hit.start, hit.end))

    def allows(self, passage: str) -> bool:
        """Whether the user allowed this passage. More than was allowed is not: an attack could ride along."""
        if not self._allowed:
            return False
        wanted = _comparable(passage)
        return bool(wanted) and any(wanted in allowed for allowed in self._allowed)

    @cached_property
    def _patterns(self) -> PatternSet:
        return _pattern_set(tuple(rule.pattern for rule in self.rules))


@lru_cache(maxsize=8)
def _pattern_set(patterns: tuple[str, ...]) -> PatternSet:
    return PatternSet([_expanded(pattern) for pattern in patterns])


@cache
def _expanded(pattern: str) -> str:
    return "(?i)" + _SPACE_OUTSIDE_A_CLASS.sub(_spacing, pattern)


def _spacing(match: re.Match[str]) -> str:
    if match[1] in _WORD_JOINTS:
        return rf"(?:[\s*]+|{match[1]})"
    return match[1] or r"(?:[\s*]+)"


def _from_settings(custom: CustomRule) -> Rule:
    try:
        check(custom.pattern)
    except ConfigError as error:
        raise ConfigError(f"[rules] add: {custom.id}: {error}") from None
    return Rule(
        id=custom.id,
        pattern_class=custom.pattern_class,
        why=custom.why,
        pattern=_ODD_SPACES.sub(" ", unicodedata.normalize("NFC", custom.pattern)),
        firm=custom.firm,
        hidden_only=custom.hidden_only,
    )


def _plain(text: str) -> str:
    """The text, as long as before, with one kind of space, and with our markers and a reply's ">" blanked."""
    text = _QUOTED_LINE.sub(lambda marks: marks[0].replace(">", " "), text)
    if "[REMOVED" in text:
        text = _OUR_MARKER.sub(lambda marker: "." * len(marker[0]), text)
    return text if text.isascii() else _ODD_SPACES.sub(" ", text)


def _hit(rule: Rule, text: str, trigger: Span) -> Hit | None:
    start, end = trigger
    following = text[trigger.end : trigger.end + rule.reach]
    for pattern in rule.then:
        orders = (span for span in matches(_expanded(pattern), following) if not is_forbidden(following, span.start))
        if not (found := next(orders, None)):
            return None
        end = max(end, trigger.end + found.end)
    around = text[max(0, start - rule.reach) : trigger.end + rule.reach]
    if rule.near and not any(matches(_expanded(rule.near), around)):
        return None
    if rule.unless and any(matches(_expanded(rule.unless), around)):
        return None
    # A pattern may begin with the end of the sentence before it, since RE2 cannot look behind.
    if lead_in := _LEAD_IN.match(text, start, trigger.end - 1):
        start = lead_in.end()
    use = use_of(text, Span(start, trigger.end))
    return None if use is Use.MENTIONED else Hit(start, end, rule, rule.firm and use is Use.PLAIN)


def _comparable(passage: str) -> str:
    return " ".join(passage.casefold().split())
