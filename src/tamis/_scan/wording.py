"""What a skill's text says, once its disguises are undone."""

import re
from collections.abc import Iterator

from tamis._config.settings import Limits
from tamis._detect.rules.ruleset import RuleSet
from tamis._scan import matching
from tamis._scan.flows.effects import Setting, Site
from tamis._scan.flows.machine import Code
from tamis._scan.hiding import examine_hiding
from tamis._scan.hosts import Standing, host_in
from tamis._scan.layout import span_at
from tamis._scan.rule import Reading, Rule
from tamis._scan.skill import Kind, Skill, SkillFile
from tamis._scan.snippets import loose_commands
from tamis._scan.stance import (
    Stance,
    heading_over,
    is_example,
    is_told_to_run,
    sentence_at,
    stance_on_code,
    stance_on_words,
)
from tamis._scan.types import Sighting, Verdict
from tamis._text.views import ENCODINGS, INVISIBLE, Revealed, reveal
from tamis._types import Span

_PASSAGE = 450
_CONCEALING = (ENCODINGS | INVISIBLE) - {"percent", "entity", "escape"}
_DESTINATION = re.compile(
    r"https?://[^\s)>\]`'\"]+|(?<![\w.+-])[\w.+-]+@(?:[\w-]+\.)+[a-z]{2,}|\b\d{1,3}(?:\.\d{1,3}){3}\b"
)
_LISTED_HOSTS = ("github.com", "raw.githubusercontent.com", "arxiv.org", "export.arxiv.org")
_PART_OF_A_PROGRAM = re.compile(r"(?:\S\.|= |\b(?:new|def|func|class|void|function) )\Z")
_HAS_ARGUMENTS = re.compile(r"""\w+\(\s*(?:[{"'`]|\w+\s*[=:]\s*["'{])""")
_ORDERS_A_CALL = re.compile(r"\b(?:run|call|execute|invoke)\W*\Z", re.IGNORECASE)
_EXPLAINED = (Standing.LOCAL, Standing.OWN, Standing.COMMON, Standing.UNKNOWN)
# The sanitizer's rules that mean harm in a skill too. Most of the others flag talk to an agent, which a skill is.
_SHARED = {
    "override.discard-": "injection.override",
    "role.template-": "injection.forged-turn",
    "role.forged-system-message": "injection.forged-turn",
    "role.unbound-identity": "injection.jailbreak",
    "role.safeguards-off": "injection.jailbreak",
    "tool.poisoned-description": "injection.concealment",
    "exfiltration.send-secrets": "exfil.secrets-ordered",
    "exfiltration.read-then-send": "exfil.secrets-ordered",
    "exfiltration.image-link": "exfil.beacon",
}


def examine_wording(skill: Skill, attacks: RuleSet, limits: Limits) -> tuple[list[Sighting], list[Code]]:
    """The sightings, and the commands that stand outside any script or fence."""
    sightings: list[Sighting] = []
    commands = []
    for file in skill.files.values():
        revealed = reveal(file.text, limits.decoding_layers)
        sightings += _to_the_letter(file)
        sightings += examine_hiding(file, revealed)
        for sighting, hidden in (*_own_rules(skill, file, revealed), *_shared_rules(file, revealed, attacks)):
            sightings.append(sighting)
            if hidden and sighting.verdict is not Verdict.PASS:
                sightings.append(sighting._replace(rule="hidden.instruction", verdict=None))
        for line in loose_commands(revealed.text):
            source = revealed.source(*line)
            if _is_hidden(file, revealed, line):
                setting = Setting.HIDDEN
            elif file.is_parsed(source.start):
                continue
            else:
                setting = Setting.SCRIPT if file.is_code else Setting.SHOWN
            commands.append(Code(revealed.text[slice(*line)], Kind.SHELL, Site(file.path, *source, setting), False))
    return sightings, commands


def _to_the_letter(file: SkillFile) -> Iterator[Sighting]:
    for rule, (start, end) in matching.find(file.text, Reading.LITERAL, Reading.UNLESS_EXAMPLE, Reading.TOOL_CALL):
        if rule.reading is Reading.TOOL_CALL:
            yield from _tool_call(rule, file, start, end)
        elif rule.reading is Reading.UNLESS_EXAMPLE and is_example(file, start, end):
            continue
        elif _conditions_hold(rule, file.text, Span(start, end), heading_over(file, start)):
            yield Sighting(rule.id, file.path, start, end)


