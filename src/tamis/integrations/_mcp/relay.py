"""Carries messages between a client on standard input and output and one server, until either ends."""

import json
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any, Protocol

from tamis.integrations._hooks.event import Json
from tamis.integrations._hooks.failure import explain
from tamis.integrations._mcp import wire
from tamis.integrations._mcp.guard import Asked, Guard

# Answers to these may take long to judge, and no later message depends on coming after them.
_MAY_BE_OVERTAKEN = ("tools/call", "resources/read", "prompts/get")
_THREADS = 4
_LAST_ANSWERS_SECONDS = 1.0


class Upstream(Protocol):
    def lines(self) -> Iterator[wire.Line]:
        """What the server says, until it ends."""

    def send(self, line: bytes) -> None:
        """Raises OSError once the server has gone."""

    def close(self) -> int:
        """End the server, and give the exit code that stands for how it went."""


class Relay:
    def __init__(self, guard: Guard, server: Upstream, to_client: IO[bytes], tell: Callable[[str], None]) -> None:
        self._guard, self._server, self._client, self._tell = guard, server, to_client, tell
        self._pending: dict[str, Asked] = {}
        self._answered = threading.Condition()
        self._writing = threading.Lock()
        self._ended = threading.Event()
        self._client_left = False
        self._pool = ThreadPoolExecutor(_THREADS)

    def run(self, from_client: IO[bytes]) -> int:
        self._start(lambda: self._carry_requests(from_client))
        answers = self._start(self._carry_answers)
        try:
            self._ended.wait()
            client_left = self._client_left
        finally:
            code = self._server.close()
        answers.join(_LAST_ANSWERS_SECONDS * 5)
        self._pool.shutdown()
        return 0 if client_left else code

    def _start(self, work: Callable[[], None]) -> threading.Thread:
        def run() -> None:
            try:
                work()
            except Exception as error:  # a traceback could quote the content
                self._tell(f"the proxy stops: {explain(error)}")
            finally:
                self._ended.set()

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        return thread

    def _carry_requests(self, from_client: IO[bytes]) -> None:
        for line in from_client:
            if line.strip():
                self._from_client(line if line.endswith(b"\n") else line + b"\n")
        self._client_left = True
        with self._answered:
            self._answered.wait_for(lambda: not self._pending, _LAST_ANSWERS_SECONDS)

    def _from_client(self, line: bytes) -> None:
        try:
            value = wire.parse(line).value
        except (ValueError, RecursionError):
            error = {"code": -32700, "message": "Parse error"}
            return self._to_client(wire.encode({"jsonrpc": "2.0", "id": None, "error": error}))
        messages = value if isinstance(value, list) else [value]
        admitted = [message for message in messages if self._admits(message)]
        if admitted or not messages:
            self._to_server(line if len(admitted) == len(messages) else wire.encode(admitted))
        return None

    def _admits(self, message: Any) -> bool:
        if not isinstance(message, dict) or "method" not in message:
            return True
        if refusal := self._guard.refusal(message):
            if "id" in message:
                self._to_client(wire.encode(refusal))
            return False
        if "id" in message:
            self._pending[json.dumps(message["id"])] = Asked.of(message)
        elif message["method"] == "notifications/cancelled" and isinstance(message.get("params"), dict):
            self._settle(message["params"].get("requestId"))
        return True

    def _carry_answers(self) -> None:
        for line in self._server.lines():
            if not line.whole:
                self._unreadable(line, "it is too large; raise limits.document_bytes to read it")
                continue
            try:
                parsed = wire.parse(line.data)
            except (ValueError, RecursionError) as error:
                self._unreadable(line, explain(error) if isinstance(error, RecursionError) else "it is not JSON")
                continue
            batch = parsed.value if isinstance(parsed.value, list) else [parsed.value]
            if not batch or not all(isinstance(each, dict) and ("method" in each or "id" in each) for each in batch):
                self._unreadable(line, "it is not JSON-RPC")
                continue
            asked = [Asked() if "method" in each else self._settle(each["id"]) for each in batch]
            if all(each.method in _MAY_BE_OVERTAKEN for each in asked):
                self._pool.submit(self._from_server, parsed, batch, asked)
            else:
                self._from_server(parsed, batch, asked)

    def _from_server(self, parsed: wire.Parsed, batch: list[Json], asked: list[Asked]) -> None:
        routes = list(map(self._guard.route, batch, asked))
        passed = [route.to_client for route in routes if route.to_client]
        if parsed.verbatim and all(route.to_client is each for route, each in zip(routes, batch, strict=True)):
            self._to_client(parsed.verbatim)
        elif passed:
            self._to_client(wire.encode(passed if isinstance(parsed.value, list) else passed[0]))
        for route in routes:
            if route.to_server:  # from another thread: the server may not read until we have read
                self._pool.submit(self._to_server, wire.encode(route.to_server))

    def _unreadable(self, line: wire.Line, why: str) -> None:
        identifier = wire.answered_id(line.data)
        asked = self._settle(identifier)
        route = self._guard.unchecked({"id": identifier}, asked, why)
        if asked.method:
            self._to_client(wire.encode(route.to_client))

    def _settle(self, identifier: Any) -> Asked:
        """The request with this id, which is no longer awaited. Clients take "1" as an answer to 1."""
        with self._answered:
            self._answered.notify()
            return self._pending.pop(json.dumps(identifier), None) or self._pending.pop(str(identifier), Asked())

    def _to_client(self, line: bytes) -> None:
        try:
            with self._writing:
                self._client.write(line)
                self._client.flush()
        except OSError:
            self._client_left = True
            self._ended.set()

    def _to_server(self, line: bytes) -> None:
        with suppress(OSError):  # its end shows in `lines`, after what it still had to say
            self._server.send(line)
