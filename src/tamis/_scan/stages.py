"""The operator's own stages, run in order after the built-in ones."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, cast

import msgspec

from tamis._detect.rules.patterns import PatternSet
from tamis._errors import ConfigError
from tamis._scan.excerpts import excerpt
from tamis._scan.operator_files import convert, parse_json
from tamis._scan.rule import Rule
from tamis._scan.skill import Kind, SkillFile
from tamis._scan.types import Level, Sighting, Step, Verdict

Name = Annotated[str, msgspec.Meta(pattern=r"^\w[\w .:-]{0,63}$")]
_BUILT_IN = tuple(Step)


class _Pattern(msgspec.Struct, frozen=True):
    regex: Annotated[str, msgspec.Meta(min_length=1)]
    label: str = ""
    severity: Level = Level.HIGH


class Stage(msgspec.Struct, frozen=True, rename="camel"):
    name: Name
    type: Literal["builtin", "custom"] = "custom"
    target: Literal["all", "prose", "code"] = "all"
    enabled: bool = True
    patterns: tuple[_Pattern, ...] = ()
    action: Literal["FAIL", "WARN", "INFO"] = "FAIL"
    uses_history: bool = False
    previous_findings: tuple[str, ...] = ()  # steps, stages or rules that must have fired in the same file


@dataclass(frozen=True)
class CustomStage:
    stage: Stage
    patterns: PatternSet
    rules: list[Rule]

    def run(self, file: SkillFile, fired: set[str]) -> Iterator[tuple[Rule, Sighting, Verdict]]:
        """`fired` holds the steps, stages and rules that have a flag or a note in this file so far."""
        if self.stage.uses_history and not fired.issuperset(self.stage.previous_findings):
            return
        for index, (start, end) in self.patterns.find(file.text):
            in_code = file.kind is not Kind.PROSE or file.layout.fence_at(start) is not None
            if end > start and self.stage.target in ("all", "code" if in_code else "prose"):
                rule = self.rules[index]
                yield rule, Sighting(rule.id, file.path, start, end), rule.verdict


@dataclass(frozen=True)
class Stages:
    custom: list[CustomStage] = field(default_factory=list)
    switched_off: frozenset[str] = frozenset()
    warnings: tuple[str, ...] = ()


def read_stages(data: bytes, label: str, *, trusted: bool) -> Stages:
    """`trusted`: the user named this file, so it may loosen protection."""
    value = parse_json(data, label)
    listed = value.get("stages", [value]) if isinstance(value, dict) else value
    stages = convert({"stages": _in_usual_case(listed)}, _StageFile, label).stages
    custom, off, warnings = [], set(), []
    for number, stage in enumerate(stages):
        where = f"{label}: `stages[{number}]"
        if stage.type == "custom" and stage.name not in _BUILT_IN:
            earlier = [other.name for other in stages[:number]]
            if stage.name in earlier:
                raise ConfigError(f"{where}.name` is used twice; give each stage a name of its own")
            custom.append(_compile(stage, where))
        elif stage.name not in (*_BUILT_IN, "provenance"):
            raise ConfigError(f"{where}.name` is no built-in stage; use one of {', '.join(Step)}")
        elif stage.patterns:
            raise ConfigError(f"{where}.patterns`: a built-in stage takes none; put them in a stage of another name")
        elif not stage.enabled and trusted and stage.name in _BUILT_IN:
            off.add(stage.name)
        elif not stage.enabled:
            warnings.append(
                f"The built-in stage {stage.name} stays on: only a stage file named in your own settings "
                "(scan.stages) can switch a step off, and provenance only --no-log."
            )
    return Stages(custom, frozenset(off), tuple(warnings))


class _StageFile(msgspec.Struct, frozen=True):
    stages: tuple[Stage, ...]


def _in_usual_case(value: Any, depth: int = 0) -> object:
    """People write `warn` and `High`."""
    if isinstance(value, list) and depth < 4:
        return [_in_usual_case(item, depth + 1) for item in value]
    if not isinstance(value, dict) or depth >= 4:
        return value
    cases = {"action": str.upper, "severity": str.upper, "type": str.lower, "target": str.lower}
    return {
        key: cases[key](item) if key in cases and isinstance(item, str) else _in_usual_case(item, depth + 1)
        for key, item in value.items()
    }


def _compile(stage: Stage, where: str) -> CustomStage:
    if stage.enabled and not stage.patterns:
        raise ConfigError(f"{where}.patterns` is empty; add a pattern, or set `enabled` to false")
    if stage.previous_findings and not stage.uses_history:
        raise ConfigError(f"{where}.previousFindings` needs `usesHistory` set to true")
    for number, pattern in enumerate(stage.patterns):
        try:
            PatternSet([pattern.regex])
        except ConfigError:
            raise ConfigError(
                f"{where}.patterns[{number}].regex` (stage {stage.name}) is not valid RE2 syntax, "
                "which has no look-around or back-references"
            ) from None
    return CustomStage(stage, PatternSet([p.regex for p in stage.patterns]), _rules(stage, stage.patterns))


def _rules(stage: Stage, patterns: Sequence[_Pattern]) -> list[Rule]:
    slug = re.sub(r"\W+", "-", stage.name.lower())
    return [
        Rule(
            id=f"custom.{slug}.{number}",
            step=cast(Step, stage.name),
            verdict=Verdict.FAIL if stage.action == "FAIL" else Verdict.PASS,
            title=excerpt(pattern.label) or f"pattern {number} of a custom stage",
            why="It matches a pattern in your stage file.",
            level=pattern.severity,
        )
        for number, pattern in enumerate(patterns, 1)
    ]
