"""A Streamable HTTP server, reached through the official client's transport."""

import logging
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from typing import Any

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp.client.streamable_http import streamable_http_client
from mcp.shared import inbound
from mcp.shared.exceptions import SessionNotFoundError
from mcp.shared.message import ClientMessageMetadata, SessionMessage
from mcp_types import PROTOCOL_VERSION_META_KEY, JSONRPCResponse, jsonrpc_message_adapter

from tamis.integrations._hooks.event import Json
from tamis.integrations._mcp import wire

_CONNECT_SECONDS = 30
_CLOSED = (anyio.EndOfStream, anyio.ClosedResourceError, anyio.BrokenResourceError, CancelledError, RuntimeError)
_UNREACHABLE = 2


class HttpServer:
    def __init__(self, url: str, headers: Mapping[str, str], longest: int, tell: Callable[[str], None]) -> None:
        for library in ("mcp", "httpx2"):
            logging.getLogger(library).setLevel(logging.CRITICAL)  # their logs quote what the server sent
        self._tell, self._code = tell, 0
        self._handshake_id: object = object()
        self._version: str | None = None  # as agreed by `initialize`
        self._header_maps: dict[str, Mapping[tuple[str, ...], str]] = {}
        self._stack = ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)  # how long a call may take is the client's choice
        client = httpx2.AsyncClient(headers=dict(headers), timeout=timeout, event_hooks={"response": [self._on_reply]})
        self._stack.enter_context(self._portal.wrap_async_context_manager(client))
        transport = streamable_http_client(
            url, http_client=client, max_sse_event_size=longest, keep_open_on_network_error=True
        )
        self._incoming, self._outgoing = self._stack.enter_context(self._portal.wrap_async_context_manager(transport))

    def lines(self) -> Iterator[wire.Line]:
        while not self._code:
            try:
                item = self._portal.call(self._incoming.receive)
            except _CLOSED:
                return
            if isinstance(item, SessionMessage):
                self._learn(item)
                yield wire.Line(wire.encode(item.message.model_dump(by_alias=True, exclude_unset=True)))

    def send(self, line: bytes) -> None:
        value = wire.parse(line).value
        for message in value if isinstance(value, list) else [value]:
            try:
                checked = jsonrpc_message_adapter.validate_python(message)
            except ValueError:
                self._tell("a line from the client is not JSON-RPC, and was not sent")
                continue
            if message.get("method") == "initialize":
                self._handshake_id, self._version = message.get("id"), None
            metadata = ClientMessageMetadata(headers=self._headers_for(message))
            with suppress(*_CLOSED):
                self._portal.call(self._outgoing.send, SessionMessage(checked, metadata))

    def close(self) -> int:
        self._stack.close()
        return self._code

    def _headers_for(self, message: Json) -> dict[str, str]:
        """Over HTTP, parts of a request are repeated in headers. A client that speaks stdio sends none."""
        params = message.get("params") or {}
        version = params["_meta"].get(PROTOCOL_VERSION_META_KEY) if isinstance(params.get("_meta"), dict) else None
        if not isinstance(version, str):
            return {inbound.MCP_PROTOCOL_VERSION_HEADER: self._version} if self._version else {}
        headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: version, inbound.MCP_METHOD_HEADER: message["method"]}
        if isinstance(name := params.get(inbound.NAME_BEARING_METHODS.get(message["method"])), str):
            headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(name)
            if message["method"] == "tools/call":
                headers |= inbound.mcp_param_headers(self._header_maps.get(name, {}), params.get("arguments") or {})
        return headers

    def _learn(self, item: SessionMessage) -> None:
        if isinstance(item.message, JSONRPCResponse):
            result: Any = item.message.result
            if item.message.id == self._handshake_id and self._version is None:
                self._version = inbound.encode_header_value(str(result.get("protocolVersion")))
            for tool in result["tools"] if isinstance(result.get("tools"), list) else ():
                if isinstance(tool, dict) and not inbound.find_invalid_x_mcp_header(tool.get("inputSchema")):
                    self._header_maps[str(tool.get("name"))] = inbound.x_mcp_header_map(tool.get("inputSchema"))
        elif isinstance(getattr(item.metadata, "cause", None), httpx2.ConnectError | httpx2.ConnectTimeout):
            self._end("the server cannot be reached; check --url, and that it is running")
        elif getattr(item.metadata, "error_type", None) is SessionNotFoundError:
            self._end("the server has ended the session")

    def _end(self, why: str) -> None:
        self._code = _UNREACHABLE
        self._tell(why)

    async def _on_reply(self, reply: httpx2.Response) -> None:
        if reply.status_code in (401, 403):
            self._tell(f"the server answered HTTP {reply.status_code}; give it a valid token with --header")
