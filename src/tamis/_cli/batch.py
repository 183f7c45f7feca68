"""tamis batch"""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from tamis._api.request import Options
from tamis._cli.common import ConfigOption, ExitCode, WorkspaceOption, new_app, warn, with_progress
from tamis._config.load import load_config
from tamis._errors import InputError, TamisError
from tamis._state.files import cause
from tamis._types import Format
from tamis.integrations._batch.local_engine import on_processes
from tamis.integrations._batch.ray_engine import on_ray
from tamis.integrations._batch.run import run_batch

app = new_app()


@app.command()
def batch(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="JSON Lines, Parquet, or a folder.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the cleaned rows and summary.json.")],
    text_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column to clean. Default: text, or else content.")
    ] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", min=1, help="Default: one for each core.")] = None,
    engine: Annotated[Literal["local", "ray"], typer.Option(help="Local processes, or Ray Data.")] = "local",
    address: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="A Ray cluster. Default: local Ray.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Raise every finding one level.")] = False,
    model: Annotated[
        Literal["fast", "balanced", "powerful"] | None, typer.Option(help="The tier of the LLM pass, if one is set up.")
    ] = None,
    input_format: Annotated[Format | None, typer.Option(help="Of each row's text. Left out, it is inferred.")] = None,
    workspace: WorkspaceOption = None,
    config: ConfigOption = None,
) -> None:
    """Sanitize a whole corpus. Run the same command again to resume after a kill.

    A finished run has summary.json. It exits with 1 if any row was withheld, or else 2 if any was bad.

    \b
    Examples:
      tamis batch pages.jsonl --out cleaned
      tamis batch crawl/ --out cleaned --text-column body --engine ray --address ray-head.internal:6379
    """
    if address and engine != "ray":
        raise InputError("--address names a Ray cluster; add --engine ray")
    loaded = load_config(workspace, config)
    warn(loaded.warnings)
    try:
        summary = run_batch(
            source,
            out,
            loaded.settings,
            text_column,
            Options(strict_mode=strict, model_override=model, format=input_format),
            partial(on_ray, workers=workers, address=address)
            if engine == "ray"
            else partial(on_processes, workers=workers),
            lambda parts, total: with_progress(parts, "Sanitizing parts", total),
        )
    except OSError as error:
        raise TamisError(f"the run stopped: {cause(error)}; mend that, then run the same command to resume") from None
    warn(summary["warnings"])
    print("{rows} rows: {clean} clean, {sanitized} sanitized, {aborted} aborted, {error} errors".format(**summary))
    raise typer.Exit(ExitCode.REFUSED if summary["aborted"] else ExitCode.ERROR if summary["error"] else ExitCode.OK)
