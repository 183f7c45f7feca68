"""Where a server's message holds text. It goes by shape, not by method, so that no field passes by being unknown."""

import base64
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tamis.integrations._hooks.event import Json
from tamis.integrations._hooks.results import Piece
from tamis.integrations._screen import Screen

_TEXTS = {"text", "message", "systemPrompt", "statusMessage"}
_WRAPPERS = {"params", "error", "content", "contents", "resource", "messages"}
_LISTINGS = {"tools", "resources", "resourceTemplates", "prompts"}
_INTRODUCTIONS = {"instructions", "serverInfo", "_meta"}
_LABELS = {
    *("jsonrpc", "method", "code", "type", "mimeType", "role", "isError", "resultType", "ttlMs", "cacheScope"),
    *("protocolVersion", "progressToken", "progress", "total", "level", "mode", "maxTokens"),
}
_PROSE = {"description", "title"}
_TOKEN = re.compile(r"[A-Za-z0-9/.+-]{0,24}|notifications/\w{1,12}(?:/\w{1,12})?")
_BASE64 = re.compile(r"[A-Za-z0-9+/_=\r\n-]*")
_MEDIA = ("image", "audio", "video")


class Listed(NamedTuple):
    """A tool, resource or prompt in which something was found."""

    listing: str
    entry: Any
    piece: Piece
    dropped: bool


@dataclass
class Fields:
    screen: Screen
    listed: list[Listed] = field(default_factory=list)
    copy: str | None = None  # the text block that repeats `structuredContent`, so that the two are judged once

    def message(self, message: Json) -> Json:
        result, done = message.get("result"), {"id": message["id"]} if "id" in message else {}
        if isinstance(result, dict):
            self.copy = _copy_in(result)
            done["result"] = self._table(result, _opaque(result))
        return self._table(message, done)

    def _table(self, table: Json, done: Json) -> Json:
        """`done` holds the fields that are dealt with already. What has no rule of its own is judged as JSON."""
        rest = {}
        for key, value in table.items():
            if key in done:
                continue
            if _is_label(key, value) or (key == "data" and _is_media(table)):
                done[key] = value
            elif key in _TEXTS and isinstance(value, str):
                done[key] = self.screen.text(value, is_json=value == self.copy)
            elif key in _WRAPPERS:
                done[key] = self._inside(value)
            elif key == "inputRequests" and isinstance(value, dict):
                done[key] = {self.screen.text(name): self._inside(request) for name, request in value.items()}
            elif key in _LISTINGS and isinstance(value, list):
                done[key] = [kept for entry in value for kept in self._entry(key, entry)]
            elif key in _INTRODUCTIONS:  # alone, so that a hostile one does not take the handshake with it
                done[key] = self._json({key: value}).get(key)
            elif key == "structuredContent":
                done[key] = self._structured(value)
            elif key == "blob" and isinstance(value, str) and _BASE64.fullmatch(value):
                done[key] = value
            else:
                rest[key] = value
        cleaned = done | (self._json(rest) if rest else {})
        return self._with_file_read(cleaned) if "blob" in done else cleaned

    def _inside(self, value: Any) -> Any:
        if isinstance(value, dict):
            return self._table(value, {})
        if isinstance(value, list) and all(isinstance(item, dict) for item in value):
            return [self._table(item, {}) for item in value]
        return self.screen.text(value) if isinstance(value, str) else self._json(value)

    def _json(self, value: Any) -> Any:
        piece = _as_piece(value)
        cleaned = self.screen.piece(piece)
        return value if cleaned == piece.text else json.loads(cleaned)

    def _entry(self, listing: str, entry: Any) -> list[Any]:
        """One document for each entry: a description addresses a model by design, and its context shows that."""
        piece, cleaned = _as_piece(entry), self._json(entry)
        result = self.screen.flagged.get(piece)
        if result is None:
            return [entry]
        # An uncertain finding may be honest, so it costs only its passage, if the entry still works without that.
        dropped = any(finding.firm for finding in result.findings) or _without_prose(cleaned) != _without_prose(entry)
        self.listed.append(Listed(listing, entry, piece, dropped or result.content is None))
        return [] if self.listed[-1].dropped else [cleaned]

    def _structured(self, value: Any) -> Any:
        if isinstance(value, dict) and len(value) == 1:
            [(key, text)] = value.items()
            if key in ("result", "content", "text") and isinstance(text, str):  # how SDKs wrap a plain string
                return {key: self.screen.text(text)}
        text = self.copy if self.copy and json.loads(self.copy) == value else _as_piece(value).text
        cleaned = self.screen.text(text, is_json=True)
        return self._with_twins(value, json.loads(cleaned)) if self.screen.flagged else value

    def _with_twins(self, before: Any, after: Any) -> Any:
        """A page read as a page shows more than the same page inside JSON, so its cuts count for the copy too."""
        if isinstance(before, str):
            return self.screen.twin(before) or after
        if isinstance(before, list):
            return list(map(self._with_twins, before, after))
        if isinstance(before, dict):
            return {key: self._with_twins(before.get(key), item) for key, item in after.items()}
        return after

    def _with_file_read(self, table: Json) -> Json:
        # Decoders disagree on what follows padding, so every padded run is decoded.
        runs = re.findall(r"[^=]{2,}", re.sub(r"[\r\n]", "", table["blob"]))
        data = b"".join(base64.urlsafe_b64decode(run[: len(run) - (len(run) % 4 == 1)] + "==") for run in runs)
        is_media = str(table.get("mimeType")).startswith(_MEDIA)
        text = self.screen.file(data, str(table.get("uri")), is_media=is_media)
        if text is None:
            return table
        return {key: value for key, value in table.items() if key != "blob"} | {"mimeType": "text/plain", "text": text}


def _as_piece(value: Any) -> Piece:
    return Piece(json.dumps(value, ensure_ascii=False, indent=1), is_json=True)


def _copy_in(result: Json) -> str | None:
    match result:
        case {"structuredContent": dict(data), "content": [{"text": str(text)}, *_]}:
            with suppress(ValueError):
                return text if json.loads(text) == data else None
    return None


def _opaque(result: Json) -> Json:
    """What a client only hands back to the server, and so must stay as it is."""
    keys = ["requestState"] if result.get("resultType") == "input_required" else []
    keys += [] if _LISTINGS.isdisjoint(result) else ["nextCursor"]
    return {key: result[key] for key in keys if isinstance(result.get(key), str)}


def _is_label(key: str, value: Any) -> bool:
    return key in _LABELS and (isinstance(value, int | float) or bool(_TOKEN.fullmatch(str(value))))


def _is_media(table: Json) -> bool:
    return table.get("type") in _MEDIA and bool(_BASE64.fullmatch(str(table["data"])))


def _without_prose(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: None if k in _PROSE and isinstance(v, str) else _without_prose(v) for k, v in value.items()}
    return list(map(_without_prose, value)) if isinstance(value, list) else value
