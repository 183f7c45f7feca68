"""Who may call the service."""

import hmac
import re
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import Response

from tamis._config.server import ServerSettings
from tamis.integrations._service.service import refusal

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?", re.IGNORECASE)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def denial(headers: Headers, settings: ServerSettings, *, needs_token: bool) -> Response | None:
    # Any web page can make its visitor's browser call loopback, directly or by pointing its own name there.
    if is_loopback(settings.host):
        if not _names_loopback(headers.get("host", "")):
            return refusal(403, "the Host header must name localhost or a loopback address", "Host")
        if "origin" in headers and not _names_loopback(headers["origin"].partition("://")[2]):
            return refusal(403, "requests from web pages are not accepted", "Origin")
    if settings.token and needs_token:
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        offered = bearer.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "")  # as LiteLLM sends it
        if not hmac.compare_digest(offered.encode("latin-1"), settings.token.encode()):
            return refusal(401, "a valid bearer token is needed", "Authorization", {"WWW-Authenticate": "Bearer"})
    return None


def _names_loopback(host_and_port: str) -> bool:
    host = _HOST.fullmatch(host_and_port)
    return host is not None and is_loopback(host[1] or host[2])
