"""Cursor. It lets a hook rewrite MCP results and refuse a file; other output can only be warned of."""

import json
from dataclasses import replace
from typing import Any, ClassVar

from tamis.integrations._hooks.event import Event, Json, Kind, Stage
from tamis.integrations._hooks.hosts.base import TIMEOUT_SECONDS, Host, decoded, text_blocks
from tamis.integrations._hooks.results import all_text

_READ, _SHELL = "beforeReadFile", "beforeShellExecution"


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    folder = ".cursor"
    settings_name = "hooks.json"
    stages: ClassVar = {
        **dict.fromkeys(("preToolUse", _SHELL), Stage.BEFORE),
        **dict.fromkeys(("postToolUse", _READ), Stage.AFTER),
        "postToolUseFailure": Stage.TOO_LATE,
    }
    kinds: ClassVar = {
        "Shell": Kind.SHELL,
        "Fetch": Kind.FETCH,
        "Read": Kind.READ,
        "Write": Kind.WRITE,
        "Delete": Kind.DELETE,
    }
    covers = "MCP results, untrusted files; the write gate"
    gaps = (
        "shell output (a warning is added), web fetches and searches, Grep, MCP resources and tool descriptions; "
        "it can ask only about a command, so a CONDITIONAL write is denied"
    )

    def recognises(self, payload: Json) -> bool:
        named = str(payload.get("hook_event_name"))
        return "cursor_version" in payload or "conversation_id" in payload or named in (_READ, _SHELL)

    def event(self, payload: Json) -> Event:
        listed = payload.get("workspace_roots")
        roots = tuple(root for root in listed if isinstance(root, str)) if isinstance(listed, list) else ()
        event = self._event(payload, "tool_output", roots=roots, result=decoded(payload.get("tool_output")))
        event = replace(event, folder=event.folder or next(iter(roots), ""))
        if event.name == _READ:
            return replace(event, kind=Kind.READ, arguments=payload, result=payload.get("content"))
        if event.name == _SHELL:
            return replace(event, kind=Kind.SHELL, arguments={"command": payload.get("command")})
        if event.tool.startswith("MCP:"):
            server = payload.get("mcp_server_name")
            event = replace(
                event, kind=Kind.MCP, tool=(f"{server}/" if server else "") + event.tool.removeprefix("MCP:")
            )
        if event.stage is Stage.TOO_LATE:
            return replace(event, result=payload.get("error_message"))
        if event.stage is Stage.AFTER and event.kind is not Kind.MCP:
            return replace(event, stage=Stage.TOO_LATE)
        return event

    def replace(self, event: Event, result: Any, notice: str) -> Json:
        if event.name == _READ:
            return super().replace(event, result, notice)
        # Cursor would print any other block as JSON, a picture's base64 included.
        table = result if isinstance(result, dict) else {}
        blocks = table["content"] if isinstance(table.get("content"), list) else [result]
        texts = [all_text(block) or "[Tamis: Cursor cannot keep a picture in a cleaned result.]" for block in blocks]
        output = {"content": text_blocks(*texts, notice), "isError": bool(table.get("isError"))}
        return {"updated_mcp_tool_output": output}

    def substitute(self, event: Event, text: str, notice: str) -> Json:
        if event.name == _READ:
            return {"permission": "deny", "user_message": text}
        return {"updated_mcp_tool_output": {"content": text_blocks(text), "isError": text == notice}}

    def deny(self, event: Event, reason: str) -> Json:
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def ask(self, event: Event, reason: str) -> Json | None:
        # preToolUse accepts `ask` too, but then runs the tool.
        return {"permission": "ask", "user_message": reason} if event.name == _SHELL else None

    def warn(self, event: Event, notice: str) -> Json:
        return {"additional_context" if event.name.startswith("postToolUse") else "user_message": notice}

    def refuse_unread(self, reason: str) -> Json:
        output = {"content": text_blocks(reason), "isError": True}
        return {"permission": "deny", "user_message": reason, "updated_mcp_tool_output": output}

    def settings(self, command: str, *, fail_closed: bool = True) -> Json:
        handler = {"command": command, "timeout": TIMEOUT_SECONDS}
        guard = handler | {"failClosed": fail_closed}
        hooks = {
            "preToolUse": [guard | {"matcher": "Write|Delete|MCP:.*"}],
            _SHELL: [guard],
            _READ: [guard],
            "postToolUse": [handler | {"matcher": "Shell|MCP:.*"}],
            "postToolUseFailure": [handler | {"matcher": "Shell"}],
        }
        return {"version": 1, "hooks": hooks}

    def sample_result(self, text: str) -> Json:
        call = {"tool_name": "MCP:probe", "tool_input": {}, "tool_output": json.dumps({"content": text_blocks(text)})}
        return {"hook_event_name": "postToolUse", "conversation_id": "doctor", **call}

    def sample_command(self, command: str) -> Json:
        return {"hook_event_name": _SHELL, "conversation_id": "doctor", "command": command}
