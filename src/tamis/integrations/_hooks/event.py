"""One hook call, in words that do not depend on the host."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

Json = dict[str, Any]

_PATH_KEYS = ("file_path", "path", "filePath", "absolute_path", "notebook_path", "dir_path", "relative_path")


class Stage(Enum):
    BEFORE = auto()  # the call can still be stopped
    AFTER = auto()  # the result can still be replaced
    TOO_LATE = auto()  # the model will see the result; only a warning can go with it
    OTHER = auto()  # nothing to stop or replace


class Kind(Enum):
    FETCH = auto()
    SEARCH = auto()
    MCP = auto()
    SHELL = auto()
    READ = auto()
    GREP = auto()
    WRITE = auto()
    DELETE = auto()
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class Event:
    name: str
    stage: Stage
    kind: Kind = Kind.OTHER
    tool: str = ""  # for MCP, server/tool
    arguments: Json = field(default_factory=dict, repr=False)
    result: Any = field(default=None, repr=False)  # the part that the model would see
    folder: str = ""
    roots: tuple[str, ...] = ()  # the folders that the host was opened on, where it says
    known: bool = True
    remote: bool = False  # the tool works on another machine's files

    def argument(self, *names: str) -> str | None:
        return first_text(self.arguments, *names)

    @property
    def path(self) -> str | None:
        return path_in(self.arguments)


def first_text(table: Json, *names: str) -> str | None:
    return next((table[name] for name in names if isinstance(table.get(name), str)), None)


def path_in(table: Json) -> str | None:
    return first_text(table, *_PATH_KEYS)
