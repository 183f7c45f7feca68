"""`tamis doctor`."""

import typer

from tamis import __version__
from tamis._cli.common import ExitCode, WorkspaceOption, new_app, warn
from tamis._cli.install import Scope, project_of
from tamis._config.hooks import HooksSettings
from tamis._config.load import load_config
from tamis._detect.engine import Detector
from tamis._readers.plain import read_plain
from tamis.integrations._hooks.hosts import HOST_NAMES
from tamis.integrations._install.doctor import Checkup, check_all

app = new_app()


@app.command()
def doctor(workspace: WorkspaceOption = None) -> None:
    """Send a test attack through each installed hook command, and say what is covered and what is not.

    Exits with 1 if a test fails, or if no host is set up.

    \b
    Example:
      tamis doctor
    """
    project = project_of(Scope.PROJECT, workspace)
    config = load_config(project)
    detector = Detector(config.settings)
    detector.warm()
    warn([*config.warnings, *detector.detect(read_plain("Is all well?"), ask_llm=False).warnings])
    print(", ".join([f"Tamis {__version__}", *(f"{name} {version}" for name, version in detector.versions.items())]))
    checkups = list(check_all(project))
    for checkup in checkups:
        print(_report(checkup, config.settings.hooks))
    if not checkups:
        print(f"\nNo hooks are installed. Run `tamis install HOST`, with one of {HOST_NAMES}.")
    if not checkups or any(checkup.problems for checkup in checkups):
        raise typer.Exit(ExitCode.REFUSED)


def _report(checkup: Checkup, settings: HooksSettings) -> str:
    everything = checkup.untrusted_workspace or settings.untrusted_workspace
    mode = "untrusted workspace: every read and command is examined" if everything else "default: your own files pass"
    rows = [
        *(("ok", claim) for claim in checkup.passed),
        *(("FAILED", problem) for problem in checkup.problems),
        ("mode", f"{mode}; on an error, {settings.on_error}"),
        ("covers", checkup.host.covers),
        ("cannot cover", checkup.host.gaps),
        *([("note", checkup.host.caveat)] if checkup.host.caveat else []),
    ]
    heading = f"\n{checkup.host.title}, {checkup.scope} scope ({checkup.path})"
    return "\n".join([heading, *(f"  {label:<14}{text}" for label, text in rows)])
