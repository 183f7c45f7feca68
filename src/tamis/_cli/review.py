"""tamis review"""

import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from tamis._api.request import Options
from tamis._api.review import Review, save_page
from tamis._cli.common import ConfigOption, ExitCode, WorkspaceOption, complain, new_app, with_progress
from tamis._config.load import load_config
from tamis._errors import InputError
from tamis._types import Format

app = new_app()


@app.command()
def review(
    targets: Annotated[
        list[str], typer.Argument(metavar="PATH|ID...", help="Files, folders, or the id that a hook's notice names.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to write the page. Default: your state folder.")
    ] = None,
    show: Annotated[bool, typer.Option("--open", help="Open the page in your browser.")] = False,
    source_id: Annotated[
        str | None, typer.Option(metavar="ID", help="The URL or path that a file came from, to show its history.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Raise every finding in a file one level.")] = False,
    input_format: Annotated[Format | None, typer.Option(help="Left out, it is inferred.")] = None,
    workspace: WorkspaceOption = None,
    config: ConfigOption = None,
) -> None:
    """Write a page on which a person can see what was cut, and print its path.

    Nothing is recorded in the history. Exits with 0 when the page is written, 2 when a named input cannot be read.

    \b
    Examples:
      tamis review application.pdf --open
      tamis review 3f9c2a7b1d04
      tamis review vendor/some-clone --out review.html
    """
    options = Options(source_identifier=source_id, strict_mode=strict, format=input_format)
    session = Review(load_config(workspace, config), options)
    inputs = session.inputs(targets)
    if not inputs:
        raise InputError("the folder holds no files to review")
    if out and any(out.resolve() == Path(target).resolve() for target in targets):
        raise InputError("--out names the file under review; name another")
    reviewed = [session.examine(given, alone=len(inputs) == 1) for given in with_progress(inputs, "Reviewing")]
    path = save_page(session.page(reviewed), out)
    print(path)
    if show and not webbrowser.open(path.as_uri()):
        complain("no browser could be started; open the page yourself")
    named = (
        each for given, each in zip(inputs, reviewed, strict=True) if isinstance(given, str) or not given.in_folder
    )
    if any(each.problem for each in named):
        complain("some inputs could not be read; the page says why")
        raise typer.Exit(ExitCode.ERROR)
