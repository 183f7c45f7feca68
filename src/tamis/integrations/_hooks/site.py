"""Whose a path is: the user's, a stranger's, the agent's configuration or ours."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path

from tamis._config.places import CONFIG_NAME, find_workspace, user_config_file, user_state_folder
from tamis._state import fetched
from tamis.integrations._hooks.endpoint import socket_folder
from tamis.integrations._hooks.event import Event
from tamis.integrations._hooks.hosts import HOSTS
from tamis.integrations._hooks.shell.parse import UNKNOWN

_DEPENDENCIES = {
    *("node_modules", "bower_components", "jspm_packages", ".yarn", "site-packages", "dist-packages", ".venv", "venv"),
    *(".tox", ".nox", "vendor", "vendored", "_vendor", "third_party", "third-party", "thirdparty", "deps", "_deps"),
    *("pods", "carthage", ".terraform"),
}
_HOST_FOLDERS = (".agents", *(host.folder for host in HOSTS))
_ANY_HOST = "|".join(map(re.escape, _HOST_FOLDERS))
_INSTRUCTION_FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", ".cursorrules")
_AGENT_CONFIGURATION = re.compile(
    rf"/(?:{_ANY_HOST}|\.github/(?:skills|hooks|agents|instructions|prompts|copilot|copilot-instructions\.md))(?:/|$)"
    rf"|/(?:{'|'.join(map(re.escape, _INSTRUCTION_FILES))}|\.mcp\.json|\.claude\.json)$",
    re.IGNORECASE,
)
# Hosts keep checkouts of the user's project inside their own folders.
_WORKTREE = re.compile(rf"^.*/(?:{_ANY_HOST})/worktrees/[^/]+", re.IGNORECASE)
_OURS = re.compile(
    rf"/(?:{re.escape(CONFIG_NAME)}|docs/security/flagged-sources\.md"
    r"|\.claude/(?:config/(?:trusted-sources|security-scan-stages)\.json|context/runtime/external-fetch-audit\.jsonl))$"
    r"|/(?:\.config|\.local/state|Application Support|AppData/Local)/tamis(?:/|$)",
    re.IGNORECASE,
)
_HOST_FOLDER_AT_HOME = re.compile(rf"(?:~|/root|(?:/\w:)?/(?:home|Users)/[^/]+)/(?:{_ANY_HOST})(?:/|$)")
_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR")
_MOST_MATCHES = 1000


@dataclass(frozen=True, slots=True)
class Site:
    """Judges paths by their names alone and never touches a file, since the agent is on another machine."""

    folder: str
    roots: tuple[Path, ...]

    @classmethod
    def of(cls, event: Event) -> "Site":
        nowhere = cls("/", ())
        return cls(event.folder or "/", tuple(nowhere.locate(root) for root in event.roots or [event.folder] if root))

    def locate(self, word: str) -> Path:
        folder, name = (re.sub(r"^(?=\w:)", "/", text.replace("\\", "/")) for text in (self.folder, word))
        return Path(os.path.normpath(name if name.startswith("~") else f"{folder}/{name}" if name[:1] != "/" else name))

    def matches(self, word: str) -> list[Path]:
        """The files that a shell would find for this word."""
        return [self.locate(word)]

    def is_folder(self, word: str) -> bool:
        return word.endswith(("/", "/.", "/.."))

    def read(self, word: str, limit: int) -> bytes | None:
        """A file's content: empty if there is no such file, and None if that cannot be known."""
        return None

    def note_fetched(self, word: str) -> None:
        """Remember that a stranger's text was written here."""

    def is_untrusted(self, path: Path) -> bool:
        return not _HOST_FOLDER_AT_HOME.match(path.as_posix()) and self._own_root(path) is None

    def configures_agent(self, word: str) -> bool:
        names = (_WORKTREE.sub("", path.as_posix()) for path in self._spellings(word))
        return any(_AGENT_CONFIGURATION.search(name) for name in names)

    def belongs_to_tamis(self, word: str) -> bool:
        return any(_OURS.search(path.as_posix()) for path in self._spellings(word))

    def _spellings(self, word: str) -> Iterator[Path]:
        yield self.locate(word)

    def _own_root(self, path: Path) -> Path | None:
        """The workspace in which this is one of the user's own files."""
        for root in self.roots:
            if path.is_relative_to(root) and UNKNOWN not in str(path):
                return root if _DEPENDENCIES.isdisjoint(map(str.lower, path.relative_to(root).parts)) else None
        return None


