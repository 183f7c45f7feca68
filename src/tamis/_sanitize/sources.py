"""The source and the container that an identifier stands for."""

import re
from collections.abc import Collection
from typing import NamedTuple

from tamis._sanitize.types import Level, Name
from tamis._types import SourceType

# As browsers read it: the last @ ends the user info, and a backslash ends the host.
_WEB_URL = re.compile(
    r"https?://(?:[^/\\?#]*@)?(?P<host>\[[^\]/]*\]|[^/\\?#:]*)[^/\\?#]*[/\\]*(?P<owner>[^/\\?#]*)", re.IGNORECASE
)
_NOT_RELATIVE = re.compile(r"[/\\~]|[A-Za-z][A-Za-z0-9+.-]*:[/\\]")


class Origin(NamedTuple):
    source: Name
    container: Name | None

    def anchored(self, folder: str) -> "Origin":
        """With relative paths made absolute, for a store that many repositories share."""
        if _NOT_RELATIVE.match(self.source.text):
            return self
        container = self.container and self.container._replace(text=f"{folder}/{self.container.text}")
        return Origin(self.source._replace(text=f"{folder}/{self.source.text}"), container)


def origin_of(identifier: str, source_type: SourceType, shared_hosts: Collection[str] = ()) -> Origin:
    identifier = identifier.strip()
    if url := _WEB_URL.match(identifier):
        return Origin(Name(identifier, Level.URL), _domain(url["host"], url["owner"], shared_hosts))
    container = _top_folders(identifier) if source_type is SourceType.CLONED_REPO else None
    return Origin(Name(identifier, Level.FILE), container)


def _domain(host: str, owner: str, shared_hosts: Collection[str]) -> Name | None:
    host = host.lower().rstrip(".")
    if owner and host in map(str.lower, shared_hosts):
        return Name(f"{host}/{owner.lower()}", Level.DOMAIN)
    return Name(host, Level.DOMAIN) if host else None


def _top_folders(path: str) -> Name | None:
    segments = [segment for segment in re.split(r"[/\\]", path) if segment not in ("", ".")]
    if _NOT_RELATIVE.match(path) or ".." in segments or len(segments) < 3:
        return None
    return Name("/".join(segments[:2]), Level.CONTAINER)
