"""tamis sources"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from tamis._api.inputs import read_file
from tamis._cli.common import ConfigOption, WorkspaceOption, complain, new_app, warn
from tamis._config.load import Config, load_config
from tamis._detect.engine import Detector
from tamis._errors import InputError, TamisError
from tamis._report.sanitize_json import SCHEMA_VERSION, describe_entry
from tamis._sanitize.entries import Entry
from tamis._sanitize.keys import identity, identity_of
from tamis._sanitize.names import Names
from tamis._sanitize.types import Name
from tamis._state.files import cause
from tamis._state.sources import History, MarkdownHistory
from tamis._state.sources_page import Page
from tamis._text.decoding import decode

app = new_app()

Source = Annotated[str, typer.Argument(metavar="SOURCE", help="A URL, path or host, in full or as `list` shows it.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DatabaseOption = Annotated[
    str | None, typer.Option("--database", metavar="URL", help="The service's database; `default` is its own setting.")
]


class Listed(NamedTuple):
    place: str
    store: History
    entry: Entry


@app.callback()
def sources() -> None:
    """The sources in which planted instructions were found: the workspace's, and those in your own state folder.

    \b
    Example:
      tamis sources list
    """


@app.command("list")
def list_sources(
    as_json: JsonOption = False,
    database: DatabaseOption = None,
    workspace: WorkspaceOption = None,
    config: ConfigOption = None,
) -> None:
    """List the flagged sources.

    \b
    Example:
      tamis sources list --json
    """
    loaded = load_config(workspace, config)
    rows = _described(_everything(loaded, database), _names(loaded))
    if as_json:
        _print_json(rows)
    elif rows:
        columns = "{incident_count:>9}  {last_flagged!s:<12}  {level:<9}  {store:<9}  {source}"
        print("Incidents  Last flagged  Level      Kept in    Source")
        print("\n".join(columns.format(**row) for row in rows))
    else:
        print("No source has been flagged.")


@app.command()
def show(
    source: Source,
    as_json: JsonOption = False,
    database: DatabaseOption = None,
    workspace: WorkspaceOption = None,
    config: ConfigOption = None,
) -> None:
    """Show what is on record for one source.

    \b
    Example:
      tamis sources show blog.example.com
    """
    loaded = load_config(workspace, config)
    names = _names(loaded)
    rows = _described(_matching(source, _everything(loaded, database), names), names)
    if as_json:
        _print_json(rows)
        return
    for row in rows:
        print(f"{row.pop('source')} ({row.pop('level')})")
        for field, value in row.items():
            if value:
                print(f"  {field.replace('_', ' ').capitalize()}: {', '.join(value) if type(value) is list else value}")


@app.command()
def forget(
    source: Source, database: DatabaseOption = None, workspace: WorkspaceOption = None, config: ConfigOption = None
) -> None:
    """Remove a source from the history. Its host or folder has an entry of its own.

    \b
    Example:
      tamis sources forget https://blog.example.com/post
    """
    loaded = load_config(workspace, config)
    names, everything = _names(loaded), _everything(loaded, database)
    for place, store, entry in _matching(source, everything, names):
        with _explained("written"):
            store.update([entry.key], lambda _: None)
        print(f"Forgot {names.shown(entry.key.text)} ({entry.key.level}, kept in {place}).")
        for other in everything:
            if other.store is store and entry.key.text in other.entry.affected:
                complain(f"{names.shown(other.entry.key.text)} is still flagged, and raises all that comes from it")


@app.command("import")
def import_sources(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Default: the workspace's file.")] = None,
    database: DatabaseOption = None,
    workspace: WorkspaceOption = None,
    config: ConfigOption = None,
) -> None:
    """Copy a flagged-sources.md into the service's database. Of two entries, the one with more incidents stands.

    \b
    Example:
      tamis sources import docs/security/flagged-sources.md --database postgresql://db.internal/tamis
    """
    loaded = load_config(workspace, config)
    if file is None and loaded.workspace is None:
        raise InputError("no workspace was found; name the file to import")
    path = file or MarkdownHistory.of_workspace(loaded.workspace or Path()).path
    try:
        page = Page(decode(read_file(path, loaded.settings.limits))[0].removeprefix("\ufeff"))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    warn(page.warnings)
    entries = page.entries()

    def fuller(stored: Entry) -> Entry:
        imported = entries[identity(stored.key)]
        return imported if imported.count >= stored.count else replace(stored, notes=stored.notes or imported.notes)

    with _explained("written"):
        _database(loaded, database).update([entry.key for entry in entries.values()], fuller)
    print(f"Imported {len(entries)} entries.")


@app.command()
def export(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Default: standard output.")] = None,
    database: DatabaseOption = None,
    workspace: WorkspaceOption = None,
    config: ConfigOption = None,
) -> None:
    """Write the service's database in the form of flagged-sources.md. An existing file keeps its notes.

    \b
    Example:
      tamis sources export docs/security/flagged-sources.md
    """
    with _explained("read"):
        entries = _database(load_config(workspace, config), database).look_up().entries

    def exported(existing: Entry) -> Entry:
        entry = entries[identity(existing.key)]
        return replace(entry, notes=existing.notes or entry.notes)

    keys = [entry.key for entry in entries.values()]
    if file is None:
        page = Page("")
        for key in keys:
            page.update(key, exported)
        print(page.render(), end="")
        return
    with _explained("written"):
        MarkdownHistory(file.resolve()).update(keys, exported)
    print(f"Exported {len(entries)} entries.")


def _database(config: Config, url: str | None) -> History:
    from tamis._state.database_access import open_database

    return open_database(config.settings.server.database if url in (None, "default") else url).history


def _everything(config: Config, database: str | None) -> list[Listed]:
    stores: dict[str, History] = {}
    if database:
        stores["database"] = _database(config, database)
    else:
        if config.workspace:
            stores["workspace"] = MarkdownHistory.of_workspace(config.workspace)
        stores["user"] = MarkdownHistory.of_user()
    listed = []
    for place, store in stores.items():
        with _explained("read"):
            entries, warnings, _ = store.look_up()
        warn(warnings)
        listed += [Listed(place, store, entries[name]) for name in sorted(entries)]
    return listed


def _matching(source: str, everything: list[Listed], names: Names) -> list[Listed]:
    exact = [each for each in everything if identity(each.entry.key) == identity_of(Name(source, each.entry.key.level))]
    if found := exact or [each for each in everything if names.shown(each.entry.key.text) == source]:
        return found
    raise InputError(f"{names.shown(source)} is not a flagged source; see `tamis sources list`")


def _names(config: Config) -> Names:
    return Names(Detector(config.settings))


def _described(listed: list[Listed], names: Names) -> list[dict[str, Any]]:
    return [describe_entry(each.entry, names) | {"store": each.place} for each in listed]


def _print_json(rows: list[dict[str, Any]]) -> None:
    print(json.dumps({"schema_version": SCHEMA_VERSION, "sources": rows}, ensure_ascii=False, indent=2))


@contextmanager
def _explained(verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TamisError(f"the flagged sources could not be {verb}: {cause(error)}") from None
