"""The history of flagged sources: its interface, and the store that is a Markdown file."""

import errno
import json
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from tamis._config.places import user_state_folder
from tamis._sanitize.entries import Entry
from tamis._sanitize.types import Name
from tamis._state.files import locked, read_state, write_atomically
from tamis._state.sources_page import Page

WORKSPACE_FILE = Path("docs/security/flagged-sources.md")
Change = Callable[[Entry], Entry | None]


class Found(NamedTuple):
    entries: dict[str, Entry]  # by identity
    warnings: tuple[str, ...] = ()
    complete: bool = True  # False when only the entries that were asked for are there


class History(Protocol):
    """Every failure is an OSError."""

    def look_up(self, identities: Collection[str] | None = None) -> Found:
        """At least these entries, where they exist; all of them when none is named."""

    def update(self, keys: Sequence[Name], change: Change) -> None:
        """Change these entries in one step. A missing one starts empty, and None removes one."""


class Snapshot:
    """The history as it was at the start of a run, so that the order of the inputs does not matter."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._found = Found({}, complete=False)
        self._asked: set[str] = set()

    def look_up(self, identities: Collection[str] | None = None) -> Found:
        """An entry is always looked up before it is changed, so its first reading is the one from before the run."""
        if not self._found.complete and (identities is None or not self._asked.issuperset(identities)):
            fresh = self._history.look_up(identities)
            self._found.entries.update({name: each for name, each in fresh.entries.items() if name not in self._asked})
            self._found = fresh._replace(entries=self._found.entries)
            self._asked.update(identities or ())
        return self._found

    def update(self, keys: Sequence[Name], change: Change) -> None:
        self._history.update(keys, change)


class MarkdownHistory:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._cached: tuple[tuple[int, ...], Found] | None = None

    @classmethod
    def of_user(cls) -> "MarkdownHistory":
        return cls(user_state_folder() / WORKSPACE_FILE.name)

    @classmethod
    def of_workspace(cls, workspace: Path) -> "MarkdownHistory":
        return cls(workspace / WORKSPACE_FILE)

    def look_up(self, identities: Collection[str] | None = None) -> Found:
        try:
            status = self.path.lstat()
        except FileNotFoundError:
            return Found({})
        stamp, cached = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns), self._cached
        if cached is None or cached[0] != stamp:
            page = Page(self._read()[0])
            self._cached = cached = stamp, Found(page.entries(), page.warnings)
        return cached[1]

    def update(self, keys: Sequence[Name], change: Change) -> None:
        with locked(self.path):
            text, encoding = self._read()
            page = Page(text)
            for key in keys:
                page.update(key, change)
            data = page.render().encode(encoding, "surrogateescape")
            write_atomically(self.path, data)
            if read_state(self.path) != data:
                raise OSError(errno.EIO, "What was written did not read back")

    def _read(self) -> tuple[str, str]:
        """Bytes that are not UTF-8, such as a note saved in a legacy encoding, are carried through unchanged."""
        data = read_state(self.path) or b""
        encoding = json.detect_encoding(data)
        try:
            return data.decode(encoding, "surrogateescape"), encoding
        except UnicodeDecodeError:
            raise OSError(errno.EILSEQ, "It is malformed: not text") from None