class LocalSite(Site):
    """Looks at the disk too."""

    @classmethod
    def of(cls, event: Event) -> "LocalSite":
        folder = event.folder or str(Path.cwd())
        named = [os.environ[name] for name in _PROJECT_VARIABLES if os.environ.get(name)]
        starts = event.roots or named[:1]
        roots = [find_workspace(start) or _real(Path(start)) for start in starts] or [_outermost_workspace(folder)]
        return cls(folder, tuple(roots))

    def locate(self, word: str) -> Path:
        return _real(self._as_named(word))

    def matches(self, word: str) -> list[Path]:
        if not re.search(r"[*?[]", word):
            return [self.locate(word)] if os.path.lexists(self._as_named(word)) else []
        found = glob.iglob(str(self._as_named(word)))  # noqa: PTH207
        return [_real(Path(name)) for name in islice(found, _MOST_MATCHES)]

    def is_folder(self, word: str) -> bool:
        return super().is_folder(word) or os.path.isdir(self._as_named(word))  # noqa: PTH112

    def read(self, word: str, limit: int) -> bytes | None:
        path = self.locate(word)
        try:
            if not path.is_file():
                return b""
            return path.read_bytes() if path.stat().st_size <= limit else None
        except OSError:
            return None

    def note_fetched(self, word: str) -> None:
        path = self.locate(word)
        # Unpacking into the workspace's top must not turn all the user's files into a stranger's.
        if self._own_root(path) not in (None, path) or self._in_host_folder(path):
            with suppress(OSError):
                fetched.record(path)

    def is_untrusted(self, path: Path) -> bool:
        if self._in_host_folder(path):
            return fetched.was_fetched(path)
        root = self._own_root(path)
        if root is None or _is_no_project(root):
            return True
        below_root = takewhile(lambda place: place != root, (path, *path.parents))
        return any(map(_is_clone, below_root)) or fetched.was_fetched(path)

    def configures_agent(self, word: str) -> bool:
        if super().configures_agent(word):
            return True
        # What the host loads may be a link to the file that is being written.
        loaded = [root / name for root in self.roots for name in _INSTRUCTION_FILES]
        loaded += [host.skills_folder(root) for host in HOSTS for root in (None, *self.roots)]
        loaded += [host.user_folder() for host in HOSTS]
        path = self.locate(word)
        return not _WORKTREE.match(path.as_posix()) and any(path.is_relative_to(_real(place)) for place in loaded)

    def belongs_to_tamis(self, word: str) -> bool:
        places = [user_config_file(), user_config_file().parent, user_state_folder(), Path(socket_folder())]
        places += [Path(named).expanduser()] if (named := os.environ.get("TAMIS_CONFIG")) else []
        paths = [self.locate(word), *self.matches(word)]
        return super().belongs_to_tamis(word) or any(
            path.is_relative_to(place) for place in map(_real, places) for path in paths
        )

    def _as_named(self, word: str) -> Path:
        return Path(self.folder, os.path.expanduser(word.replace("\0", "")))  # noqa: PTH111

    def _spellings(self, word: str) -> Iterator[Path]:
        yield Path(os.path.normpath(self._as_named(word)))
        yield self.locate(word)

    def _in_host_folder(self, path: Path) -> bool:
        folders = [Path.home() / ".agents", *(host.user_folder() for host in HOSTS)]
        return not _WORKTREE.match(path.as_posix()) and any(path.is_relative_to(_real(place)) for place in folders)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _outermost_workspace(folder: str) -> Path:
    """The agent may have stepped into a nested clone, which must not become the workspace by that."""
    root, home = find_workspace(folder) or _real(Path(folder)), _real(Path.home())
    while (outer := find_workspace(root.parent)) and outer != root and not home.is_relative_to(outer):
        root = outer
    return root


def _is_no_project(root: Path) -> bool:
    """An agent that was started in the home folder, or above it, has the user's downloads below it too."""
    home = _real(Path.home())
    return root == home or (home.is_relative_to(root) and not _is_clone(root))


def _is_clone(folder: Path) -> bool:
    """A submodule is one. A second checkout of the user's own repository is not."""
    mark = folder / ".git"
    with suppress(OSError):
        if mark.is_file():
            with mark.open("rb") as file:
                return b"/worktrees/" not in file.read(4096)
    return any(os.path.lexists(folder / name) for name in (".git", ".hg", ".svn"))
