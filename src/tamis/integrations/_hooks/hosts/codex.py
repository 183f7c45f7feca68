"""Codex. A reply with a key that it does not know fails the hook, and the original passes."""

from pathlib import Path
from typing import ClassVar

from tamis.integrations._hooks.event import Event, Json, Kind, Stage
from tamis.integrations._hooks.hosts.base import TIMEOUT_SECONDS, Host, grouped, text_blocks
from tamis.integrations._hooks.hosts.claude_code import permission


class Codex(Host):
    name = "codex"
    title = "Codex"
    folder = ".codex"
    folder_variable = "CODEX_HOME"
    settings_name = "hooks.json"
    stages: ClassVar = {"PreToolUse": Stage.BEFORE, "PostToolUse": Stage.AFTER}
    kinds: ClassVar = {"Bash": Kind.SHELL, "apply_patch": Kind.WRITE, "read_mcp_resource": Kind.MCP}
    covers = "MCP results, fetching commands, untrusted files; the write gate"
    gaps = (
        "web search, failed MCP calls, partial output of a running command, and MCP tool descriptions; "
        "it cannot ask, so CONDITIONAL is denied"
    )
    caveat = "Codex skips new or changed hooks until you trust them in /hooks."

    def recognises(self, payload: Json) -> bool:
        return "turn_id" in payload

    def event(self, payload: Json) -> Event:
        root = payload.get("workspace_cwd")
        remote = payload.get("tool_target_is_remote") is True
        return self._event(payload, "tool_response", remote=remote, roots=(root,) if isinstance(root, str) else ())

    def substitute(self, event: Event, text: str, notice: str) -> Json:
        return {"decision": "block", "reason": text, "systemMessage": notice}

    def deny(self, event: Event, reason: str) -> Json:
        return permission("deny", reason)

    def warn(self, event: Event, notice: str) -> Json:
        if event.name != "PostToolUse":
            return super().warn(event, notice)
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": notice}}

    def refuse_unread(self, reason: str) -> Json:
        return {"decision": "block", "reason": reason}

    def skills_folder(self, project: Path | None) -> Path:
        return (project or Path.home()) / ".agents" / "skills"

    def settings(self, command: str, *, fail_closed: bool = True) -> Json:
        handler = {"timeout": TIMEOUT_SECONDS} | ({"onFailure": "block"} if fail_closed else {})
        before = grouped("Bash|apply_patch|mcp__.*", command, **handler)
        after = grouped("Bash|read_mcp_resource|mcp__.*", command, **handler)
        return {"hooks": {"PreToolUse": before, "PostToolUse": after}}

    def sample_result(self, text: str) -> Json:
        call = {"tool_name": "mcp__doctor__probe", "tool_input": {}, "tool_response": {"content": text_blocks(text)}}
        return {"hook_event_name": "PostToolUse", "turn_id": "doctor", **call}

    def sample_command(self, command: str) -> Json:
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return {"hook_event_name": "PreToolUse", "turn_id": "doctor", **call}
