"""From sightings to flags, steps and a verdict."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tamis._scan.excerpts import EXCERPT_LENGTH, escape, excerpt, nameless
from tamis._scan.rule import Rule
from tamis._scan.skill import SkillFile
from tamis._scan.types import Capabilities, Policy, RedFlag, Sighting, StepStatus, Verdict

# A file is shown this many flags of one rule. Those past it are counted in the last one's fingerprint.
_FLAGS_SHOWN = 20
_FINGERPRINT_MARGIN = 2000


@dataclass
class Judgement:
    """All that is known of a skill before trust, approvals and records."""

    red_flags: list[RedFlag] = field(default_factory=list)
    notes: list[RedFlag] = field(default_factory=list)
    steps: dict[str, bool] = field(default_factory=dict)  # whether each ran
    capabilities: Capabilities = field(default_factory=Capabilities)
    texts: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> Verdict:
        return max((flag.verdict for flag in self.red_flags), key=lambda verdict: verdict.rank, default=Verdict.PASS)

    def step_statuses(self) -> dict[str, StepStatus]:
        statuses = {step: StepStatus.PASS if ran else StepStatus.SKIPPED for step, ran in self.steps.items()}
        for flag in self.red_flags:
            if statuses[flag.step] is not StepStatus.FAIL:
                statuses[flag.step] = StepStatus.FAIL if flag.verdict is Verdict.FAIL else StepStatus.WARN
        return statuses

    def make_strict(self) -> None:
        held = Verdict.CONDITIONAL
        self.red_flags = [replace(f, verdict=Verdict.FAIL) if f.verdict is held else f for f in self.red_flags]

    def excuse(self, fingerprints: Collection[str]) -> None:
        """Reviewed false alarms become notes."""
        reviewed = [flag for flag in self.red_flags if flag.fingerprint in fingerprints]
        self.red_flags = [flag for flag in self.red_flags if flag.fingerprint not in fingerprints]
        self.notes += [
            replace(f, verdict=Verdict.PASS, why="A reviewed false alarm, in your baseline.") for f in reviewed
        ]

    def withhold_text(self) -> None:
        names = sorted({*self.texts, *(flag.file for flag in (*self.red_flags, *self.notes))})
        stand_ins = {name: nameless(name, number) for number, name in enumerate(names, 1)}
        self.red_flags = [replace(flag, file=stand_ins[flag.file], excerpt="") for flag in self.red_flags]
        self.notes = [replace(note, file=stand_ins[note.file], excerpt="") for note in self.notes]
        self.capabilities, self.texts = Capabilities(), {}


def combine(parts: Mapping[str, Judgement]) -> Judgement:
    """One judgement for a folder of many skills."""
    whole = Judgement()
    for folder, part in parts.items():
        prefix = f"{escape(folder)}/" if folder else ""
        whole.red_flags += [replace(flag, file=flag.file and prefix + flag.file) for flag in part.red_flags]
        whole.notes += [replace(note, file=note.file and prefix + note.file) for note in part.notes]
        whole.steps = whole.steps | {step: ran or whole.steps.get(step, False) for step, ran in part.steps.items()}
        whole.texts.update((prefix + name, text) for name, text in part.texts.items())
        whole.warnings += part.warnings
    listed = [part.capabilities.to_dict() for part in parts.values()]
    whole.capabilities = Capabilities(**{k: tuple(sorted({v for one in listed for v in one[k]})) for k in listed[0]})
    return whole


def weigh(rule: Rule, sighting: Sighting, policy: Policy) -> Verdict:
    if policy is Policy.CHECKLIST and not rule.unread and (rule.flags or rule.verdict is not Verdict.PASS):
        return Verdict.FAIL
    return sighting.verdict or rule.verdict


def raise_flags(
    weighed: Iterable[tuple[Rule, Sighting, Verdict]], files: Mapping[str, SkillFile], digests: Mapping[str, str]
) -> list[RedFlag]:
    """The worst flag of each rule on each line, worst first. A note stands once for each rule and file."""
    flags: dict[tuple[str, str, int], RedFlag] = {}
    counts: Counter[tuple[str, str]] = Counter()
    for rule, sighting, verdict in sorted(weighed, key=lambda item: (-item[2].rank, item[1].file, item[1].start)):
        file = files.get(sighting.file) if sighting.end else None
        line = file.line_of(sighting.start) if file else 1
        key, shown = (rule.id, sighting.file, line), counts[rule.id, sighting.file]
        if key in flags:
            if verdict is not Verdict.PASS and sighting.detail:  # a baseline must not excuse what it never saw
                flags[key] = replace(flags[key], fingerprint=_digest([flags[key].fingerprint, sighting.detail]))
            continue
        if shown >= (1 if verdict is Verdict.PASS else _FLAGS_SHOWN):
            continue
        counts[rule.id, sighting.file] += 1
        whole_file = file is None or shown + 1 == _FLAGS_SHOWN
        passage, content = _passage(file, sighting) if file else (sighting.detail, "")
        flags[key] = RedFlag(
            step=str(rule.step),
            pattern=rule.title,
            severity=rule.severity,
            file=escape(sighting.file),
            line=line,
            excerpt=excerpt(passage),
            rule=rule.id,
            verdict=verdict,
            why=rule.why,
            flags=rule.flags,
            fingerprint=_digest(
                [rule.id, sighting.detail, digests.get(sighting.file, sighting.file) if whole_file else content]
            ),
            start=sighting.start,
            end=sighting.end,
        )
    return list(flags.values())


def _passage(file: SkillFile, sighting: Sighting) -> tuple[str, str]:
    """What to show, and the whole lines that a baseline knows the flag by."""
    first, last = file.lines_around(sighting.start, sighting.end)
    start = first if sighting.end - first <= EXCERPT_LENGTH else sighting.start
    lines = file.text[max(first, sighting.start - _FINGERPRINT_MARGIN) : min(last, sighting.end + _FINGERPRINT_MARGIN)]
    return file.text[start : min(last, start + 1000)].removeprefix("\ufeff"), " ".join(lines.split())


def _digest(parts: Sequence[str]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
