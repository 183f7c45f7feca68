"""Copilot CLI. Its own payloads name no event; for Claude-format hooks it sends snake_case ones that do."""

import re
from pathlib import Path
from typing import ClassVar

from tamis.integrations._hooks.event import Event, Json, Kind, Stage
from tamis.integrations._hooks.hosts.base import TIMEOUT_SECONDS, Host
from tamis.integrations._hooks.hosts.claude_code import ClaudeCode

_SNAKE_CASE = {
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_result",
    "workingDirectory": "cwd",
}


class CopilotCli(Host):
    name = "copilot-cli"
    title = "Copilot CLI"
    folder = ".copilot"
    folder_variable = "COPILOT_HOME"
    settings_name = "hooks/tamis.json"
    stages: ClassVar = {
        **ClaudeCode.stages,
        **{name[0].lower() + name[1:]: stage for name, stage in ClaudeCode.stages.items()},
    }
    kinds: ClassVar = {
        **ClaudeCode.kinds,
        "web_fetch": Kind.FETCH,
        "web_search": Kind.SEARCH,
        "view": Kind.READ,
        **dict.fromkeys(("grep", "rg"), Kind.GREP),
        **{f"{verb}{shell}": Kind.SHELL for verb in ("", "read_", "write_") for shell in ("bash", "powershell")},
        **dict.fromkeys(("create", "edit", "str_replace_editor", "apply_patch"), Kind.WRITE),
    }
    covers = "web fetches and searches, MCP results, fetching commands, untrusted files; the write gate"
    gaps = "the output of a failed call (a warning is added), @file mentions, and MCP tool descriptions"

    def recognises(self, payload: Json) -> bool:
        return not payload.keys().isdisjoint(("sessionId", "toolName", "tool_result")) or (
            "timestamp" in payload and "tool_name" in payload and "tool_use_id" not in payload
        )

    def event(self, payload: Json) -> Event:
        payload = {_SNAKE_CASE.get(key, key): value for key, value in payload.items()}
        tool, result = str(payload.get("tool_name", "")), payload.get("tool_result", payload.get("error"))
        if tool and "hook_event_name" not in payload:
            after = "postToolUse" if "tool_result" in payload else "postToolUseFailure"
            payload["hook_event_name"] = "preToolUse" if result is None else after
        if isinstance(result, dict):
            result = result.get("textResultForLlm", result.get("text_result_for_llm", result))
        changes: Json = {"result": result}
        if re.search(r"[-/]", tool) and not tool.startswith("mcp__"):  # only MCP tools have a server's name in front
            changes["kind"] = Kind.MCP
        elif isinstance(arguments := payload.get("tool_input"), dict) and arguments.get("command") == "view":
            changes["kind"] = Kind.READ if self.kinds.get(tool) is Kind.WRITE else self.kinds.get(tool, Kind.OTHER)
        return self._event(payload, "tool_result", **changes)

    def substitute(self, event: Event, text: str, notice: str) -> Json:
        return {"modifiedResult": {"resultType": "success", "textResultForLlm": text}}

    def deny(self, event: Event, reason: str) -> Json:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}

    def ask(self, event: Event, reason: str) -> Json:
        return {"permissionDecision": "ask", "permissionDecisionReason": reason}

    def warn(self, event: Event, notice: str) -> Json:
        return {"additionalContext": notice}

    def refuse_unread(self, reason: str) -> Json:
        event = Event("", Stage.OTHER)
        return self.deny(event, reason) | self.substitute(event, reason, reason)

    def settings_folder(self, project: Path | None) -> Path:
        return project / ".github" if project else self.user_folder()

    def settings(self, command: str, *, fail_closed: bool = True) -> Json:
        # No matcher: MCP tools have no prefix in common.
        handler = {"type": "command", "command": command, "timeoutSec": TIMEOUT_SECONDS}
        return {
            "version": 1,
            "hooks": {name: [handler] for name in ("preToolUse", "postToolUse", "postToolUseFailure")},
        }

    def sample_result(self, text: str) -> Json:
        result = {"resultType": "success", "textResultForLlm": text}
        return {"sessionId": "doctor", "toolName": "doctor-probe", "toolArgs": {}, "toolResult": result}

    def sample_command(self, command: str) -> Json:
        return {"sessionId": "doctor", "toolName": "bash", "toolArgs": {"command": command}}
