"""An installation is planned whole before any file is touched, so that an error leaves everything as it was."""

import difflib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from tamis._errors import ConfigError
from tamis._state.files import cause, write_atomically


@dataclass(frozen=True, slots=True)
class Change:
    path: Path
    old: bytes | None
    new: bytes | None
    private: bool = False
    worth_a_diff: bool = False

    def describe(self, *, done: bool) -> str:
        verb = "remove" if self.new is None else "create" if self.old is None else "update"
        if done:
            return f"{verb.capitalize()}d {self.path}"
        lines = difflib.unified_diff(_lines(self.old), _lines(self.new), n=1, lineterm="") if self.worth_a_diff else ()
        shown = ("".join(c if c.isprintable() else " " for c in line) for line in list(lines)[2:])
        return "\n    ".join([f"Would {verb} {self.path}", *shown])


@dataclass
class Plan:
    project: Path | None
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def put(self, path: Path, new: bytes | None, *, private: bool = False, worth_a_diff: bool = False) -> None:
        if (old := read_if_present(path)) != new:
            self.changes.append(Change(path, old, new, private, worth_a_diff))

    def followed(self, path: Path) -> Path:
        """A user's link, as into their dotfiles, is followed. A project's may not lead out of the project."""
        real = Path(os.path.realpath(path))
        if self.project and not real.is_relative_to(self.project):
            raise ConfigError(f"{path} is a link that leads out of the project; remove it, or use --scope user")
        return real

    def apply(self) -> None:
        for change in self.changes:
            try:
                if change.new is None:
                    change.path.unlink()
                    _remove_empty_folders(change.path.parent, self.project or Path.home().resolve())
                else:
                    write_atomically(change.path, change.new, change.private)
            except OSError as error:
                raise ConfigError(f"{change.path}: cannot be written ({cause(error)}); mend that and rerun") from None


def read_if_present(path: Path) -> bytes | None:
    try:
        if path.exists() and not path.is_file():
            raise ConfigError(f"{path}: not a regular file; move it away and rerun")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ConfigError(f"{path}: cannot be read ({cause(error)}); nothing was changed") from None


def _lines(data: bytes | None) -> list[str]:
    return data.decode(json.detect_encoding(data), errors="replace").splitlines() if data else []


def _remove_empty_folders(folder: Path, top: Path) -> None:
    while top in folder.parents and not any(folder.iterdir()):
        folder.rmdir()
        folder = folder.parent
