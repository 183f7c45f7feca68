"""What `tamis scan` and `tamis approve` are pointed at."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from tamis._api.scanner import Request, Scanner, ScanResult, bundle_of_text
from tamis._config.load import Config, load_config
from tamis._errors import InputError
from tamis._readers.skill.bundle import Bundle, Entry, is_skill_file


def build_scanner(workspace: Path | None, config: Path | None, trusted_sources: Path | None = None) -> Scanner:
    loaded = load_config(workspace, config)
    if trusted_sources:
        settings = replace(loaded.settings, scan=replace(loaded.settings.scan, trusted_sources=str(trusted_sources)))
        loaded = Config(settings, loaded.workspace, loaded.warnings)
    return Scanner._build(loaded)


def scan_target(scanner: Scanner, target: str | Path, request: Request) -> Iterator[ScanResult]:
    """A result for each skill in a path, a git URL or standard input. A Path is never taken for a URL."""
    if target == "-":
        data = sys.stdin.buffer.read(scanner._config.settings.limits.skill_bytes + 1)
        if not data.strip():
            raise InputError("standard input is empty; pipe the text of a skill into it")
        return scanner._scan(Bundle("skill", [Entry("SKILL.md", data)], lone_file=True), request)
    if isinstance(target, str) and not os.path.lexists(target):
        from tamis._readers.skill.git import is_git_url, read_repository

        if is_git_url(target):
            bundle = read_repository(target, scanner._config.settings.limits)
            return scanner._scan(bundle, request._replace(source_url=request.source_url or target), target, each=True)
    return scanner._scan(scanner._read(target), request, Path(target), each=True)


def scan_content(scanner: Scanner, text: str, request: Request) -> Iterator[ScanResult]:
    return scanner._scan(bundle_of_text(text), request)


def enclosing_skills(files: list[str]) -> list[str]:
    """The skill that each file belongs to, once each. Of files outside any skill, only agents' and hosts' count."""
    found: dict[str, None] = {}
    for file in map(Path, files):
        folders = [f for f in (file, *file.parents) if f.is_dir() and any(is_skill_file(c.name) for c in f.iterdir())]
        if folders:
            found[str(folders[0])] = None
        elif file.name in (".mcp.json", "hooks.json") or (
            file.suffix == ".md" and {"agents", "commands"} & {*file.parts}
        ):
            found[str(file)] = None
    return list(found)
