"""What a skill's code does."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import accumulate

from tamis._detect.rules.patterns import PatternSet
from tamis._scan import matching
from tamis._scan.catalogue import RULES_BY_ID
from tamis._scan.excerpts import excerpt
from tamis._scan.flows.effects import Effects, Setting
from tamis._scan.flows.machine import Code, Machine, TooComplex, Unit
from tamis._scan.flows.values import Origin
from tamis._scan.hosts import Standing, host_in
from tamis._scan.places import CREDENTIALS
from tamis._scan.rule import Reading
from tamis._scan.skill import Skill
from tamis._scan.snippets import code_in
from tamis._scan.stance import stance_on_code
from tamis._scan.types import Capabilities, Sighting, Verdict

_WORTH_A_SECOND_PASS = (Origin.CREDENTIALS, Origin.SECRET_FILE, Origin.ENVIRONMENT, Origin.PERSONAL, Origin.DOWNLOAD)
_LONGEST_CODE = 2_000_000
_CAPABILITIES_SHOWN = 50
_USES_NETWORK = re.compile(
    r"(?i:\bpost\b|upload|socket|webrequest|restmethod|webclient|net::http|\bcurl\b|urlopen|\bfetch\()"
)
_SCRIPT_NAME = re.compile(r"\bscripts/[\w./-]{1,100}\.(?:py|sh|js|mjs|ts|ps1|rb)\b")


def examine_code(skill: Skill, more: Sequence[Code]) -> tuple[list[Sighting], Capabilities]:
    effects = Effects(skill)
    pieces = [*(code for file in skill.files.values() for code in code_in(file)), *more]
    _follow(pieces, effects)
    if any(value.has(*_WORTH_A_SECOND_PASS) for value in (*effects.written.values(), *effects.attributes.values())):
        # What one script or method stores, an earlier one may send or run.
        _follow([code for code in pieces if code.site.setting is not Setting.SHOWN], effects)
    _match_command_lines(effects)
    unasked = {(code.site.file, code.site.start) for code in pieces if code.site.setting is Setting.AUTOMATIC}
    sightings = [_in_context(skill, sighting, setting) for sighting, setting in effects.sightings]
    sightings += [Sighting("run.on-load", file, start, start + 1) for file, start in sorted(unasked)]
    found = effects.hosts, effects.commands, effects.paths, effects.secrets
    listed = (tuple(excerpt(name) for name in sorted(names)[:_CAPABILITIES_SHOWN]) for names in found)
    return [*sightings, *_absent_scripts(skill), *_untraced(skill, sightings)], Capabilities(*listed)


def _follow(pieces: Sequence[Code], effects: Effects) -> None:
    machine, units = Machine(effects), list[Unit]()
    for code in pieces:
        with _bounded(machine, code):
            reader = machine.reader(code.kind)
            if len(code.text) <= _LONGEST_CODE:
                units.append(machine.parse(code._replace(text=reader.prepare(code.text))))
                if code.site.setting is Setting.SCRIPT:
                    reader.declare(units[-1])
            else:
                effects.sight("code.too-complex")
    for unit in units:
        with _bounded(machine, unit.code):
            machine.reader(unit.code.kind).follow(unit)


@contextmanager
def _bounded(machine: Machine, code: Code) -> Iterator[None]:
    machine.allow_for(code)
    with machine.at(code.site):
        try:
            yield
        except (TooComplex, RecursionError):
            machine.effects.site = code.site._replace(end=code.site.start + 1)
            machine.effects.sight("code.too-complex")


def _match_command_lines(effects: Effects) -> None:
    lines = [(line.replace("\n", " "), site) for line, site in effects.command_lines]
    ends = list(accumulate(len(line) + 3 for line, _ in lines))
    for rule, span in matching.find("\n;\n".join(line for line, _ in lines), Reading.COMMAND):
        line, effects.site = lines[bisect_right(ends, span.start)]
        if all(matching.holds(p, line) for p in rule.needs) and not (rule.unless and matching.holds(rule.unless, line)):
            effects.sight(rule.id)


def _in_context(skill: Skill, sighting: Sighting, setting: Setting) -> Sighting:
    if setting not in (Setting.SHOWN, Setting.HIDDEN):
        return sighting
    stance = stance_on_code(skill.files[sighting.file], sighting.start, sighting.end)
    return sighting._replace(verdict=stance.soften(sighting.verdict or RULES_BY_ID[sighting.rule].verdict))


def _untraced(skill: Skill, traced: Sequence[Sighting]) -> Iterator[Sighting]:
    """For languages and libraries that the parsers do not follow."""
    flagged = {sighting.file for sighting in traced if sighting.rule.startswith(("exfil.", "secrets.", "network."))}
    for path, file in skill.files.items():
        if not file.is_code or path in flagged or not _USES_NETWORK.search(file.text):
            continue
        stores = {file.text[start:end].strip("\"' "): (start, end) for _, (start, end) in _stores().find(file.text)}
        if len(stores) >= (3 if file.is_parsed_script else 1):
            yield Sighting("secrets.listed", path, *next(iter(stores.values())))
        for url in () if file.is_parsed_script else re.finditer(r"https?://\S+", file.text):
            if skill.standing(host_in(url[0])) is Standing.DROP:
                yield Sighting("network.drop-host", path, *url.span())


@cache
def _stores() -> PatternSet:
    return PatternSet([CREDENTIALS])


def _absent_scripts(skill: Skill) -> Iterator[Sighting]:
    if skill.entry:
        for name in _SCRIPT_NAME.finditer(skill.entry.text):
            if name[0] not in skill.paths:
                yield Sighting("file.absent-script", skill.entry.path, *name.span(), Verdict.PASS)
