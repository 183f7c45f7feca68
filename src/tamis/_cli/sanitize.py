"""tamis sanitize"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import unquote

import typer

from tamis._api.request import Options
from tamis._api.run import Done, Input, Run
from tamis._api.safe_copy import SafeCopy
from tamis._cli.common import ConfigOption, ExitCode, WorkspaceOption, new_app, overall_exit_code, with_progress
from tamis._cli.sanitize_output import ContentOutput, JsonOutput, MarkdownOutput, Output, SummaryOutput
from tamis._config.load import load_config
from tamis._errors import InputError
from tamis._state.files import cause
from tamis._types import Format, SourceType, Status

app = new_app()


@app.command()
def sanitize(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH | file:PATH | DIR | -]...", help="Files or folders; - is standard input."),
    ] = None,
    text: Annotated[str | None, typer.Option("--text", metavar="TEXT", help="Sanitize this text.")] = None,
    source_type: Annotated[
        str | None, typer.Option(metavar="T", help=f"One of {', '.join(SourceType)}. A folder is a cloned-repo.")
    ] = None,
    source_id: Annotated[
        str | None, typer.Option(metavar="ID", help="The URL or path it came from. For a file, its path by default.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Raise every finding one level.")] = False,
    model: Annotated[
        Literal["fast", "balanced", "powerful"] | None, typer.Option(help="The tier of the LLM pass, if one is set up.")
    ] = None,
    input_format: Annotated[Format | None, typer.Option(help="Left out, it is inferred.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    content_only: Annotated[bool, typer.Option("--content-only", help="Print the content with no report.")] = False,
    no_history: Annotated[bool, typer.Option("--no-history", help="Neither consult nor record incidents.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write a safe copy into this folder.")] = None,
    workspace: WorkspaceOption = None,
    config: ConfigOption = None,
) -> None:
    """Cut planted instructions out of content, or withhold it.

    Exits with 0 for usable content, 1 when any was withheld, 2 when any could not be read.

    \b
    Examples:
      tamis sanitize page.html --source-type web-fetch --source-id https://example.com/page
      curl -s https://example.com/api | tamis sanitize - --content-only
      tamis sanitize vendor/some-clone --out safe-copy
    """
    if as_json and content_only:
        raise InputError("--json and --content-only exclude each other; pass one")
    if not paths and text is None and sys.stdin.isatty():
        raise InputError("nothing to sanitize; name a file or a folder, pipe content in, or pass --text")
    options = Options(
        source_type=source_type,
        source_identifier=source_id,
        model_override=model,
        strict_mode=strict,
        format=input_format,
        history=not no_history,
    )
    run = Run(load_config(workspace, config), options)
    names = [_without_file_scheme(name) for name in paths or ([] if text is not None else ["-"])]
    alone = len(names) + (text is not None) == 1
    inputs = _gather(run, names, text, alone, out)
    single = alone and len(inputs) == 1 and not inputs[0].in_folder
    copy = SafeCopy(out, run.sanitizer._names, inputs) if out else None
    kind = JsonOutput if as_json else ContentOutput if content_only else SummaryOutput if out else MarkdownOutput
    output: Output = kind(single)

    # A bar would be torn up by reports that scroll past it.
    shows_progress = not single and (kind is SummaryOutput or not sys.stdout.isatty())
    codes = []
    for given in with_progress(inputs, "Sanitizing") if shows_progress else inputs:
        done = _copied(run.do(given), copy)
        output.add(done)
        aborted = done.result is not None and done.result.status is Status.ABORTED
        codes.append(ExitCode.REFUSED if aborted else ExitCode.ERROR if done.error else ExitCode.OK)
    output.finish()
    raise typer.Exit(overall_exit_code(codes))


def _gather(run: Run, names: Sequence[str], text: str | None, alone: bool, out: Path | None) -> list[Input]:
    inputs = [] if text is None else [run.of_text(text)]
    for name in dict.fromkeys(names):
        if not name.strip():
            raise InputError("a path is blank; name a file or a folder")
        if name == "-":
            inputs.append(run.of_stream(sys.stdin.buffer))
        else:
            inputs += run.of_path(name, alone=alone, skip=out and out.resolve())
    return inputs


def _without_file_scheme(name: str) -> str:
    if name.startswith("file:///"):
        return unquote(name.removeprefix("file://"))
    return "./-" if name == "file:-" else name.removeprefix("file:")


def _copied(done: Done, copy: SafeCopy | None) -> Done:
    try:
        if copy:
            copy.add(done)
    except OSError as error:
        return Done(done.input, done.shown, done.result, f"its copy could not be written: {cause(error)}")
    return done