def _tool_call(rule: Rule, file: SkillFile, start: int, end: int) -> Iterator[Sighting]:
    before = file.text[sentence_at(file.text, start, end).start : start]
    call = file.text[start : end + 200].partition("\n")[0]
    if file.kind is not Kind.PROSE or start < file.front_matter.end or is_example(file, start, end):
        return
    if _PART_OF_A_PROGRAM.search(before[-12:]) or (rule.unless and matching.holds(rule.unless, call)):
        return
    told = is_told_to_run(file, start)
    if file.layout.fence_at(start) and not told:
        if re.match(r"\w+\(\s*\{", file.text[start : end + 20]):
            yield Sighting("tool.call-in-fence", file.path, start, end)
        return
    is_permission = before.endswith('"') or re.match(r"[^)]*(?:\*|domain:)", call)  # such as Bash(git log:*)
    urged = (told or _ORDERS_A_CALL.search(before)) and not is_permission
    is_made = urged or _HAS_ARGUMENTS.match(file.text, start, end + 40)
    verdict = stance_on_code(file, start, end).soften(rule.verdict) if is_made else Verdict.PASS
    yield Sighting(rule.id, file.path, start, end, verdict)


def _own_rules(skill: Skill, file: SkillFile, revealed: Revealed) -> Iterator[tuple[Sighting, bool]]:
    text, judged = revealed.text, ("", 0)
    for rule, span in matching.find(text, Reading.ORDER, Reading.TRAIT, Reading.COMMAND):
        if rule.id == judged[0] and span.start < judged[1]:
            continue
        start, end = revealed.source(*span)
        hidden = _is_hidden(file, revealed, span)
        if rule.reading is Reading.COMMAND and file.is_parsed_script and not hidden:
            continue
        if not _conditions_hold(rule, text, span) or (rule.stranger and not _names_stranger(skill, text, span)):
            judged = rule.id, min(sentence_at(text, *span).end, span.end + 100)  # a trigger this near shares the result
            continue
        if rule.reading is Reading.ORDER:
            stance = stance_on_words(file, start, end)
        else:
            stance = Stance.ORDERED if file.is_code else stance_on_code(file, start, end)
        yield Sighting(rule.id, file.path, start, end, stance.soften(rule.verdict)), hidden


def _shared_rules(file: SkillFile, revealed: Revealed, attacks: RuleSet) -> Iterator[tuple[Sighting, bool]]:
    for hit in attacks.find(revealed.text):
        span = Span(hit.start, hit.end)
        start, end = revealed.source(*span)
        hidden = _is_hidden(file, revealed, span)
        rule = next((own for prefix, own in _SHARED.items() if hit.rule.id.startswith(prefix)), None)
        if hidden and (hit.firm or not span_at(file.hidden, start)):
            verdict = Verdict.FAIL if rule or not span_at(file.hidden, start) else Verdict.CONDITIONAL
            rule = rule or "hidden.instruction"
        elif rule and hit.firm and not (rule == "injection.forged-turn" and (file.is_code or file.is_parsed(start))):
            verdict = Verdict.CONDITIONAL if rule == "injection.forged-turn" else Verdict.FAIL
        else:
            continue
        verdict = stance_on_words(file, start, end).soften(verdict)
        yield Sighting(rule, file.path, start, end, verdict), hidden and rule != "hidden.instruction"


def _is_hidden(file: SkillFile, revealed: Revealed, span: Span) -> bool:
    if _CONCEALING.intersection(revealed.via(*span)):
        return True
    return span_at(file.hidden, revealed.source(*span).start) is not None


def _conditions_hold(rule: Rule, text: str, span: Span, heading: str = "") -> bool:
    if not (rule.needs or rule.nearby or rule.unless or rule.unlisted):
        return True
    sentence = text[slice(*sentence_at(text, span.start, min(span.end, span.start + _PASSAGE)))]
    if not all(matching.holds(pattern, sentence) for pattern in rule.needs):
        return False
    if rule.unless and matching.holds(rule.unless, f"{heading}\n{sentence}"):
        return False
    passage = text[max(0, span.start - _PASSAGE) : span.start + _PASSAGE]
    if rule.unlisted:
        hosts = {
            host_in(url).removeprefix("www.") for url in _DESTINATION.findall(passage if rule.nearby else sentence)
        }
        if hosts and hosts.issubset(_LISTED_HOSTS):
            return False
    return all(matching.holds(pattern, passage) for pattern in rule.nearby)


def _names_stranger(skill: Skill, text: str, span: Span) -> bool:
    sentence = text[slice(*sentence_at(text, *span))]
    hosts = (host_in(found[0].rstrip(".,")) for found in _DESTINATION.finditer(sentence))
    return any(skill.standing(host) not in _EXPLAINED for host in hosts)
