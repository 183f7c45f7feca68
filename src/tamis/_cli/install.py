"""`tamis install`."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tamis._cli.common import WorkspaceOption, new_app
from tamis._config.load import load_config
from tamis._config.places import find_workspace
from tamis._errors import InputError
from tamis.integrations._hooks.hosts import HOST_NAMES, host_named
from tamis.integrations._install.changes import Plan
from tamis.integrations._install.host_settings import hook_command, plan_install
from tamis.integrations._install.skills import plan_skills
from tamis.integrations._install.user_config import plan_user_config

app = new_app()


class Scope(StrEnum):
    USER = "user"
    PROJECT = "project"


HostArgument = Annotated[str, typer.Argument(metavar="HOST", help=f"One of {HOST_NAMES}.")]
ScopeOption = Annotated[Scope, typer.Option(help="Your own settings, or this workspace's.", case_sensitive=False)]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show the changes and make none.")]


@app.command()
def install(
    name: HostArgument,
    scope: ScopeOption = Scope.USER,
    untrusted_workspace: Annotated[
        bool, typer.Option("--untrusted-workspace", help="Examine every file read and every command's output.")
    ] = False,
    skills: Annotated[bool, typer.Option("--skills", help="Also copy Tamis's two Agent Skills.")] = False,
    command: Annotated[
        str | None,
        typer.Option(metavar="PROGRAM", help="How the host starts Tamis. Default: this installation's full path."),
    ] = None,
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Add Tamis's hooks to an agent host's settings. The old file is kept beside it, as *.tamis-backup.

    \b
    Examples:
      tamis install claude-code
      tamis install codex --scope project --untrusted-workspace --dry-run
    """
    host, plan = host_named(name), Plan(project_of(scope, workspace))
    fail_closed = load_config(os.devnull).settings.hooks.on_error == "withhold"
    plan_install(
        plan, host, hook_command(host, command, untrusted_workspace=untrusted_workspace), fail_closed=fail_closed
    )
    plan_user_config(plan)
    if skills:
        plan_skills(plan, host, wanted=True)
    carry_out(plan, dry_run, f"Tamis is already installed for {host.title}.")
    if plan.changes and not dry_run:
        print(f"Restart {host.title} to load the hooks; `tamis doctor` tests them. {host.caveat}".strip())


def project_of(scope: Scope, workspace: Path | None) -> Path | None:
    if scope is Scope.USER:
        return None
    folder = workspace.expanduser().resolve() if workspace else find_workspace() or Path.cwd().resolve()
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder; check --workspace or TAMIS_WORKSPACE")
    return folder


def carry_out(plan: Plan, dry_run: bool, nothing_to_do: str) -> None:
    if not dry_run:
        plan.apply()
    print(
        "\n".join([*([change.describe(done=not dry_run) for change in plan.changes] or [nothing_to_do]), *plan.notes])
    )
