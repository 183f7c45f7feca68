"""Where settings and state live. Folders come back resolved, so a link further down is always someone else's."""

import os
from pathlib import Path

import platformdirs

CONFIG_NAME = "tamis.toml"


def user_config_file() -> Path:
    return platformdirs.user_config_path("tamis", appauthor=False) / CONFIG_NAME


def user_state_folder() -> Path:
    return platformdirs.user_state_path("tamis", appauthor=False).resolve()


def find_workspace(start: str | os.PathLike[str] | None = None) -> Path | None:
    """TAMIS_WORKSPACE, or else the nearest folder upward from `start` that holds .git or tamis.toml."""
    if named := os.environ.get("TAMIS_WORKSPACE"):
        return Path(named).expanduser().resolve()
    try:
        origin = Path(start or ".").resolve()
    except FileNotFoundError:  # the current folder was deleted
        return None
    for folder in (origin, *origin.parents):
        if os.path.lexists(f"{folder}/.git") or os.path.lexists(f"{folder}/{CONFIG_NAME}"):
            return folder
    return None


def lies_inside(workspace: Path | None, target: str | os.PathLike[str]) -> bool:
    """Whether the workspace is the target or a part of it, and so may neither supply state nor receive it."""
    return workspace is not None and workspace.is_relative_to(os.path.realpath(target))
