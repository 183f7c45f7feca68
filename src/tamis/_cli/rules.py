"""tamis rules"""

import json
from difflib import get_close_matches
from typing import Annotated

import typer

from tamis._cli.common import ConfigOption, WorkspaceOption, new_app, warn
from tamis._config.load import load_config
from tamis._config.rules import RulesSettings
from tamis._detect.rules.reference import JUDGED, Entry, entry_for, shown
from tamis._detect.rules.ruleset import RuleSet
from tamis._errors import InputError
from tamis._report.sanitize_json import SCHEMA_VERSION
from tamis._scan.catalogue import RULES_BY_ID
from tamis._scan.rule import Example
from tamis._scan.rule import Rule as ScanRule

app = new_app()


@app.command()
def rules(
    rule_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="A rule's id, or its first part to list a family.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    workspace: WorkspaceOption = None,
    config: ConfigOption = None,
) -> None:
    """List the rules of `sanitize` and `scan`, or explain one.

    \b
    Examples:
      tamis rules
      tamis rules override.discard-instructions
      tamis rules 'llm.*'
    """
    loaded = load_config(workspace, config)
    warn(loaded.warnings)
    entries = _entries(loaded.settings.rules)
    chosen = entries if rule_id is None else _chosen(entries, rule_id.strip().lower())
    if as_json:
        listed = [entry._asdict() for entry in chosen]
        print(json.dumps({"schema_version": SCHEMA_VERSION, "rules": listed}, ensure_ascii=False, indent=2))
    elif len({entry.id for entry in chosen}) == 1:
        print("\n\n".join(map(_explained, chosen)))
    else:
        print(_table(chosen))


def _entries(settings: RulesSettings) -> list[Entry]:
    judged = {entry.id for entry in JUDGED}
    return [
        *(entry_for(rule, enabled=rule.id not in settings.disable) for rule in RuleSet(settings).declared),
        *(_scan_entry(rule) for rule in RULES_BY_ID.values() if rule.id not in judged),
        *JUDGED,
    ]


def _scan_entry(rule: ScanRule) -> Entry:
    examples = tuple(map(_scan_example, rule.catches)), tuple(map(_scan_example, rule.spares))
    return Entry(rule.id, "scan", rule.step, f"{rule.verdict}, {rule.severity}", rule.why, *examples)


def _scan_example(example: Example) -> str:
    if isinstance(example, str):
        return shown(example)
    return shown("; ".join(f"{name}: {text if isinstance(text, str) else '(bytes)'}" for name, text in example.items()))


def _chosen(entries: list[Entry], wanted: str) -> list[Entry]:
    family = wanted.rstrip(".*") + "."
    if chosen := [entry for entry in entries if entry.id == wanted or entry.id.startswith(family)]:
        return chosen
    near = get_close_matches(wanted, [entry.id for entry in entries], n=1)
    raise InputError("no such rule; " + (f"did you mean {near[0]}?" if near else "`tamis rules` lists them"))


def _effect(entry: Entry) -> str:
    return entry.effect if entry.enabled else "switched off in your settings"


def _table(entries: list[Entry]) -> str:
    rows = [("RULE", "COMMAND", "CLASS OR STEP", "FINDING"), *((e.id, e.job, e.kind, _effect(e)) for e in entries)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _explained(entry: Entry) -> str:
    lines = [f"{entry.id} (tamis {entry.job})", "", entry.why, ""]
    lines += f"{'Class' if entry.job == 'sanitize' else 'Step'}: {entry.kind}", f"Finding: {_effect(entry)}"
    for title, examples in ("Catches", entry.catches), ("Spares", entry.spares):
        if examples:
            lines += "", f"{title}:", *(f"  {example}" for example in examples)
    return "\n".join(lines)
