"""`tamis allow`."""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from tamis._api.sanitizer import Sanitizer
from tamis._cli.common import ConfigOption, ExitCode, WorkspaceOption, new_app
from tamis._errors import InputError
from tamis._state import withheld
from tamis._types import Finding

app = new_app()

_WHOLE, _CONTEXT = 4000, 300  # characters: a longer copy is shown around its passages


@app.command()
def allow(
    identifier: Annotated[str, typer.Argument(metavar="ID", help="The id that the notice names.")],
    workspace: WorkspaceOption = None,
    config: ConfigOption = None,
) -> None:
    """Show content that was cut or withheld and, if you say yes, let that same content through from then on.

    It needs a person at a terminal.

    \b
    Example:
      tamis allow 3f2a9c1b7d40
    """
    kept = withheld.load(identifier)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("`tamis allow` shows a suspected attack, so it needs a person at a terminal; run it in one")
    sanitizer = Sanitizer(workspace=workspace, config=config)
    findings = sanitizer.sanitize(kept.text, format=kept.format, history=False).findings
    print(f"From {_inert(kept.source) or 'a tool result'} ({len(kept.text):,} characters):\n")
    for line in _shown(kept.text, findings):
        typer.echo(line)
    if withheld.is_allowed(kept.text):
        print("\nThis content is already allowed.")
    elif typer.confirm("\nLet this content reach the agent from now on?", default=False):
        withheld.allow(kept)
        print("Allowed. Have the agent read it again.")
    else:
        print("Not allowed; nothing was changed.")
        raise typer.Exit(ExitCode.REFUSED)


def _shown(text: str, findings: list[Finding]) -> Iterator[str]:
    """Each line of the content stands behind a bar, so that it cannot pass for a line of ours."""
    at = 0
    for finding in (*findings, None):
        between = text[at : finding.start if finding else None]
        if findings and len(text) > _WHOLE and len(between) > 2 * _CONTEXT:
            yield from _barred(between[:_CONTEXT], "|")
            yield f"  ({len(between) - 2 * _CONTEXT:,} characters with no finding; `tamis review` shows all)"
            between = between[-_CONTEXT:]
        yield from _barred(between, "|")
        if finding:
            yield f"  Flagged as {finding.pattern_class}, by {finding.rule}:"
            yield from (typer.style(line, bold=True) for line in _barred(text[finding.start : finding.end], ">"))
            at = finding.end


def _barred(text: str, bar: str) -> list[str]:
    return (
        [f"{bar} {_inert(line)}" for line in text.replace("\r\n", "\n").strip("\n").split("\n")] if text.strip() else []
    )


def _inert(text: str) -> str:
    """Escapes and invisible characters are spelt out, not sent to the terminal."""
    return "".join(c if c.isprintable() or c == "\t" else c.encode("unicode_escape").decode() for c in text)
