"""A tool's result as the pieces that are judged one by one, and the same result with those pieces changed."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from tamis.integrations._hooks.event import Json, first_text

_BLOCK_TYPES = ("text", "image", "audio", "resource", "resource_link")
_ENVELOPE_KEYS = {"text", "uri", "blob", "data", "mimeType", "inlineData", "contents", "_meta"}
_MOST_LOOSE_ITEMS = 20
_LABELS = ("type", "mode", "mimeType", "mediaType", "tool_use_id", "cell_type", "cellType")
_ENCODED = ("data", "base64", "blob", "image_data")
_MEDIA = re.compile(r"(?:image|audio|video)(?:/|$)")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\r\n]*")
_NEXT_RESULT = re.compile(r"(?<=\n\n)(?=\S)|(?<=\n)(?=\d{1,3}[.)] |\[\d{1,3}\] )")
_OWN_ADDRESS = re.compile(r"^[ \t]*(?:url|link|source): *(https?://\S+)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Piece:
    text: str = field(repr=False)
    is_json: bool = False
    url: str | None = None  # a search result's own address


Change = Callable[[Piece], str]


@dataclass(frozen=True, slots=True)
class Layout:
    """How a result is divided. `free`: a server chose its shape. `search`: each result is a piece of its own."""

    free: bool = False
    search: bool = False

    def pieces(self, value: Any) -> list[Piece]:
        found: list[Piece] = []

        def note(piece: Piece) -> str:
            found.append(piece)
            return piece.text

        self.changed(value, note)
        return [piece for piece in found if piece.text.strip()]

    def changed(self, value: Any, change: Change) -> Any:
        if isinstance(value, str):
            return self._search_text(value, change) if self.search else change(Piece(value))
        if not isinstance(value, dict | list):
            return value
        if isinstance(value, list) and not self._is_rows(value):
            return [self.changed(item, change) for item in value]
        if isinstance(value, dict) and self._is_envelope(value):
            return {key: item if _is_no_text(value, key) else self.changed(item, change) for key, item in value.items()}
        text = json.dumps(value, ensure_ascii=False, indent=1)
        cleaned = change(Piece(text, True, _address(value) if self.search and isinstance(value, dict) else None))
        return value if cleaned == text else json.loads(cleaned)

    def _is_rows(self, items: list[Any]) -> bool:
        """A server's list of records is one piece, not thousands."""
        if not self.free or self.search:
            return False
        tables = [item for item in items if isinstance(item, dict)]
        return not all(map(self._is_envelope, tables)) or len(items) - len(tables) > _MOST_LOOSE_ITEMS

    def _is_envelope(self, table: Json) -> bool:
        """Other tables are data, and are judged whole: their keys too, and each string among its neighbours."""
        if not all(re.fullmatch(r"\w{1,32}", key) for key in table):
            return False
        if self.search:
            return _address(table) is None
        wraps = isinstance(table.get("content"), list) or table.get("type") in _BLOCK_TYPES
        return not self.free or wraps or table.keys() <= _ENVELOPE_KEYS

    def _search_text(self, text: str, change: Change) -> str:
        if text.startswith(("{", "[")):
            try:
                value = json.loads(text, object_pairs_hook=_without_repeats)
            except ValueError:
                pass
            else:
                cleaned = self.changed(value, change)
                return text if cleaned == value else json.dumps(cleaned, ensure_ascii=False)
        pieces = []
        for result in _NEXT_RESULT.split(text):
            body = result.rstrip()
            address = _OWN_ADDRESS.search(body)
            pieces += [change(Piece(body, url=address[1] if address else None)), result[len(body) :]]
        return "".join(pieces)


def all_text(value: Any) -> str:
    """The result for a host that takes only a string."""
    return "\n".join(dict.fromkeys(piece.text for piece in Layout(free=True).pieces(value)))


def attachments(value: Any) -> Iterator[str]:
    """The base64 of each document in a result. Pictures and sound are left out."""
    if isinstance(value, dict):
        yield from (value[key] for key in _ENCODED if _is_encoded(value, key) and not _is_media(value))
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from attachments(item)


def blanked(value: Any, text: str) -> Any:
    """The same shape, with `text` in its first string and nothing in the others."""
    texts = iter([text])

    def blank(item: Any) -> Any:
        if isinstance(item, dict):
            return {
                key: part if _is_label(item, key) else blank(part) for key, part in item.items() if key.isidentifier()
            }
        if isinstance(item, list):
            return [blank(part) for part in item]
        return next(texts, "") if isinstance(item, str) else item

    return blank(value)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    """A repeated key would hide its first value from us, though not from the model."""
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError
    return table


def _address(table: Json) -> str | None:
    url = first_text(table, "url", "link", "html_url")
    holds_results = any(isinstance(item, list) and item and isinstance(item[0], dict) for item in table.values())
    return url if url and url.startswith(("http://", "https://")) and not holds_results else None


def _is_no_text(table: Json, key: str) -> bool:
    return _is_label(table, key) or _is_encoded(table, key)


def _is_label(table: Json, key: str) -> bool:
    return key in _LABELS and isinstance(table[key], str) and bool(re.fullmatch(r"[\w/+.-]{1,40}", table[key]))


def _is_encoded(table: Json, key: str) -> bool:
    declared = key in _ENCODED and (key != "data" or "mimeType" in table or _is_media(table))
    return declared and isinstance(table.get(key), str) and bool(_BASE64.fullmatch(table[key]))


def _is_media(table: Json) -> bool:
    return any(_MEDIA.match(str(table.get(key))) for key in ("type", "mimeType", "mediaType", "media_type"))
