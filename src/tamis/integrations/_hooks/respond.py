"""From a host's payload to its reply."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tamis._api.sanitizer import Sanitizer
from tamis.integrations._hooks.cleaning import Cleaning
from tamis.integrations._hooks.event import Event, Json, Kind, Stage, first_text
from tamis.integrations._hooks.failure import explain, withhold
from tamis.integrations._hooks.gate import Gate
from tamis.integrations._hooks.hosts import host_of
from tamis.integrations._hooks.hosts.base import Host
from tamis.integrations._hooks.scope import source_to_examine
from tamis.integrations._hooks.site import LocalSite, Site

if TYPE_CHECKING:
    from tamis._api.scanner import Scanner

__all__ = ["respond", "withhold"]


def respond(
    payload: Json,
    sanitizer: Sanitizer,
    scanner: "Scanner | Callable[[], Scanner]",
    *,
    file_system: bool = True,
    untrusted_workspace: bool = False,
    named: Host | None = None,
) -> Json:
    """The reply to one event: `{}` when all is well, and the withhold reply rather than an exception.

    `scanner` may be a function that makes one, since few calls need it.
    With `file_system=False` no path in the payload is ever opened or looked up, and no copy is kept.
    """
    settings = sanitizer._config.settings.hooks
    try:
        host = host_of(payload, named)
        event = host.event(payload) if host else None
        if host and event and event.known:
            site = LocalSite.of(event) if file_system and not event.remote else Site.of(event)
            if event.stage is Stage.BEFORE:
                return Gate(event, site, sanitizer, scanner if callable(scanner) else lambda: scanner).reply(host)
            source = source_to_examine(event, site, everything=untrusted_workspace or settings.untrusted_workspace)
            if source is None:
                return {}
            _note_overflow(event, site)
            return Cleaning(host, event, source, site, sanitizer, keeps_copies=file_system).reply()
        why = "this version of Tamis does not know the event"
    except Exception as error:
        why = explain(error)
    return withhold(payload, why, named=named, let_pass=settings.on_error == "pass")


def _note_overflow(event: Event, site: Site) -> None:
    """Claude Code saves a long output in its own folder, for the agent to read from there."""
    output = event.result if event.kind is Kind.SHELL and isinstance(event.result, dict) else {}
    if saved := first_text(output, "persistedOutputPath", "rawOutputPath"):
        site.note_fetched(saved)
