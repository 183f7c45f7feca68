"""tamis approve"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tamis._api.scan_records import warning_on_failure
from tamis._api.scanner import Request, ScanResult
from tamis._cli.common import ConfigOption, ExitCode, WorkspaceOption, new_app, overall_exit_code, warn
from tamis._cli.scan_targets import build_scanner, scan_target
from tamis._errors import TamisError
from tamis._report.scan_terminal import terminal_report, where
from tamis._scan.types import Policy, Verdict
from tamis._state import approvals, memory_notes

app = new_app()


@app.command()
def approve(
    target: Annotated[str, typer.Argument(metavar="PATH | ARCHIVE | GIT_URL")],
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why. Asked for if left out.")] = None,
    false_alarm: Annotated[
        bool, typer.Option("--false-alarm", help="Review the flags one by one, for your baseline.")
    ] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="Withdraw this skill's approval and false alarms.")] = False,
    source_url: Annotated[str | None, typer.Option(metavar="URL", help="Where the skill came from.")] = None,
    policy: Annotated[Policy, typer.Option(help="The policy whose flags to review.")] = Policy.DEFAULT,
    workspace: WorkspaceOption = None,
    config: ConfigOption = None,
) -> None:
    """Read a CONDITIONAL skill's flags, and approve it. A changed byte voids the approval.

    It asks at a terminal and has no --yes, since only a person may decide.

    \b
    Examples:
      tamis approve downloads/pdf-tools
      tamis approve downloads/pdf-tools --false-alarm
    """
    if not revoke and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise TamisError("only a person can approve a skill; run `tamis approve` yourself, at a terminal")
    scanner, codes = build_scanner(workspace, config), []
    memory = scanner._desk(Path(target)).memory
    for result in scan_target(scanner, target, Request(source_url, policy, log=False)):
        warn(result.warnings)
        if revoke:
            print(f"{where(result)}: withdrawn decisions: {approvals.revoke(result)}")
        elif not result.red_flags or (result.approved and not false_alarm):
            print(
                f"{where(result)}: {'approved already' if result.approved else 'PASS, so there is nothing to approve'}"
            )
        else:
            print(terminal_report(result, advise=False), end="\n\n")
            codes.append((_review_flags if false_alarm else _review_skill)(result, reason, memory))
    raise typer.Exit(overall_exit_code(codes))


def _review_skill(result: ScanResult, reason: str | None, memory: Path | None) -> int:
    if result.verdict is Verdict.FAIL:
        print("A FAIL cannot be approved. If its flags are wrong, review each of them with --false-alarm.")
        return ExitCode.REFUSED
    if result.verdict is Verdict.PASS:
        return ExitCode.OK
    if not typer.confirm("Approve this skill, as it is now?"):
        return ExitCode.CONDITIONAL
    approvals.approve(result, reason or typer.prompt("Why"))
    warnings: list[str] = []
    with warning_on_failure(warnings, "The memory notes could not be written"):
        if memory:
            memory_notes.note_approval(memory, result, approvals.now())
    warn(warnings)
    print(f"Approved {result.content_sha256[:16]}.")
    return ExitCode.OK


def _review_flags(result: ScanResult, reason: str | None, memory: Path | None) -> int:
    excused = [
        flag
        for flag in result.red_flags
        if flag.fingerprint
        and typer.confirm(f"{flag.file}:{flag.line}  {flag.excerpt}\n  Is {flag.rule} a false alarm here?")
    ]
    warnings: list[str] = []
    if excused:
        approvals.add_to_baseline(excused, reason or typer.prompt("Why"))
        with warning_on_failure(warnings, "The memory notes could not be written"):
            if memory:
                memory_notes.note_false_alarms(memory, excused, approvals.now())
    warn(warnings)
    print(f"Added to your baseline: {len(excused)} of {len(result.red_flags)}.")
    left = {flag.verdict for flag in result.red_flags if flag not in excused}
    return (
        ExitCode.REFUSED
        if Verdict.FAIL in left
        else ExitCode.CONDITIONAL
        if Verdict.CONDITIONAL in left
        else ExitCode.OK
    )
