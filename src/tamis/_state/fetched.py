"""The files and folders that a fetching command wrote, so that a later read of them is examined."""

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path

from tamis._config.places import user_state_folder
from tamis._state.files import write_atomically

_VERSION = 1
_GRACE_SECONDS = 86_400  # a path is recorded before its command runs, so it may not exist yet


def record(path: Path) -> None:
    _drop_vanished()
    entry = {"version": _VERSION, "path": str(path)}
    write_atomically(_folder() / _name(path), json.dumps(entry).encode(), private=True)


def was_fetched(path: Path) -> bool:
    """Whether this path, or a folder above it, was recorded."""
    folder = _folder()
    return folder.is_dir() and any((folder / _name(place)).exists() for place in (path, *path.parents))


def _folder() -> Path:
    return user_state_folder() / "fetched"


def _name(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest() + ".json"


def _drop_vanished() -> None:
    oldest = time.time() - _GRACE_SECONDS
    for entry in _folder().glob("*.json"):
        with suppress(OSError, ValueError, KeyError, TypeError):
            if entry.lstat().st_mtime < oldest and not os.path.lexists(json.loads(entry.read_bytes())["path"]):
                entry.unlink()
