"""JSON-RPC as lines of bytes."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from tamis.integrations._hooks.event import Json

_EDGE = 400  # bytes at each end of a line in which its id is looked for
_VERSION = rb'"jsonrpc"\s*:\s*"2\.0"'
_ID = rb'"id"\s*:\s*(-?(?:0|[1-9]\d{0,18})|"[ !#-\[\]-~]*")'
_ID_FIRST = re.compile(
    rb"\s*\{\s*(?:%b\s*,\s*)?%b\s*,\s*(?:%b\s*,\s*)?\"(?:result|error)\"" % (_VERSION, _ID, _VERSION)
)
_ID_LAST = re.compile(rb"%b\s*(?:,\s*%b\s*)?\}\s*$" % (_ID, _VERSION))


class Line(NamedTuple):
    data: bytes  # only the two ends, if it is not whole
    whole: bool = True


class Parsed(NamedTuple):
    value: Any
    verbatim: bytes | None  # None where another parser could read the line otherwise


def read_lines(stream: IO[bytes], longest: int) -> Iterator[Line]:
    while data := stream.readline(longest):
        if data.endswith(b"\n") or len(data) < longest:
            if data.strip():
                yield Line(data)
            continue
        head = data[:_EDGE]
        while not data.endswith(b"\n") and (more := stream.readline(1 << 20)):
            data = data[-_EDGE:] + more
        yield Line(head + data[-_EDGE:], whole=False)


def parse(data: bytes) -> Parsed:
    """Raises ValueError or RecursionError."""
    repeats = False

    def table(pairs: list[tuple[str, Any]]) -> Json:
        nonlocal repeats
        made = dict(pairs)
        repeats = repeats or len(made) < len(pairs)
        return made

    text = data.decode("utf-8-sig", errors="replace").strip()
    value = json.loads(text, object_pairs_hook=table)
    return Parsed(value, None if repeats or "\r" in text else text.encode() + b"\n")


def encode(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


def answered_id(data: bytes) -> int | str | None:
    """The id of an answer that cannot be parsed, so that its caller need not wait for ever."""
    found = _ID_FIRST.match(data[:_EDGE]) or _ID_LAST.search(data[-_EDGE:])
    return json.loads(found[1]) if found else None
