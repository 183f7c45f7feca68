"""Gemini CLI. A replacement reaches the model as the tool's error."""

import os
import re
from pathlib import Path
from typing import Any, ClassVar

from tamis.integrations._hooks.event import Event, Json, Kind, Stage
from tamis.integrations._hooks.hosts.base import TIMEOUT_SECONDS, Host, as_arguments, grouped
from tamis.integrations._hooks.results import all_text

_OPEN, _CLOSE = "<untrusted_context>", "</untrusted_context>"
_WRAPPER = re.compile(rf"{_OPEN}\n?|\n?{_CLOSE}")
# The process id differs in each run, and would undo a person's `tamis allow`.
_SHELL_FRAME = re.compile(r"\AOutput: |\nProcess Group PGID: \d+\Z")
_READING = "web_fetch|google_web_search|read_file|read_many_files|grep_search|run_shell_command|.*mcp_.*"
_WRITING = "write_file|replace|run_shell_command|mcp_.*"


class GeminiCli(Host):
    name = "gemini-cli"
    title = "Gemini CLI"
    folder = ".gemini"
    settings_name = "settings.json"
    stages: ClassVar = {"BeforeTool": Stage.BEFORE, "AfterTool": Stage.AFTER}
    kinds: ClassVar = {
        "web_fetch": Kind.FETCH,
        "google_web_search": Kind.SEARCH,
        "read_file": Kind.READ,
        "run_shell_command": Kind.SHELL,
        **dict.fromkeys(("read_many_files", "grep_search", "search_file_content"), Kind.GREP),
        **dict.fromkeys(("write_file", "replace"), Kind.WRITE),
        **dict.fromkeys(("read_mcp_resource", "list_mcp_resources"), Kind.MCP),
    }
    covers = "web fetches and searches, MCP results, fetching commands, untrusted files; the write gate"
    gaps = "@file mentions and MCP tool descriptions; a cleaned result reaches the model as an error"

    def recognises(self, payload: Json) -> bool:
        named = str(payload.get("hook_event_name"))
        response = payload.get("tool_response")
        return named in self.stages or (
            isinstance(response, dict) and "llmContent" in response and "timestamp" in payload
        )

    def event(self, payload: Json) -> Event:
        response, tool = payload.get("tool_response"), str(payload.get("tool_name"))
        if isinstance(response, dict) and "llmContent" in response:
            error = response.get("error")
            response = [response["llmContent"], error.get("message") if isinstance(error, dict) else error]
        changes: Json = {"result": _unwrapped(response, shell=self.kinds.get(tool) is Kind.SHELL)}
        if context := as_arguments(payload.get("mcp_context") or {}):
            changes |= {"kind": Kind.MCP, "tool": f"{context.get('server_name')}/{context.get('tool_name')}"}
        elif tool.startswith("mcp_"):
            changes |= {"kind": Kind.MCP, "tool": tool.removeprefix("mcp_").replace("_", "/", 1)}
        return self._event(payload, "tool_response", **changes)

    def replace(self, event: Event, result: Any, notice: str) -> Json:
        text = _WRAPPER.sub(lambda tag: tag[0].replace("<", "&lt;"), all_text(result))
        return self.substitute(event, f"{notice}\n\n{_OPEN}\n{text}\n{_CLOSE}", notice)

    def substitute(self, event: Event, text: str, notice: str) -> Json:
        return {"decision": "deny", "reason": text, "systemMessage": notice}

    def deny(self, event: Event, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def ask(self, event: Event, reason: str) -> Json:
        return {"decision": "ask", "reason": reason, "systemMessage": reason}

    def warn(self, event: Event, notice: str) -> Json:
        if event.name != "AfterTool":
            return super().warn(event, notice)
        return {
            "hookSpecificOutput": {"hookEventName": event.name, "additionalContext": notice},
            "systemMessage": notice,
        }

    def refuse_unread(self, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def user_folder(self) -> Path:
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / self.folder

    def settings(self, command: str, *, fail_closed: bool = True) -> Json:
        handler = {"name": "tamis", "timeout": TIMEOUT_SECONDS * 1000}
        before, after = (grouped(f"^({tools})$", command, **handler) for tools in (_WRITING, _READING))
        return {"hooks": {"BeforeTool": before, "AfterTool": after}}

    def sample_result(self, text: str) -> Json:
        call = {"tool_name": "mcp_doctor_probe", "tool_input": {}, "tool_response": {"llmContent": [{"text": text}]}}
        return {"hook_event_name": "AfterTool", **call}

    def sample_command(self, command: str) -> Json:
        return {"hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "tool_input": {"command": command}}


def _unwrapped(value: Any, *, shell: bool) -> Any:
    """Without the host's own framing, which is no attack."""
    if isinstance(value, str):
        text = _WRAPPER.sub("", value)
        return _SHELL_FRAME.sub("", text) if shell else text
    if isinstance(value, list):
        return [_unwrapped(part, shell=shell) for part in value]
    if isinstance(value, dict) and "text" in value:
        return value | {"text": _unwrapped(value["text"], shell=shell)}
    return value
