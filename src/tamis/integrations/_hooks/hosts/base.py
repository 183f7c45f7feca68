"""What Tamis needs to know of a host: how it speaks, and where its settings live."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from tamis.integrations._hooks.event import Event, Json, Kind, Stage, first_text
from tamis.integrations._hooks.results import all_text

TIMEOUT_SECONDS = 60


class Host(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    folder: ClassVar[str]  # in the home folder
    folder_variable: ClassVar[str | None] = None  # moves that folder
    settings_name: ClassVar[str]
    stages: ClassVar[Mapping[str, Stage]]
    kinds: ClassVar[Mapping[str, Kind]]
    covers: ClassVar[str]
    gaps: ClassVar[str]
    caveat: ClassVar[str] = ""

    @abstractmethod
    def recognises(self, payload: Json) -> bool: ...

    @abstractmethod
    def event(self, payload: Json) -> Event: ...

    @abstractmethod
    def substitute(self, event: Event, text: str, notice: str) -> Json:
        """The reply that gives the model `text` and nothing of the result."""

    @abstractmethod
    def deny(self, event: Event, reason: str) -> Json: ...

    @abstractmethod
    def settings(self, command: str, *, fail_closed: bool = True) -> Json:
        """What `install` merges into the host's settings."""

    @abstractmethod
    def sample_result(self, text: str) -> Json:
        """The payload after an MCP tool has returned `text`."""

    @abstractmethod
    def sample_command(self, command: str) -> Json:
        """The payload before a shell command runs."""

    def replace(self, event: Event, result: Any, notice: str) -> Json:
        """The reply that gives the model `result`, a cleaned copy of `event.result`."""
        return self.substitute(event, f"{notice}\n\n{all_text(result)}", notice)

    def ask(self, event: Event, reason: str) -> Json | None:
        """The reply that puts the call to the person, or None where the host cannot."""
        return None

    def warn(self, event: Event, notice: str) -> Json:
        """The reply that changes nothing and says something."""
        return {"systemMessage": notice}

    def refuse_unread(self, reason: str) -> Json | None:
        """The reply to a payload that cannot be read; None where exit code 2 says it best."""
        return None

    def user_folder(self) -> Path:
        moved = os.environ.get(self.folder_variable or "")
        return Path(moved).expanduser() if moved else Path.home() / self.folder

    def settings_folder(self, project: Path | None) -> Path:
        return project / self.folder if project else self.user_folder()

    def settings_file(self, project: Path | None) -> Path:
        return self.settings_folder(project) / self.settings_name

    def skills_folder(self, project: Path | None) -> Path:
        return self.settings_folder(project) / "skills"

    def _event(self, payload: Json, result_key: str, **changes: Any) -> Event:
        """The event of a payload with the usual keys; `changes` are the fields that this host keeps elsewhere."""
        name, tool = first_text(payload, "hook_event_name") or "", first_text(payload, "tool_name") or ""
        guess = Stage.AFTER if result_key in payload else Stage.BEFORE if "tool_input" in payload else Stage.OTHER
        fields: Json = {
            "name": name,
            "stage": self.stages.get(name, guess),
            "known": name in self.stages,
            "kind": self.kinds.get(tool, Kind.OTHER),
            "tool": tool,
            "arguments": as_arguments(payload.get("tool_input")),
            "result": payload.get(result_key),
            "folder": first_text(payload, "cwd") or "",
        }
        if tool.startswith("mcp__"):
            fields |= {"kind": Kind.MCP, "tool": tool.removeprefix("mcp__").replace("__", "/", 1)}
        return Event(**(fields | changes))


def decoded(value: Any) -> Any:
    """Some hosts send an object as a string of JSON."""
    try:
        return json.loads(value) if isinstance(value, str) and value.startswith(("{", "[")) else value
    except (ValueError, RecursionError):
        return value


def as_arguments(value: Any) -> Json:
    value = decoded(value)
    return value if isinstance(value, dict) else {"input": value}


def grouped(matcher: str, command: str, **handler: Any) -> list[Json]:
    """The nesting that Claude Code, Codex and Gemini CLI share."""
    return [{"matcher": matcher, "hooks": [{"type": "command", "command": command, **handler}]}]


def text_blocks(*texts: str) -> list[Json]:
    return [{"type": "text", "text": text} for text in texts]
