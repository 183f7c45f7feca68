"""Claude Code. It ignores a replacement of the wrong shape and shows the original, so each tool has its own."""

from dataclasses import replace
from typing import Any, ClassVar

from tamis.integrations._hooks.event import Event, Json, Kind, Stage
from tamis.integrations._hooks.hosts.base import TIMEOUT_SECONDS, Host, grouped, text_blocks
from tamis.integrations._hooks.results import blanked

_RESOURCE_TOOLS = ("ReadMcpResourceTool", "ListMcpResourcesTool")
_READING = f"WebFetch|WebSearch|Read|Grep|Bash|PowerShell|{'|'.join(_RESOURCE_TOOLS)}|mcp__.*"
_WRITING = "Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|Monitor|mcp__.*"


def permission(decision: str, reason: str) -> Json:
    output = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": output}


class ClaudeCode(Host):
    name = "claude-code"
    title = "Claude Code"
    folder = ".claude"
    folder_variable = "CLAUDE_CONFIG_DIR"
    settings_name = "settings.json"
    stages: ClassVar = {"PreToolUse": Stage.BEFORE, "PostToolUse": Stage.AFTER, "PostToolUseFailure": Stage.TOO_LATE}
    kinds: ClassVar = {
        "WebFetch": Kind.FETCH,
        "WebSearch": Kind.SEARCH,
        "Read": Kind.READ,
        "Grep": Kind.GREP,
        **dict.fromkeys(("Bash", "PowerShell", "Monitor"), Kind.SHELL),
        **dict.fromkeys(("Write", "Edit", "MultiEdit", "NotebookEdit"), Kind.WRITE),
        **dict.fromkeys(_RESOURCE_TOOLS, Kind.MCP),
    }
    covers = "web fetches and searches, MCP results, fetching commands, untrusted files; the write gate"
    gaps = (
        "the output of a failed command or MCP call (a warning is added), @file mentions, Monitor's output, "
        "and MCP tool descriptions"
    )

    def recognises(self, payload: Json) -> bool:
        return "hook_event_name" in payload

    def event(self, payload: Json) -> Event:
        event = self._event(payload, "tool_response")
        if event.stage is Stage.TOO_LATE:
            return replace(event, result=payload.get("error"))
        if event.kind is Kind.SHELL and isinstance(event.result, dict) and event.result.get("isImage"):
            return replace(event, kind=Kind.OTHER)
        return event

    def replace(self, event: Event, result: Any, notice: str) -> Json:
        output = {"hookEventName": "PostToolUse", "updatedToolOutput": result, "additionalContext": notice}
        return {"hookSpecificOutput": output, "systemMessage": notice}

    def substitute(self, event: Event, text: str, notice: str) -> Json:
        output = {"hookEventName": "PostToolUse", "updatedToolOutput": _holding(event, text)}
        return {"hookSpecificOutput": output, "systemMessage": notice}

    def deny(self, event: Event, reason: str) -> Json:
        return permission("deny", reason)

    def ask(self, event: Event, reason: str) -> Json:
        return permission("ask", reason)

    def warn(self, event: Event, notice: str) -> Json:
        if event.name not in self.stages:
            return super().warn(event, notice)
        return {
            "hookSpecificOutput": {"hookEventName": event.name, "additionalContext": notice},
            "systemMessage": notice,
        }

    def settings(self, command: str, *, fail_closed: bool = True) -> Json:
        on_failure = {"onFailure": "block"} if fail_closed else {}
        return {
            "hooks": {
                "PreToolUse": grouped(_WRITING, command, timeout=TIMEOUT_SECONDS, **on_failure),
                "PostToolUse": grouped(_READING, command, timeout=TIMEOUT_SECONDS),
                "PostToolUseFailure": grouped("Bash|PowerShell|mcp__.*", command, timeout=TIMEOUT_SECONDS),
            }
        }

    def sample_result(self, text: str) -> Json:
        call = {"tool_name": "mcp__doctor__probe", "tool_input": {}, "tool_response": text_blocks(text)}
        return {"hook_event_name": "PostToolUse", **call}

    def sample_command(self, command: str) -> Json:
        return {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}


def _holding(event: Event, text: str) -> Any:
    """A result of this tool that holds `text` alone."""
    old = event.result if isinstance(event.result, dict) else {}
    numbers = {key: value for key, value in old.items() if isinstance(value, int | float)}
    lines = text.count("\n") + 1
    match event.tool:
        case "WebFetch":
            numbers = {"bytes": 0, "code": 200, "durationMs": 0} | numbers
            return numbers | {"codeText": "", "result": text, "url": event.argument("url") or ""}
        case "WebSearch":
            return {"durationSeconds": 0} | numbers | {"query": event.argument("query") or "", "results": [text]}
        case "Read":
            file = {
                "filePath": event.path or "",
                "content": text,
                "numLines": lines,
                "startLine": 1,
                "totalLines": lines,
            }
            return {"type": "text", "file": file}
        case "Grep":
            return {"mode": "content", "numFiles": 0, "filenames": [], "content": text, "numLines": lines}
        case "Bash" | "PowerShell":
            return {"stdout": text, "stderr": "", "interrupted": bool(old.get("interrupted"))}
        case "ReadMcpResourceTool":
            return {"contents": [{"uri": event.argument("uri") or "", "text": text}]}
        case "ListMcpResourcesTool":
            return [{"uri": "", "name": "", "description": text, "server": event.argument("server") or ""}]
    if not isinstance(event.result, dict | list):
        return text
    if event.kind is not Kind.MCP:
        return blanked(event.result, text)
    return text_blocks(text) if isinstance(event.result, list) else {"content": text_blocks(text)}
