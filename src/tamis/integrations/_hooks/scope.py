"""Which results are examined, and under which source."""

import re
import shlex
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tamis._types import SourceType
from tamis.integrations._hooks.event import Event, Kind
from tamis.integrations._hooks.results import Layout
from tamis.integrations._hooks.shell.fetching import fetch_of
from tamis.integrations._hooks.shell.files import SEARCHERS, files_read, files_written
from tamis.integrations._hooks.shell.options import inline_code
from tamis.integrations._hooks.shell.parse import UNKNOWN, Command, Script, parse
from tamis.integrations._hooks.site import Site

# How search tools name the file that a line came from.
_FILE_OF_LINE = re.compile(r"^(?:File: |--- )?((?=[^\s:]{0,300}/)[^\s:]{1,500}?)(?::|-\d+-| ---|$)", re.MULTILINE)
_URL = re.compile(r"https?://[^\s'\"<>]*[^\s'\"<>.,;:)]", re.IGNORECASE)
_MOST_FILES = 2000


class Source(NamedTuple):
    type: SourceType = SourceType.OTHER
    identifier: str | None = None  # with none there is no history
    file_name: str | None = None  # says what format the text is in


def source_to_examine(event: Event, site: Site, *, everything: bool) -> Source | None:
    """None for the user's own content, which passes unread."""
    match event.kind:
        case Kind.FETCH:
            urls = _URL.findall(event.argument("prompt") or "")
            return Source(SourceType.WEB_FETCH, event.argument("url") or _only(urls))
        case Kind.SEARCH:
            return Source(SourceType.WEB_SEARCH)
        case Kind.MCP:
            return _server_source(event)
        case Kind.READ:
            return _file_source([site.locate(event.path)] if event.path else [], site, everything or not event.path)
        case Kind.GREP:
            searched = site.locate(event.path or ".")
            named = _files_named_in(event, site, [site.folder, str(searched)])
            return _file_source([searched, *named], site, everything, whole=False)
        case Kind.SHELL:
            return _command_source(event, site, everything)
    return None


def script_of(event: Event, site: Site) -> Script:
    line = event.arguments.get("command", event.arguments.get("input"))
    if isinstance(line, list):
        line = shlex.join(map(str, line))
    if not isinstance(line, str):
        return Script([], understood=False)
    return parse(line, str(site.locate(event.argument("workdir", "dir_path", "cwd") or ".")))


def note_downloads(script: Script, site: Site) -> None:
    """Remember each file that gets a stranger's text: fetched, or copied or unpacked from an untrusted file."""
    fetching = {command.flow for command in script.commands if fetch_of(command)}
    for command in script.commands:
        for written in [] if inline_code(command) else files_written(command):
            path, derived = written.path, _untrusted_reads(command, site)
            if written.copied_from:
                origin = site.locate(written.copied_from)
                derived = [origin] if site.is_untrusted(origin) else []
                path = f"{path}/{origin.name}" if site.is_folder(path) else path
            # A file of the user's that is restored from a copy in /tmp stays theirs.
            if command.flow in fetching or (derived and not site.matches(path)):
                site.note_fetched(path)


def _server_source(event: Event) -> Source:
    url = event.argument("url", "uri")
    if url and _URL.match(url):
        return Source(SourceType.WEB_FETCH, url)
    server = None if "/" in event.tool else event.argument("server")
    return Source(SourceType.OTHER, f"mcp:{server}/{event.tool}" if server else f"mcp:{event.tool}")


def _file_source(paths: list[Path], site: Site, everything: bool, *, whole: bool = True) -> Source | None:
    untrusted = [path for path in dict.fromkeys(paths) if everything or site.is_untrusted(path)]
    if not untrusted and not everything:
        return None
    name = _only(str(path) for path in untrusted if path not in site.roots)
    return Source(SourceType.CLONED_REPO, name, name if whole else None)


def _command_source(event: Event, site: Site, everything: bool) -> Source | None:
    script = script_of(event, site)
    note_downloads(script, site)
    fetches = [fetch for command in script.commands if (fetch := fetch_of(command))]
    if fetches:
        return Source(SourceType.WEB_FETCH, _only(url for fetch in fetches for url in fetch.sources))
    paths = [path for command in script.commands for path in _untrusted_reads(command, site, everything)]
    if searches := [command.folder for command in script.commands if command.program in SEARCHERS]:
        paths += [path for path in _files_named_in(event, site, searches) if site.is_untrusted(path)]
    elsewhere = any(site.is_untrusted(site.locate(each.folder)) for each in script.commands if each.program != "cd")
    if not (paths or elsewhere or everything or not script.understood):
        return None
    name = _only(map(str, paths))
    name = None if name is None or UNKNOWN in name else name
    printed_whole = all(command.program in ("cat", "head", "tail", "sed", "cd") for command in script.commands)
    return Source(SourceType.CLONED_REPO, name, name if printed_whole else None)


def _untrusted_reads(command: Command, site: Site, everything: bool = False) -> list[Path]:
    paths = []
    for word, sure in files_read(command):
        found = [] if UNKNOWN in word else site.matches(word)
        paths += found or ([site.locate(word)] if sure else [])
    return [path for path in paths if everything or site.is_untrusted(path)]


def _files_named_in(event: Event, site: Site, folders: list[str]) -> list[Path]:
    """A search of the whole workspace prints lines of its dependencies too."""
    names = dict.fromkeys(name for piece in Layout().pieces(event.result) for name in _FILE_OF_LINE.findall(piece.text))
    words = (
        name if name.startswith("/") else f"{folder}/{name}"
        for name in islice(names, _MOST_FILES)
        for folder in dict.fromkeys(folders)
    )
    found = [path for word in words for path in site.matches(word)]
    return found if len(names) <= _MOST_FILES else [*found, site.locate(UNKNOWN)]


def _only(names: Iterable[str]) -> str | None:
    """With several sources in one output, none can be blamed."""
    distinct = set(names)
    return distinct.pop() if len(distinct) == 1 else None
