"""Nested Python data as one JSON document, and the way back into the data's own types.

The walks use loops, not comprehensions, so that a level of nesting costs one stack frame.
"""

import copy
import dataclasses
import json
import re
from collections import deque
from collections.abc import Iterator, Mapping, MutableMapping
from datetime import date, time, timedelta
from enum import Enum
from numbers import Number
from typing import Any, NamedTuple
from uuid import UUID

from tamis._config.settings import Limits
from tamis._errors import LimitError
from tamis._types import Unread

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_SEQUENCES = (list, tuple, set, frozenset, deque)
_WITHOUT_PROSE = (Number, date, time, timedelta, UUID, Enum)


class Rendered(NamedTuple):
    text: str
    unread: list[Unread]


def to_json(data: Any, limits: Limits | None = None) -> Rendered:
    writer = _Writer(limits or Limits())
    try:
        writer.write(data, 0)
    except RecursionError:
        raise LimitError("the data is nested more deeply than Python can walk") from None
    return Rendered("".join(writer.parts), writer.unread)


def with_strings_of(data: Any, before: str, after: str) -> Any:
    """`data`, which `before` renders, with the strings that differ in `after`. Parts with no change are shared."""
    pairs = zip(_STRING.findall(before), _STRING.findall(after), strict=True)
    return _rebuild(data, iter([None if old == new else json.loads(new) for old, new in pairs]))


def _fields(value: Any) -> list[tuple[Any, Any]] | None:
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, type):
        return None
    if dataclasses.is_dataclass(value):
        return [(field.name, getattr(value, field.name)) for field in dataclasses.fields(value)]
    return list(value) if hasattr(value, "model_copy") else None  # a Pydantic model


class _Writer:
    def __init__(self, limits: Limits) -> None:
        self.parts: list[str] = []
        self.unread: list[Unread] = []
        self._limits, self._length = limits, 0

    def write(self, value: Any, depth: int) -> None:
        fields = _fields(value)
        if fields is None and not isinstance(value, _SEQUENCES):
            self._add(self._scalar(value))
            return
        if depth >= self._limits.nesting:
            raise LimitError(f"the data holds itself, or is nested over {depth} levels deep (limits.nesting)")
        self._add("[" if fields is None else "{")
        for index, item in enumerate(value if fields is None else fields):
            self._add(", " if index else "")
            if fields is not None:
                key, item = item
                literal = self._scalar(key)
                self._add(f"{literal}: " if literal.startswith('"') else f'"{literal}": ')
            self.write(item, depth + 1)
        self._add("]" if fields is None else "}")

    def _scalar(self, value: Any) -> str:
        if value is None or isinstance(value, str | int | float):
            return json.dumps(value, ensure_ascii=False)
        if isinstance(value, _WITHOUT_PROSE):
            return json.dumps(str(value))
        kind = "binary value" if isinstance(value, bytes | bytearray | memoryview) else "value of an unknown type"
        self.unread.append(Unread(kind, f"offset {self._length}"))
        return "null"

    def _add(self, text: str) -> None:
        self.parts.append(text)
        self._length += len(text)
        if self._length > self._limits.document_bytes:
            raise LimitError(f"the data is over {self._limits.document_bytes:,} bytes (limits.document_bytes)")


def _rebuild(value: Any, strings: Iterator[str | None]) -> Any:
    if isinstance(value, str):
        return next(strings) or value
    if (fields := _fields(value)) is not None:
        rebuilt: dict[Any, Any] = {}
        changed = False
        for key, item in fields:
            new_key = next(strings)
            name = f"{new_key} ({len(rebuilt)})" if new_key and new_key in rebuilt else new_key
            name = name if name and isinstance(value, Mapping) else key
            rebuilt[name] = _rebuild(item, strings)
            changed = changed or name is not key or rebuilt[name] is not item
        return _with_fields(value, rebuilt) if changed else value
    if isinstance(value, _SEQUENCES):
        items = []
        for item in value:
            items.append(_rebuild(item, strings))
        if all(new is old for new, old in zip(items, value, strict=True)):
            return value
        return getattr(value, "_make", type(value))(items)
    if isinstance(value, _WITHOUT_PROSE) and not isinstance(value, int | float):
        next(strings)  # it was written as a string
    return value


def _with_fields(value: Any, fields: dict[Any, Any]) -> Any:
    if isinstance(value, dict):
        twin = copy.copy(value)  # keeps a subclass and what it carries, such as a default factory
        twin.clear()
        MutableMapping.update(twin, fields)
        return twin
    if isinstance(value, Mapping):
        return fields
    if not dataclasses.is_dataclass(value):
        return value.model_copy(update=fields)
    record = copy.copy(value)
    for name, item in fields.items():
        object.__setattr__(record, name, item)
    return record
