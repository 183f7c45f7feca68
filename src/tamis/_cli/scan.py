"""tamis scan"""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tamis._api.scanner import Request, ScanResult
from tamis._cli.common import ConfigOption, ExitCode, WorkspaceOption, complain, new_app, overall_exit_code, warn
from tamis._cli.scan_targets import build_scanner, enclosing_skills, scan_content, scan_target
from tamis._errors import InputError, TamisError
from tamis._report.scan_terminal import summary, terminal_report, where
from tamis._scan.result import SCHEMA_VERSION
from tamis._scan.types import NextAction, Policy, Verdict

app = new_app()


@app.command()
def scan(
    targets: Annotated[list[str] | None, typer.Argument(metavar="[PATH | ARCHIVE | GIT_URL | -]...")] = None,
    files: Annotated[
        list[Path] | None, typer.Option("--file", metavar="PATH", help="A file or folder to scan.")
    ] = None,
    content: Annotated[str | None, typer.Option(metavar="TEXT", help="The text of a SKILL.md.")] = None,
    source_url: Annotated[str | None, typer.Option(metavar="URL", help="Where the skill came from.")] = None,
    trusted_sources: Annotated[Path | None, typer.Option(metavar="FILE", help="The trust file to use.")] = None,
    policy: Annotated[
        Policy, typer.Option(help="`checklist` fails on any match, whatever its context.")
    ] = Policy.DEFAULT,
    strict: Annotated[bool, typer.Option("--strict", help="Make CONDITIONAL a FAIL.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    as_sarif: Annotated[bool, typer.Option("--sarif", help="Print SARIF 2.1.0.")] = False,
    as_html: Annotated[bool, typer.Option("--html", help="Write a page for a reviewer, and print its path.")] = False,
    no_log: Annotated[bool, typer.Option("--no-log", help="Write no provenance, brief, quarantine or note.")] = False,
    no_excerpts: Annotated[bool, typer.Option("--no-excerpts", help="Show no text from the skill.")] = False,
    install_to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Copy each skill that passes, or was approved, into DIR.")
    ] = None,
    changed: Annotated[
        bool, typer.Option("--changed", help="The paths are changed files: scan the skills that they belong to.")
    ] = False,
    workspace: WorkspaceOption = None,
    config: ConfigOption = None,
) -> None:
    """Judge a third-party skill, agent, hook or plugin before it is installed.

    Exit codes: 0 PASS or approved, 1 FAIL, 2 wrong usage or unreadable input, 3 CONDITIONAL.

    \b
    Examples:
      tamis scan downloads/pdf-tools
      tamis scan https://github.com/acme/skills --install-to .claude/skills
      tamis scan .claude/skills --sarif > tamis.sarif
    """
    if as_json + as_sarif + as_html > 1:
        raise TamisError("choose one of --json, --sarif and --html")
    if not (targets or files or changed) and content is None:
        raise TamisError("nothing to scan; give a path, an archive, a git URL or --content (see `tamis scan --help`)")
    scanner = build_scanner(workspace, config, trusted_sources)
    request = Request(source_url, policy, not no_log, strict, not no_excerpts)
    named: list[str | Path] = [*(enclosing_skills(targets or []) if changed else targets or []), *(files or [])]
    jobs: list[Callable[[], Iterator[ScanResult]]] = [partial(scan_target, scanner, t, request) for t in named]
    jobs += [] if content is None else [partial(scan_content, scanner, content, request)]

    results, codes = list[ScanResult](), list[int]()
    for job in jobs:
        try:
            for result in job():
                if not (as_json or as_sarif or as_html):
                    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
                    print("\n" * bool(results) + terminal_report(result, colour=colour), flush=True)
                results.append(result)
        except InputError as error:
            complain(error)
            codes.append(ExitCode.ERROR)
    warn(dict.fromkeys(warning for result in results for warning in result.warnings))
    if as_sarif and (results or not codes):
        from tamis._report.sarif import sarif_report

        print(json.dumps(sarif_report(results, scanner._config.workspace or Path.cwd()), indent=2))
    elif results and as_json:
        print(json.dumps(_as_json(results, complete=not codes), indent=2))
    elif results and as_html:
        print(_write_page(results))
    elif len(results) > 1:
        print(f"\n{summary(results)}")
    codes += _install(results, install_to) if install_to else []
    raise typer.Exit(overall_exit_code([*codes, *map(_exit_code, results)]))


def _exit_code(result: ScanResult) -> int:
    if result.next_action is NextAction.INCORPORATE:
        return ExitCode.OK
    return ExitCode.REFUSED if result.verdict is Verdict.FAIL else ExitCode.CONDITIONAL


def _as_json(results: Sequence[ScanResult], *, complete: bool) -> dict[str, object]:
    if len(results) == 1 and complete:
        return results[0].to_dict()
    worst = max((result.verdict for result in results), key=lambda verdict: verdict.rank)
    verdict = None if worst is Verdict.PASS and not complete else worst  # an input that was not read did not pass
    return {"schema_version": SCHEMA_VERSION, "verdict": verdict, "results": [result.to_dict() for result in results]}


def _write_page(results: Sequence[ScanResult]) -> str:
    from tamis._report.review import skill_page

    with tempfile.NamedTemporaryFile("wb", prefix="tamis-scan-", suffix=".html", delete=False) as page:
        page.write(skill_page(results).encode(errors="replace"))
    return page.name


def _install(results: Sequence[ScanResult], folder: Path) -> Iterator[int]:
    from tamis._state.skill_install import install

    collections = {result.target for result in results if result.folder}
    for result in results:
        if result.target in collections and not result.folder:
            continue  # the files that lie around the skills of a collection
        if result.next_action is not NextAction.INCORPORATE:
            complain(f"not installed: {where(result)} ({result.verdict})")
            continue
        try:
            complain(f"installed {install(result, folder)}")
        except InputError as error:
            complain(error)
            yield ExitCode.ERROR
