"""What the commands share: options, exit codes and the way they write."""

import sys
from collections.abc import Iterable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import Annotated, TypeVar

import typer

Item = TypeVar("Item")

WorkspaceOption = Annotated[
    Path | None,
    typer.Option(
        "--workspace",
        metavar="DIR",
        help="The workspace. Default: TAMIS_WORKSPACE, or the nearest folder upward with .git or tamis.toml.",
    ),
]
ConfigOption = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="A settings file that you trust, read after your own.")
]


class ExitCode(IntEnum):
    OK = 0  # usable content, or PASS
    REFUSED = 1  # aborted, or FAIL
    ERROR = 2  # wrong usage, or unreadable input
    CONDITIONAL = 3


def overall_exit_code(codes: Iterable[int]) -> int:
    """Over many inputs, the first of 1, 2, 3, 0 that occurs stands."""
    return int(min((code for code in codes if code), default=ExitCode.OK))


def new_app() -> typer.Typer:
    """Plain help and errors. In a docstring, a line holding only \\b keeps the next paragraph's line breaks."""
    return typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def complain(message: object) -> None:
    print(f"tamis: {message}", file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        complain(f"warning: {warning}")


def with_progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """The items, with a progress bar on standard error when that is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield from progress.track(items, total=total, description=label)
