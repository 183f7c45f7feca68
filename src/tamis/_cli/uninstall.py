"""`tamis uninstall`."""

from tamis._cli.common import WorkspaceOption, new_app
from tamis._cli.install import DryRunOption, HostArgument, Scope, ScopeOption, carry_out, project_of
from tamis.integrations._hooks.hosts import host_named
from tamis.integrations._install.changes import Plan
from tamis.integrations._install.host_settings import plan_uninstall
from tamis.integrations._install.skills import plan_skills

app = new_app()


@app.command()
def uninstall(
    name: HostArgument,
    scope: ScopeOption = Scope.USER,
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Remove Tamis's hooks from an agent host, and its skills unless you have changed them.

    Your tamis.toml and Tamis's records stay.

    \b
    Example:
      tamis uninstall claude-code --scope project
    """
    host, plan = host_named(name), Plan(project_of(scope, workspace))
    plan_uninstall(plan, host)
    plan_skills(plan, host, wanted=False)
    carry_out(plan, dry_run, f"Tamis is not installed for {host.title} at {scope} scope.")
