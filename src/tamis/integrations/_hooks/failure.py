"""What to answer when a call cannot be judged. Standard library only."""

import json
import re
import traceback
from pathlib import Path
from typing import Any, NamedTuple

from tamis._errors import TamisError
from tamis.integrations._hooks import notices
from tamis.integrations._hooks.endpoint import PACKAGE
from tamis.integrations._hooks.event import Json, Stage
from tamis.integrations._hooks.hosts import CLAUDE_CODE, host_of
from tamis.integrations._hooks.hosts.base import Host

_BLOCKING_EXIT = 2
_TOKENS = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[\[\]{}]|[^"\[\]{}]+', re.DOTALL)


class Answer(NamedTuple):
    stdout: str
    stderr: str = ""
    code: int = 0


def withhold(payload: Json, why: str, *, named: Host | None = None, let_pass: bool = False) -> Json:
    """The reply that withholds this result or stops this call, where the host allows, and says why."""
    host = host_of(payload, named) or CLAUDE_CODE
    event = host.event(payload)
    if event.stage is Stage.OTHER:
        return host.warn(event, notices.failed("ignored this event", why))
    if let_pass or event.stage is Stage.TOO_LATE:
        return host.warn(event, notices.failed("let this through", why))
    if event.stage is Stage.BEFORE:
        return host.deny(event, notices.failed("stopped this call", why))
    notice = notices.failed("withheld this result", why)
    return host.substitute(event, notice, notice)


def give_up(data: bytes, why: str, *, named: Host | None = None, let_pass: bool = False) -> Answer:
    """The same for the bytes that the host sent, whatever they are."""
    payload = _outline(data)
    if isinstance(payload, dict) and host_of(payload, named):
        return Answer(json.dumps(withhold(payload, why, named=named, let_pass=let_pass)), f"tamis: {why}")
    if let_pass:
        return Answer("{}", f"tamis: {why}")
    reply = named.refuse_unread(notices.failed("withheld this", why)) if named else None
    return Answer(json.dumps(reply), f"tamis: {why}") if reply else Answer("", f"tamis: {why}", _BLOCKING_EXIT)


def explain(error: BaseException) -> str:
    """Only our own messages are repeated: another library's may quote the content."""
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, TamisError):
        return str(error).rstrip(".")
    steps = [step for step in traceback.extract_tb(error.__traceback__) if step.filename.startswith(PACKAGE)]
    places = [f" in {Path(step.filename).name}:{step.lineno}" for step in steps]
    return f"internal error ({type(error).__name__}{''.join(places[-1:])})"


def _outline(data: bytes) -> Any:
    """The payload's top levels. A result nested too deeply to parse must still get its host's reply."""
    depth, kept = 0, []
    for token in _TOKENS.findall(data.decode(json.detect_encoding(data), errors="replace")):
        depth += token in "[{"
        if depth <= 4:
            kept.append(token)
        elif depth == 5 and token in "[{":
            kept.append("null")
        depth -= token in "]}"
    try:
        return json.loads("".join(kept))
    except ValueError:
        return None
