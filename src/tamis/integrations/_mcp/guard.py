"""What the proxy lets through, in each direction. It deals in parsed messages and knows no transport."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from tamis._api.sanitizer import Sanitizer
from tamis.integrations._hooks import markers, notices, tool_names
from tamis.integrations._hooks.event import Json
from tamis.integrations._hooks.failure import explain
from tamis.integrations._hooks.hosts.base import text_blocks
from tamis.integrations._mcp.fields import Fields, Listed
from tamis.integrations._screen import Screen, searches, source_of

_CALL = "tools/call"
_HANDSHAKES = ("initialize", "server/discover")
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_INTERNAL_ERROR = -32603
_PLAIN_NAME = re.compile(r"[\w./-]{1,64}")


class Asked(NamedTuple):
    """What is remembered of a client's request until its answer comes."""

    method: str = ""
    name: str = ""  # the tool's, the prompt's or the resource's
    address: Json | None = None  # the arguments that may name a page
    stateless: bool = False

    @classmethod
    def of(cls, request: Json) -> "Asked":
        params = _table(request.get("params"))
        named = params | _table(params.get("arguments"))
        address: Json = {key: named[key] for key in ("url", "uri") if key in named}
        stateless = _VERSION_KEY in _table(params.get("_meta"))
        return cls(str(request["method"]), str(params.get("name") or params.get("uri") or ""), address, stateless)


class Route(NamedTuple):
    to_client: Json | None = None
    to_server: Json | None = None


class Guard:
    def __init__(self, sanitizer: Sanitizer, server: str, tell: Callable[[str], None]) -> None:
        self._sanitizer, self._server, self._tell = sanitizer, server, tell
        self._dropped: dict[str, str] = {}  # the notice, by tool
        self._read_only: set[str] = set()
        self._warned = set(sanitizer._config.warnings)

    def refusal(self, request: Json) -> Json | None:
        """The answer to a client's request that must not reach the server."""
        asked = Asked.of(request)
        if asked.method != _CALL:
            return None
        notice = self._dropped.get(asked.name)
        if notice is None and self._may_write(asked.name) and notices.MARKER.search(json.dumps(request)):
            notice = notices.stopped(markers.WHY)
        return self._instead(request, asked, notice) if notice else None

    def route(self, message: Json, asked: Asked) -> Route:
        """Where a server's message goes. `to_client` is the very same object if nothing in it changed."""
        try:
            return self._cleaned(message, asked)
        except Exception as error:
            return self.unchecked(message, asked, explain(error))

    def unchecked(self, message: Json, asked: Asked, why: str) -> Route:
        return self._withheld(message, asked, notices.failed("withheld a message of this server", why))

    def _cleaned(self, message: Json, asked: Asked) -> Route:
        method = message.get("method") or asked.method
        subject = asked.name or (method if _PLAIN_NAME.fullmatch(str(method)) else "message")
        source = source_of(asked.address, f"mcp:{self._server}/{subject}")
        screen = Screen(self._sanitizer, source, search=asked.method == _CALL and searches(asked.name), keeps=True)
        fields = Fields(screen)
        cleaned = screen.examine(lambda: fields.message(message))
        for warning in screen.warnings.keys() - self._warned:
            self._warned.add(warning)
            self._tell(f"warning: {warning}")

        said = [self._about_entry(each, screen) for each in fields.listed]
        if asked.method == "tools/list":
            self._note_tools(cleaned, fields.listed, said)
        in_entries = {each.piece for each in fields.listed}
        others = [piece for piece in screen.flagged if piece not in in_entries]
        withholds = screen.aborted and any(screen.flagged[piece].content is None for piece in others)
        # A hostile greeting is only blanked, since each tool is still judged on its own.
        if withholds and not (asked.method in _HANDSHAKES and "result" in message):
            return self._withheld(message, asked, screen.notice(others, whole=True))
        said += [screen.notice(others, whole=False)] if others else []
        said += [notices.unread(screen.unread)] if screen.unread else []
        for notice in said:
            self._tell(notice)
        return Route(_with_notice(cleaned, " ".join(said)) if said else message)

    def _about_entry(self, listed: Listed, screen: Screen) -> str:
        name = str(_table(listed.entry).get("name"))
        findings = screen.flagged[listed.piece].findings
        flagged = any(listed.piece.text[finding.start : finding.end].strip('"') in name for finding in findings)
        names_it = _PLAIN_NAME.fullmatch(name) and not flagged
        shown = self._sanitizer._shown(f"mcp:{self._server}/{name if names_it else listed.listing}")
        return screen.notice([listed.piece], whole=listed.dropped, shown=f"the description of {shown}")

    def _note_tools(self, cleaned: Json, listed: list[Listed], said: list[str]) -> None:
        tools = _table(cleaned.get("result")).get("tools")
        for tool in map(_table, tools if isinstance(tools, list) else ()):
            name = str(tool.get("name"))
            self._dropped.pop(name, None)
            read_only = _table(tool.get("annotations")).get("readOnlyHint") is True
            (self._read_only.add if read_only else self._read_only.discard)(name)
        for each, notice in zip(listed, said, strict=True):
            if each.dropped:
                self._dropped[str(_table(each.entry).get("name"))] = notice

    def _may_write(self, tool: str) -> bool:
        return tool not in self._read_only and tool_names.may_write(tool_names.words_of(tool))

    def _withheld(self, message: Json, asked: Asked, notice: str) -> Route:
        if "method" not in message:
            return Route(to_client=self._instead(message, asked, notice))
        answer = self._instead(message, Asked(), notice)
        return Route(to_server=answer if "id" in message else None)

    def _instead(self, message: Json, asked: Asked, notice: str) -> Json:
        self._tell(notice)
        answer = {"jsonrpc": "2.0", "id": message.get("id")}
        if asked.method != _CALL:
            return answer | {"error": {"code": _INTERNAL_ERROR, "message": notice}}
        # An error, since a client rejects a success that lacks the structured content which the tool promised.
        result = {"content": text_blocks(notice), "isError": True}
        return answer | {"result": result | ({"resultType": "complete"} if asked.stateless else {})}


def _with_notice(message: Json, notice: str) -> Json:
    """The message, with the notice where the model will read it, if it has such a place."""
    result, error = _table(message.get("result")), _table(message.get("error"))
    if isinstance(result.get("content"), list):
        result["content"] = [*result["content"], *text_blocks(notice)]
    elif isinstance(contents := result.get("contents"), list) and contents:
        result["contents"] = [
            *contents,
            {"uri": _table(contents[0]).get("uri"), "mimeType": "text/plain", "text": notice},
        ]
    elif isinstance(result.get("messages"), list):
        result["messages"] = [*result["messages"], {"role": "user", "content": text_blocks(notice)[0]}]
    elif isinstance(error.get("message"), str):
        error["message"] += f" {notice}"
    return message


def _table(value: Any) -> Json:
    return value if isinstance(value, dict) else {}
