"""LangChain and LangGraph: `create_agent(model, tools, middleware=[TamisMiddleware()])`."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

from tamis._api.sanitizer import Sanitizer
from tamis.integrations._tool_results import File, ToolResults, needs_extra

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
    from langchain_core.messages import ToolMessage
    from langgraph.types import Command

__all__ = ["TamisMiddleware"]

_MEDIA = ("image", "image_url", "audio", "video")


class TamisMiddleware(AgentMiddleware[Any, Any]):
    """Cleans every tool's result before the model reads it. `skip` names the tools that you trust.

    For a LangGraph `ToolNode`, pass this object's `wrap_tool_call` and `awrap_tool_call`.
    """

    def __init__(self, *, sanitizer: Sanitizer | None = None, skip: Collection[str] = ()) -> None:
        super().__init__()
        self._results = ToolResults(sanitizer, skip)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return self._cleaned(handler(request), request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        return await asyncio.to_thread(self._cleaned, await handler(request), request)

    def _cleaned(self, result: Any, request: ToolCallRequest) -> Any:
        """A tool may answer with a command, whose update holds its message among other state."""
        if isinstance(result, ToolMessage):
            return self._message(result, request) if result.tool_call_id == request.tool_call["id"] else result
        if isinstance(result, Command):
            return replace(result, update=self._cleaned(result.update, request))
        if type(result) in (list, tuple):
            return type(result)(self._cleaned(item, request) for item in result)
        if type(result) is not dict:
            return result
        if "tool_call_id" in result and result["tool_call_id"] == request.tool_call["id"]:
            message = ToolMessage(result.get("content", ""), tool_call_id=result["tool_call_id"])
            return result | {"content": self._message(message, request).content}
        return {key: self._cleaned(item, request) for key, item in result.items()}

    def _message(self, message: ToolMessage, request: ToolCallRequest) -> ToolMessage:
        blocks = [message.content] if isinstance(message.content, str) else message.content
        parts = [part for block in blocks for part in _parts(block)]
        cleaned = self._results.clean(parts, request.tool_call["name"], request.tool_call["args"])
        if cleaned.withheld:
            return message.model_copy(update={"content": cleaned.withheld, "status": "error", "artifact": None})
        if cleaned.parts == parts:
            return message
        remaining = iter(cleaned.parts)
        content = [_rebuilt(block, remaining) for block in blocks]
        return message.model_copy(update={"content": content[0] if isinstance(message.content, str) else content})


def _parts(block: str | dict[str, Any]) -> tuple[Any, Any]:
    """A block's text or file, and the rest of it."""
    if isinstance(block, str):
        return block, None
    if block.get("type") in _MEDIA:
        return None, None
    key = next((key for key in ("text", "base64") if isinstance(block.get(key), str)), None)
    if key is None:
        return None, block
    rest = {name: value for name, value in block.items() if name != key}
    return block[key] if key == "text" else File(block[key]), rest


def _rebuilt(block: str | dict[str, Any], cleaned: Iterator[Any]) -> Any:
    body, rest = next(cleaned), next(cleaned)
    if isinstance(block, str):
        return body
    if isinstance(body, File):
        return rest | {"base64": body.data}
    if body is None:
        return rest or block
    return rest | {"text": body} if "text" in block else {"type": "text", "text": body}
