"""Our own entries among a host's hooks."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tamis.integrations._hooks.event import Json

_OUR_COMMAND = re.compile(r"""(?:^|[\s/\\'"])tamis(?:\.exe|[@=][\w.=]+)?['"]? hook(?: [\w -]*)?$""")


class Entry(NamedTuple):
    event: str
    matcher: Any
    handler: Json


def is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and _OUR_COMMAND.search(str(handler.get("command"))) is not None


def our_entries(settings: Any) -> Iterator[Entry]:
    hooks = settings.get("hooks") if isinstance(settings, dict) else None
    for event, items in hooks.items() if isinstance(hooks, dict) else ():
        for item in items if isinstance(items, list) else ():
            if isinstance(item, dict):
                handlers = item["hooks"] if isinstance(item.get("hooks"), list) else [item]
                yield from (Entry(event, item.get("matcher"), handler) for handler in handlers if is_ours(handler))


def switched_off(settings: Any) -> bool:
    """Whether these settings stop every hook, or ours."""
    if not isinstance(settings, dict):
        return False
    gemini = settings.get("hooksConfig")
    if isinstance(gemini, dict) and (gemini.get("enabled") is False or "tamis" in str(gemini.get("disabled"))):
        return True
    return settings.get("disableAllHooks") is True
