"""The two tools of `tamis mcp serve`. A model reads what they return, so no error repeats an argument."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tamis._api.request import TIERS
from tamis._api.sanitizer import Sanitizer
from tamis._api.scanner import Scanner
from tamis._config.load import Config
from tamis._errors import InputError
from tamis._scan.types import Policy
from tamis._types import Format, SourceType
from tamis.integrations._hooks.event import Json


def _text(description: str, choices: Any = None) -> Json:
    return {"type": "string", "description": description} | ({"enum": list(map(str, choices))} if choices else {})


def _switch(description: str, default: bool) -> Json:
    return {"type": "boolean", "description": description, "default": default}


def _tool(name: str, description: str, required: list[str], **properties: Json) -> Json:
    schema = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    hints = {"destructiveHint": False, "openWorldHint": False}
    return {"name": name, "description": description, "inputSchema": schema, "annotations": hints}


TOOLS = (
    _tool(
        "sanitize",
        "Cuts planted instructions (prompt injection) out of untrusted content, such as a web page, a search result "
        "or a file of a cloned repository. Returns the cleaned content with a report, or withholds the content.",
        ["source_type", "source_identifier"],
        content=_text("The text itself. Required, unless `path` is given."),
        path=_text("A file inside the workspace, in place of `content`."),
        source_type=_text(f"Where it came from: one of {', '.join(SourceType)}."),
        source_identifier=_text("The URL or path that it came from. It is never opened."),
        model_override=_text("The tier of the optional LLM pass.", TIERS),
        strict_mode=_switch("Raises every finding one level.", False),
        format=_text("Inferred when left out.", Format),
        history=_switch("Whether earlier incidents count, and a new one is recorded.", True),
    ),
    _tool(
        "scan",
        "Judges a third-party skill before it is installed. Returns PASS, CONDITIONAL or FAIL, with red flags and a "
        "`next_action`. It runs nothing, and returns no text of the skill.",
        [],
        path=_text("The skill's folder, file or archive, inside the workspace. Required, unless `content` is given."),
        content=_text("The text of a SKILL.md, in place of `path`."),
        source_url=_text("Where the skill came from. It is never fetched."),
        policy=_text("`checklist` fails on any listed pattern, whatever its context.", Policy),
        strict=_switch("Turns CONDITIONAL into FAIL.", False),
        log=_switch("Whether the scan is recorded in the provenance log.", True),
    ),
)


class Answer(NamedTuple):
    text: str
    data: Json


@dataclass(frozen=True)
class Tools:
    sanitizer: Sanitizer
    scanner: Scanner
    workspace: Path | None

    @classmethod
    def of(cls, config: Config) -> "Tools":
        sanitizer, scanner = Sanitizer._build(config), Scanner._build(config)
        scanner._detector = sanitizer._detector  # one model in memory
        return cls(sanitizer, scanner, config.workspace)

    def call(self, name: str, arguments: Json) -> Answer:
        given = _checked(name, arguments)
        if given.get("path") and given.get("content"):
            raise InputError("give `content` or `path`, not both")
        content, path = given.pop("content", None), given.pop("path", None)
        return (self._sanitize if name == "sanitize" else self._scan)(content, path, given)

    def _sanitize(self, content: Any, path: str | None, given: Json) -> Answer:
        # An absent argument becomes a blank one, which aborts.
        options: Any = {"source_type": "", "source_identifier": path or ""} | given
        if path:
            file = self._inside(path)
            if not file.is_file():
                raise InputError("`path` must be a regular file; give one file at a time")
            result = self.sanitizer.sanitize_file(file, **options)
        else:
            result = self.sanitizer.sanitize(content, **options)
        return Answer(result.to_markdown(), result.to_dict())

    def _scan(self, content: str | None, path: str | None, given: Json) -> Answer:
        if path:
            result = self.scanner.scan(self._inside(path), excerpts=False, **given)
        elif content is not None:
            result = self.scanner.scan_text(content, excerpts=False, **given)
        else:
            raise InputError("missing required arg: path; give it, or give `content`")
        return Answer(json.dumps(result.to_dict(), indent=1), result.to_dict())

    def _inside(self, word: str) -> Path:
        if self.workspace is None:
            raise InputError("there is no workspace, so no file may be read; start the server with --workspace DIR")
        if "\0" not in word:
            path = Path(os.path.realpath(self.workspace / word))
            if path.is_relative_to(self.workspace.resolve()) and os.path.lexists(path):
                return path
        raise InputError("`path` names nothing inside the workspace; give a path relative to it, or give `content`")


def _checked(name: str, arguments: Json) -> Json:
    schema = next((tool["inputSchema"]["properties"] for tool in TOOLS if tool["name"] == name), None)
    if schema is None:
        raise InputError("no such tool; use `sanitize` or `scan`")
    given = {key: value for key, value in arguments.items() if value is not None}
    if given.keys() - schema.keys():
        raise InputError(f"unknown argument; `{name}` takes {', '.join(schema)}")
    for key, value in given.items():
        if not isinstance(value, bool if schema[key]["type"] == "boolean" else str):
            raise InputError(f"`{key}` must be a {schema[key]['type']}")
    return given
