"""The files of a target, as bytes."""

import hashlib
import posixpath
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from tamis._config.settings import Limits
from tamis._errors import LimitError

_LINK_HOPS = 8


class Obstacle(StrEnum):
    UNREADABLE = "unreadable"
    ENCRYPTED = "encrypted"
    TOO_LARGE = "too-large"
    ESCAPE = "escape"
    LINK_OUT = "link-out"
    SUBMODULE = "submodule"


class Gap(NamedTuple):
    """Something in the target whose bytes were not read."""

    obstacle: Obstacle
    path: str
    detail: str = ""


class Entry(NamedTuple):
    path: str  # relative, with forward slashes
    data: bytes
    executable: bool = False


@dataclass
class Budget:
    """What may still be read. Archives and links draw on the same budget as the folder that holds them."""

    limits: Limits
    files: int = 0
    size: int = 0

    @property
    def room(self) -> int:
        return max(0, self.limits.skill_bytes - self.size)

    def spend(self, size: int) -> None:
        self.files += 1
        self.size += size
        if self.files > self.limits.skill_files:
            raise LimitError(
                f"more than {self.limits.skill_files:,} files; scan a smaller folder or raise limits.skill_files"
            )
        if self.size > self.limits.skill_bytes:
            raise LimitError(
                f"more than {self.limits.skill_bytes:,} bytes; scan a smaller folder or raise limits.skill_bytes"
            )


@dataclass(repr=False)
class Bundle:
    name: str
    entries: list[Entry] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    lone_file: bool = False  # one file was given, so it is the entry file whatever its name
    commit: str | None = None

    @property
    def size(self) -> int:
        return sum(len(entry.data) for entry in self.entries)

    def digest(self) -> str:
        """SHA-256 over every name, mode and byte. That of a lone file is the file's own."""
        if self.lone_file and len(self.entries) == 1:
            return hashlib.sha256(self.entries[0].data).hexdigest()
        listing = [(path, executable, hashlib.sha256(data).hexdigest()) for path, data, executable in self.entries]
        gaps = [(gap.obstacle.value, gap.path, gap.detail) for gap in self.gaps]
        return hashlib.sha256(ascii((sorted(listing), sorted(gaps))).encode()).hexdigest()

    def add_links(self, links: dict[str, str], budget: Budget) -> None:
        """A link within the bundle becomes a copy of what it names, since a file is judged by its name too."""
        originals = {entry.path: entry for entry in self.entries}
        for path, written in links.items():
            target = _follow(path, links)
            if target in originals:
                copies = [originals[target]._replace(path=path)]
            else:
                inside = (entry for name, entry in originals.items() if name.startswith(f"{target}/"))
                copies = [entry._replace(path=path + entry.path[len(target) :]) for entry in inside]
            if not copies:
                self.gaps.append(Gap(Obstacle.LINK_OUT, path, written))
            for copy in copies:
                budget.spend(len(copy.data))
                self.entries.append(copy)

    def skills(self) -> dict[str, "Bundle"]:
        """Each outermost skill by its folder. Files that belong to no skill make one more part, under ""."""
        paths = [entry.path for entry in self.entries]
        found = {posixpath.dirname(path) for path in paths if is_skill_file(path)}
        if self.lone_file or not found or "" in found:
            return {"": self}
        outermost = sorted(folder for folder in found if not _folder_of(folder, found))
        parts = {folder: Bundle(posixpath.basename(folder), commit=self.commit) for folder in outermost}
        parts[""] = Bundle(self.name, commit=self.commit)
        for entry in self.entries:
            folder = _folder_of(entry.path, found)
            parts[folder].entries.append(entry._replace(path=entry.path[len(folder) :].lstrip("/")))
        for gap in self.gaps:
            folder = _folder_of(gap.path, found)
            parts[folder].gaps.append(gap._replace(path=gap.path[len(folder) :].lstrip("/")))
        return {folder: part for folder, part in parts.items() if part.entries or part.gaps}


def is_skill_file(path: str) -> bool:
    return posixpath.basename(path).lower() == "skill.md"


def safe_path(name: str) -> str | None:
    """A member's name as a path within its folder, or None if it leads out of it on any system."""
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
    if not parts or name[0] in "/\\" or ".." in parts or parts[0][1:2] == ":" or "\0" in name:
        return None
    return "/".join(parts)


def _folder_of(path: str, folders: set[str]) -> str:
    """The outermost of the folders that holds the path, or ""."""
    outermost = ""
    while path := path.rpartition("/")[0]:
        outermost = path if path in folders else outermost
    return outermost


def _follow(path: str, links: dict[str, str]) -> str:
    for _ in range(_LINK_HOPS):
        if path in links:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), links[path]))
    return path
