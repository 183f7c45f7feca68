"""`tamis mcp proxy`, put together."""

import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from tamis._api.sanitizer import Sanitizer
from tamis._config.load import Config
from tamis._errors import InputError, TamisError
from tamis.integrations._mcp.guard import Guard
from tamis.integrations._mcp.relay import Relay, Upstream
from tamis.integrations._mcp.stdio_server import StdioServer, name_in

_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+):[ \t]*([ -~]*)", re.ASCII)
_COPIES = 4  # a message may hold a document twice, and escaped or in base64
_TERMINATED = 143


def guard_command(config: Config, command: Sequence[str], name: str | None) -> int:
    server = StdioServer(command, _longest_line(config))
    return _run(config, server, name or name_in(command), server.interrupt)


def guard_url(config: Config, url: str, headers: Sequence[str], name: str | None) -> int:
    host, fields = _host_in(url), dict(map(_header, headers))
    try:
        from tamis.integrations._mcp.http_server import HttpServer
    except ModuleNotFoundError:
        raise TamisError("--url needs an extra: pip install 'tamis[mcp]'") from None
    return _run(config, HttpServer(url, fields, _longest_line(config), _tell), name or host, lambda: None)


def _run(config: Config, server: Upstream, name: str, interrupt: Callable[[], None]) -> int:
    def leave(*_: object) -> None:
        interrupt()
        sys.exit(_TERMINATED)

    signal.signal(signal.SIGTERM, leave)
    sanitizer = Sanitizer._build(config, user_state=True)
    threading.Thread(target=_warm, args=[sanitizer]).start()  # while the server starts
    # Not sys.stdin and sys.stdout: Python cannot exit while another thread is blocked on those.
    from_client, to_client = os.fdopen(0, "rb", closefd=False), os.fdopen(1, "wb", closefd=False)
    return Relay(Guard(sanitizer, name, _tell), server, to_client, _tell).run(from_client)


def _warm(sanitizer: Sanitizer) -> None:
    with suppress(Exception):  # the same fault comes again with the first message, which is withheld for it
        sanitizer._detector.warm()


def _longest_line(config: Config) -> int:
    return max(_COPIES * config.settings.limits.document_bytes, 1 << 16)


def _host_in(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not re.search(r"\s", url):
            return parts.hostname
    raise InputError("--url must be an http or https address, such as https://example.com/mcp")


def _header(written: str) -> tuple[str, str]:
    """No message repeats it, since it is usually a token."""

    def variable(found: re.Match[str]) -> str:
        if not os.environ.get(found[1]):
            raise InputError(f"--header names the variable {found[1]}, which is not set; set it for this server")
        return os.environ[found[1]]

    found = _HEADER.fullmatch(re.sub(r"\$\{(\w+)\}", variable, written).strip())
    if found is None:
        raise InputError("--header must be 'Name: value' on one line, in ASCII")
    return found[1], found[2]


def _tell(message: str) -> None:
    with suppress(OSError):  # a host that closes our log must not stop the relay
        os.write(2, f"tamis: {message}\n".encode(errors="backslashreplace"))
