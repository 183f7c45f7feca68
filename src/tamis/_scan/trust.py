"""Whose skill it is, and what follows from that. Trust changes the next action, never the findings."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

import msgspec

from tamis._scan.hosts import imitates, is_address, is_local
from tamis._scan.operator_files import convert, parse_json
from tamis._scan.types import NextAction, Sighting, Verdict

FetchPolicy = Literal["scan_and_incorporate", "scan_and_quarantine", "block_and_escalate", "block"]
_GITHUB = ("github.com", "www.github.com", "raw.githubusercontent.com", "codeload.github.com")
_FORGES = ("github.com", "githubusercontent.com", "gitlab.com", "bitbucket.org", "huggingface.co", "codeberg.org")
_PUBLISHERS = ("anthropics", "openai", "microsoft", "google", "google-gemini", "vercel-labs", "huggingface")


class _Repository(msgspec.Struct, frozen=True):
    repo: str


class _Policies(msgspec.Struct, frozen=True):
    trusted: FetchPolicy = "scan_and_incorporate"
    untrusted: FetchPolicy = "scan_and_quarantine"
    unknown: FetchPolicy = "block"


class Trust(msgspec.Struct, frozen=True):
    trusted_organizations: tuple[str, ...] = ()
    trusted_repositories: tuple[str | _Repository, ...] = ()
    untrusted_organizations: tuple[str, ...] = ()
    untrusted_repositories: tuple[str | _Repository, ...] = ()
    fetch_policy: _Policies = _Policies()

    def next_action(self, verdict: Verdict, source_url: str | None) -> NextAction:
        if verdict is not Verdict.FAIL:
            return NextAction.INCORPORATE if verdict is Verdict.PASS else NextAction.ASK_A_PERSON
        source = _parse(source_url or "")
        if source.is_among(self.untrusted_organizations, self.untrusted_repositories):
            return NextAction.QUARANTINE
        trusted = source.is_among(self.trusted_organizations, self.trusted_repositories)
        return NextAction.ESCALATE if trusted or self.fetch_policy.unknown == "block_and_escalate" else NextAction.BLOCK

    def examine(self, source_url: str | None) -> Iterator[Sighting]:
        source = _parse(source_url or "")
        if not source.host or is_local(source.host):
            return
        if source.scheme in ("http", "git", "ftp"):
            yield Sighting("source.plain-http", "", detail=source.host)
        if is_address(source.host):
            yield Sighting("source.address", "", detail=source.host)
        owners = [*self.trusted_organizations, *(name.split("/")[0] for name in _names(self.trusted_repositories))]
        familiar = {*_PUBLISHERS, *(owner.lower() for owner in owners)}
        owner = source.path[0] if source.path else ""
        if _poses_as_forge(source.host) or (owner not in familiar and any(imitates(owner, f) for f in familiar)):
            yield Sighting("source.look-alike", "", detail=f"{source.host}/{owner}")


class _Source(NamedTuple):
    scheme: str = ""
    host: str = ""
    path: tuple[str, ...] = ()

    def is_among(self, organizations: tuple[str, ...], repositories: tuple[str | _Repository, ...]) -> bool:
        """A bare name means GitHub: anyone can have the same name on a host of their own."""
        host = "github.com" if self.host in _GITHUB else self.host
        own = "/".join([host, *self.path, ""])
        for written in (*organizations, *_names(repositories)):
            name = re.sub(r"^https?://", "", written.strip().lower()).strip("/").removesuffix(".git")
            if own.startswith(f"{name}/" if "." in name.split("/")[0] else f"github.com/{name}/"):
                return ".." not in self.path
        return False


def read_trust(data: bytes, label: str) -> Trust:
    return convert(parse_json(data, label), Trust, label)


def _names(repositories: tuple[str | _Repository, ...]) -> list[str]:
    return [item if isinstance(item, str) else item.repo for item in repositories]


def _parse(url: str) -> _Source:
    try:
        parts = urlsplit(re.sub(r"^[\w.-]+@([\w.-]+):", r"ssh://\1/", url.strip()))
        path = tuple(part.removesuffix(".git") for part in parts.path.lower().split("/") if part)
        return _Source(parts.scheme, (parts.hostname or "").rstrip("."), path)
    except ValueError:
        return _Source()


def _poses_as_forge(host: str) -> bool:
    if any(host == forge or host.endswith(f".{forge}") for forge in _FORGES):
        return False
    domain = ".".join(host.split(".")[-2:])
    disguised = not host.isascii() or "xn--" in host
    return disguised or any(f"{forge}." in host or f"{forge}-" in host or imitates(domain, forge) for forge in _FORGES)
