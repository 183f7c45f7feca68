"""What every request passes before a route sees it: access, room in the queue, and the limit on its size."""

import asyncio
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tamis.integrations._service.access import denial
from tamis.integrations._service.service import Service, answer, log, refusal

# From the start of a request's body and a reason, the reply that makes this caller withhold the content.
Withhold = Callable[[bytes, str], Any]

_PROBES = ("/healthz", "/metrics")
_UPLOAD_SECONDS = 60
_ROOM_FOR_FIELDS = 65_536
_KEPT_FOR_WITHHOLDING = 262_144


class Trouble(NamedTuple):
    status: int
    cause: str
    message: str


_OVERLOAD = Trouble(503, "overload", "the service is overloaded; try again shortly")
_TOO_LARGE = Trouble(413, "too_large", "the request is too large")
_TOO_SLOW = Trouble(408, "too_slow", "the request took too long to arrive")
_INTERNAL = Trouble(500, "internal_error", "internal error")


class Gate:
    """`failing_closed` holds the routes whose callers would take an error status for leave to go ahead."""

    def __init__(
        self, app: ASGIApp, service: Service, routes: set[str], failing_closed: Mapping[str, Withhold]
    ) -> None:
        self._app, self._service, self._routes, self._failing_closed = app, service, routes, failing_closed
        self._settings = server = service.settings.server
        self._most_bytes = server.request_bytes or service.settings.limits.document_bytes + _ROOM_FOR_FIELDS
        self._capacity = server.threads + server.queue
        self._admitted = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        scope["path"] = scope["path"].rstrip("/") or "/"  # a hook would not follow a redirect
        route = scope["path"] if scope["path"] in self._routes else "other"
        started, status = time.perf_counter(), 0

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        body = bytearray()
        try:
            response = await self._pass_on(scope, receive, noting_status, body)
        except ClientDisconnect:
            return
        except Exception as error:  # its message and traceback could quote content
            log.error("%s failed: %s", route, type(error).__name__)
            response = None if status else self._refuse(route, _INTERNAL, body)
        if response:
            await response(scope, receive, noting_status)
        seconds = time.perf_counter() - started
        self._service.metrics.requests.labels(route, status).inc()
        self._service.metrics.seconds.labels(route).observe(seconds)
        if self._settings.access_log:
            log.info("%s %d %.0f ms", route, status, 1000 * seconds)

    async def _pass_on(self, scope: Scope, receive: Receive, send: Send, body: bytearray) -> Response | None:
        """None once the application has answered."""
        path, headers = scope["path"], Headers(scope=scope)
        if denied := denial(headers, self._settings, needs_token=path != "/healthz"):
            self._service.metrics.refused.labels("access").inc()
            return denied
        if path in _PROBES:
            await self._app(scope, receive, send)
            return None
        too_large = int(headers.get("content-length", 0)) > self._most_bytes
        if too_large or self._admitted >= self._capacity:
            if path in self._failing_closed:
                await self._read(scope, receive, body, _KEPT_FOR_WITHHOLDING)
            return self._refuse(path, _TOO_LARGE if too_large else _OVERLOAD, body)
        self._admitted += 1
        try:
            with self._service.metrics.in_flight.track_inprogress():
                if trouble := await self._read(scope, receive, body, self._most_bytes):
                    return self._refuse(path, trouble, body)
                await self._app(scope, _replaying(bytes(body), receive), send)
                return None
        finally:
            self._admitted -= 1

    async def _read(self, scope: Scope, receive: Receive, body: bytearray, most: int) -> Trouble | None:
        """Reads to the end even past `most`, since a caller that is cut off would never see the answer."""
        try:
            async with asyncio.timeout(_UPLOAD_SECONDS):
                async for chunk in Request(scope, receive).stream():
                    if len(body) <= most:
                        body += chunk
        except TimeoutError:
            return _TOO_SLOW
        return _TOO_LARGE if len(body) > most else None

    def _refuse(self, path: str, trouble: Trouble, body: bytearray) -> Response:
        self._service.metrics.refused.labels(trouble.cause).inc()
        message = trouble.message + (f" (over {self._most_bytes:,} bytes)" if trouble is _TOO_LARGE else "")
        if withhold := self._failing_closed.get(path):
            return answer(withhold(bytes(body[:_KEPT_FOR_WITHHOLDING]), message))
        return refusal(trouble.status, message, headers={"Retry-After": "1"} if trouble is _OVERLOAD else None)


def _replaying(body: bytes, receive: Receive) -> Receive:
    pending: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return pending.pop() if pending else await receive()

    return replay
