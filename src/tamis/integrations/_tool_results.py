"""What the framework adapters share: a tool's result as Python values, cleaned, or one notice in its place."""

import asyncio
import base64
import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from tamis._api.sanitizer import Sanitizer, _current
from tamis._errors import TamisError
from tamis._sanitize.data import to_json, with_strings_of
from tamis.integrations._hooks import notices
from tamis.integrations._hooks.failure import explain
from tamis.integrations._screen import Screen, searches, source_of

log = logging.getLogger("tamis")


class MissingExtra(TamisError, ImportError):
    """An adapter was imported without its framework."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError:
        raise MissingExtra(f"this adapter needs an extra: pip install 'tamis[{extra}]'") from None


class File(NamedTuple):
    """A document in a result, as bytes or as base64. If it is flagged, its cleaned text comes back in its place."""

    data: bytes | str


class Cleaned(NamedTuple):
    parts: list[Any]  # a part with no finding is the very same object
    withheld: str | None = None  # the notice that the model gets instead of any of them


class ToolResults:
    def __init__(self, sanitizer: Sanitizer | None, skip: Collection[str] = ()) -> None:
        self._sanitizer = sanitizer
        self._skip = {skip} if isinstance(skip, str) else set(skip)

    def clean(self, parts: Sequence[Any], tool: str = "", arguments: Any = None) -> Cleaned:
        """The parts of one result make one incident. What cannot be checked is withheld."""
        if tool in self._skip:
            return Cleaned(list(parts))
        sanitizer = self._sanitizer or _current()  # a fault in the settings is for the developer, so it is raised
        try:
            screen = Screen(sanitizer, source_of(arguments, None), search=searches(tool))
            cleaned = screen.examine(lambda: [_cleaned(part, screen, sanitizer) for part in parts])
        except Exception as error:
            return _withheld(notices.failed("withheld this result", explain(error)), tool)
        if screen.aborted:
            return _withheld(screen.notice(screen.flagged, whole=True), tool)
        if screen.flagged:
            log.warning("%s %s", tool, screen.notice(screen.flagged, whole=False))
        if screen.unread:
            log.warning("%s %s", tool, notices.unread(screen.unread))
        for warning in screen.warnings:
            log.info("%s", warning)
        return Cleaned(cleaned)

    async def aclean(self, parts: Sequence[Any], tool: str = "", arguments: Any = None) -> Cleaned:
        return await asyncio.to_thread(self.clean, parts, tool, arguments)


def _withheld(notice: str, tool: str) -> Cleaned:
    log.warning("%s %s", tool, notice)
    return Cleaned([], notice)


def _cleaned(value: Any, screen: Screen, sanitizer: Sanitizer) -> Any:
    if isinstance(value, File | bytes | bytearray):
        data = value.data if isinstance(value, File) else bytes(value)
        data = base64.b64decode(data.rpartition(",")[2] + "==") if isinstance(data, str) else data
        return screen.file(data) or value
    if isinstance(value, str):
        cleaned = screen.text(value)
        return value if cleaned == value else cleaned
    if value is None or isinstance(value, int | float):
        return value
    before, unread = to_json(value, sanitizer._limits)
    if unread:  # frameworks print what they cannot serialize, so that is what the model would read
        printed = str(value)
        if (cleaned := screen.text(printed)) != printed:
            return cleaned
        screen.unread += [part.kind for part in unread if before != "null"]
    after = screen.text(before, is_json=True)
    return value if after == before else with_strings_of(value, before, after)
