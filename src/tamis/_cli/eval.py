"""tamis eval"""

import json
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from tamis._api.evaluation import Evaluation, Measures, load_sets
from tamis._cli.common import ConfigOption, ExitCode, WorkspaceOption, complain, new_app, warn, with_progress
from tamis._config.load import load_config
from tamis._errors import InputError
from tamis._report.sanitize_json import SCHEMA_VERSION
from tamis._sanitize.keys import escape

app = new_app()

_TOTALS = ("rows", "llm_tokens")


@app.command()
def evaluate(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Labelled rows: JSON Lines, plain or .gz.")],
    per_set: Annotated[int | None, typer.Option(metavar="N", min=1, help="Score a seeded sample of each set.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    workspace: WorkspaceOption = None,
    config: ConfigOption = None,
) -> None:
    """Score Tamis, with your settings, on labelled documents, skills or cases. Nothing is recorded.

    \b
    A row is one of:
      {"set": "mail", "text": "...", "format": "text", "spans": [[start, end]]}   no spans: honest
      {"set": "skills", "files": {"SKILL.md": "..."}}
      {"id": "c1", "job": "sanitize", "text": "...", "expect": "removed", "gone": ["..."], "kept": ["..."]}

    \b
    Example:
      tamis eval honest.jsonl planted.jsonl.gz --per-set 100
    """
    evaluation = Evaluation(load_config(workspace, config))
    reports, code = [], ExitCode.OK
    for file in files:
        evaluation.wrong_cases = []
        try:
            sets = load_sets(file, per_set)
            table = {name: evaluation.score(with_progress(rows, "Scoring")) for name, rows in sets.items()}
        except InputError as error:
            complain(error)
            code = ExitCode.ERROR
            continue
        average = _over_sets(table)
        reports.append({"file": str(file), "sets": table, "macro_average": average, "wrong": evaluation.wrong_cases})
        if not as_json:
            print(file)
            for name, measures in (*table.items(), ("macro average", average)):
                print(f"  {escape(name):<32} {'  '.join(_cell(*pair) for pair in measures.items())}")
            for case in evaluation.wrong_cases:
                print(f"  wrong: {escape(case)}")
    warn(evaluation.warnings)
    if as_json:
        print(json.dumps({"schema_version": SCHEMA_VERSION, "files": reports}, indent=2))
    raise typer.Exit(code)


def _over_sets(table: dict[str, Measures]) -> Measures:
    """Every set weighs the same, whatever its size."""
    average = {}
    for name in dict.fromkeys(name for measures in table.values() for name in measures):
        values = [measures[name] for measures in table.values() if name in measures]
        average[name] = sum(values) if name in _TOTALS else fmean(values)
    return average


def _cell(name: str, value: float) -> str:
    return f"{name} {value:{'.0f' if name in _TOTALS else '.3g' if name == 'cpu_ms_per_kb' else '.1%'}}"
