"""Our hooks into a host's settings, and out again."""

import copy
import os
import shlex
import sys
import sysconfig
from pathlib import Path
from typing import Any

from tamis._errors import ConfigError, InputError
from tamis.integrations._hooks.event import Json
from tamis.integrations._hooks.hosts import CLAUDE_CODE
from tamis.integrations._hooks.hosts.base import Host
from tamis.integrations._hooks.installed import is_ours, our_entries
from tamis.integrations._install import settings_file
from tamis.integrations._install.changes import Plan, read_if_present

UNTRUSTED = "--untrusted-workspace"


def claude_code_hooks(command: str = "tamis hook claude-code", *, fail_closed: bool = True) -> Json:
    """`{"hooks": ...}`, for settings.json or a plugin's hooks.json."""
    return CLAUDE_CODE.settings(command, fail_closed=fail_closed)


def launcher() -> list[str]:
    """This very installation, by its full path: a host's PATH is often not the terminal's."""
    script = Path(sysconfig.get_path("scripts"), "tamis.exe" if os.name == "nt" else "tamis")
    return [script.as_posix()] if script.is_file() else [Path(sys.executable).as_posix(), "-P", "-m", "tamis"]


def hook_command(host: Host, program: str | None, *, untrusted_workspace: bool) -> str:
    command = f"{program or shlex.join(launcher())} hook {host.name}" + (f" {UNTRUSTED}" if untrusted_workspace else "")
    if not is_ours({"command": command}):
        raise InputError("--command must end in `tamis`, as in `uvx tamis`, so that uninstall can find it again")
    return command


def plan_install(plan: Plan, host: Host, command: str, *, fail_closed: bool) -> None:
    path, data, settings = _open(plan, host)
    ours = host.settings(command, fail_closed=fail_closed)
    if sorted(map(repr, our_entries(settings))) == sorted(map(repr, our_entries(ours))):
        return
    theirs = _without_ours(settings)
    merged = {key: value for key, value in ours.items() if key not in settings and key != "hooks"} | settings
    merged["hooks"] = copy.deepcopy(theirs.get("hooks", {}))
    for event, items in ours["hooks"].items():
        if not isinstance(merged["hooks"].setdefault(event, []), list):
            raise ConfigError(f"{path}: `hooks.{event}` must be a list; it was left alone. Correct it and rerun")
        merged["hooks"][event] += items
    created_by_us = any(our_entries(settings)) and not _essence(theirs)
    if data is not None and not created_by_us and not _backup_holds(path, theirs):
        plan.put(_backup_of(path), data, private=True)
    plan.put(path, settings_file.render(merged, like=data), worth_a_diff=True)


def plan_uninstall(plan: Plan, host: Host) -> None:
    path, data, settings = _open(plan, host)
    if not any(our_entries(settings)):
        return
    theirs, backup = _without_ours(settings), _backup_of(path)
    if _backup_holds(path, theirs) and not any(our_entries(settings_file.parse(backup.read_bytes(), backup))):
        plan.put(path, backup.read_bytes(), worth_a_diff=True)  # byte for byte what it was
        plan.put(backup, None)
    elif _essence(theirs):
        plan.put(backup, data, private=True)
        plan.put(path, settings_file.render(theirs, like=data), worth_a_diff=True)
    else:
        plan.put(path, None)


def _open(plan: Plan, host: Host) -> tuple[Path, bytes | None, Json]:
    path = plan.followed(host.settings_file(plan.project))
    data = read_if_present(path)
    return path, data, settings_file.parse(data, path)


def _backup_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.tamis-backup")


def _backup_holds(path: Path, theirs: Json) -> bool:
    backup = _backup_of(path)
    try:
        saved = None if backup.is_symlink() else read_if_present(backup)
        return saved is not None and _essence(_without_ours(settings_file.parse(saved, backup))) == _essence(theirs)
    except ConfigError:
        return False


def _essence(settings: Json) -> Json:
    """Without the empty lists and the version that an installation may add or take away."""
    hooks = {event: items for event, items in settings.get("hooks", {}).items() if items != []}
    rest = {key: value for key, value in settings.items() if key != "hooks" and (key, value) != ("version", 1)}
    return rest | ({"hooks": hooks} if hooks else {})


def _without_ours(settings: Json) -> Json:
    def others(items: list[Any]) -> list[Any]:
        kept = []
        for item in items:
            handlers = item.get("hooks") if isinstance(item, dict) else None
            if isinstance(handlers, list) and any(map(is_ours, handlers)):
                kept += [item | {"hooks": rest}] if (rest := others(handlers)) else []
            elif not is_ours(item):
                kept.append(item)
        return kept

    hooks = {}
    for event, items in settings.get("hooks", {}).items():
        rest = others(items) if isinstance(items, list) else items
        if rest or rest == items:
            hooks[event] = rest
    return settings | {"hooks": hooks} if hooks else {key: value for key, value in settings.items() if key != "hooks"}
