"""The hosts, a file each. They import only the standard library, so that a broken installation can still withhold."""

from tamis._errors import InputError
from tamis.integrations._hooks.event import Json
from tamis.integrations._hooks.hosts.base import Host
from tamis.integrations._hooks.hosts.claude_code import ClaudeCode
from tamis.integrations._hooks.hosts.codex import Codex
from tamis.integrations._hooks.hosts.copilot_cli import CopilotCli
from tamis.integrations._hooks.hosts.cursor import Cursor
from tamis.integrations._hooks.hosts.gemini_cli import GeminiCli

CLAUDE_CODE = ClaudeCode()
# In the order in which they are tried: the others copy Claude Code's keys and add their own.
HOSTS: tuple[Host, ...] = (Cursor(), Codex(), GeminiCli(), CopilotCli(), CLAUDE_CODE)
HOST_NAMES = ", ".join(sorted(host.name for host in HOSTS))


def host_named(name: str) -> Host:
    word = name.lower().split("-")[0]
    for host in HOSTS:
        if name.lower() in (host.name, word, f"{word}-cli") and host.name.split("-")[0] == word:
            return host
    raise InputError(f"no such host; choose one of {HOST_NAMES}")


def host_of(payload: Json, named: Host | None = None) -> Host | None:
    """The payload decides, since some hosts run hooks that were installed for another."""
    found = next((host for host in HOSTS if host.recognises(payload)), named)
    return named if found is CLAUDE_CODE and isinstance(named, Codex | GeminiCli) else found
