"""Claude Code's HTTP hook. It shows the model the original on any error, so every answer here is a 200."""

import asyncio
import json
import re
from typing import Any

from fastapi import APIRouter, Request
from starlette.responses import Response

from tamis.integrations._hooks.failure import withhold as withhold_event
from tamis.integrations._hooks.hosts import CLAUDE_CODE
from tamis.integrations._hooks.respond import respond
from tamis.integrations._service.service import Service, answer

PATH = "/v1/hooks/claude-code"
ANY_OBJECT = {"requestBody": {"content": {"application/json": {"schema": {"type": "object"}}}}}
_AFTER_A_TOOL = "PostToolUse"
_NAME = re.compile(rb'"(hook_event_name|tool_name)"\s*:\s*"([\w.-]{1,200})"')
_RESULT_OPENING = re.compile(rb'"tool_response"\s*:\s*(.)', re.DOTALL)


def routes(service: Service) -> APIRouter:
    router, settings = APIRouter(tags=["agents"]), service.settings.hooks

    def reply_to(body: bytes) -> Any:
        try:
            payload = json.loads(body)
        except (ValueError, RecursionError):
            return withhold(service, body, "the request is not valid JSON")
        if missing := _missing_field(payload):
            return withhold(service, body, f"missing required arg: {missing}")
        return respond(payload, service.sanitizer, service.scanner, file_system=False, named=CLAUDE_CODE)

    @router.post(PATH, openapi_extra=ANY_OBJECT)
    async def claude_code_hook(request: Request) -> Response:
        """Answers one hook event as `tamis hook` would, without opening any path in it."""
        body = await request.body()
        try:
            return answer(await asyncio.wait_for(service.run(lambda: reply_to(body)), settings.deadline_seconds))
        except TimeoutError:
            return answer(withhold(service, body, "checking it took too long"))

    return router


def withhold(service: Service, body: bytes, why: str) -> Any:
    """Claude Code ignores a reply that lacks the tool's shape, so the tool is sought even in a body that is cut off."""
    payload: dict[str, Any] = {}
    for name, value in _NAME.findall(body):
        payload.setdefault(name.decode(), value.decode())
    payload.setdefault("hook_event_name", _AFTER_A_TOOL)
    opening = _RESULT_OPENING.search(body)
    shapes: dict[bytes, Any] = {b"[": [], b"{": {}}
    if payload["hook_event_name"] == _AFTER_A_TOOL:
        payload["tool_response"] = shapes.get(opening[1], "") if opening else ""
    return withhold_event(payload, why, named=CLAUDE_CODE, let_pass=service.settings.hooks.on_error == "pass")


def _missing_field(payload: Any) -> str | None:
    if not isinstance(payload, dict) or not isinstance(payload.get("hook_event_name"), str):
        return "hook_event_name"
    if payload["hook_event_name"] in (_AFTER_A_TOOL, "PreToolUse") and not isinstance(payload.get("tool_name"), str):
        return "tool_name"
    return "tool_response" if payload["hook_event_name"] == _AFTER_A_TOOL and "tool_response" not in payload else None
