"""After a tool: examine its result, and say what the model gets instead."""

import base64
from dataclasses import dataclass

from tamis._api.sanitizer import Sanitizer
from tamis.integrations._hooks import notices
from tamis.integrations._hooks.event import Event, Json, Kind, Stage
from tamis.integrations._hooks.hosts.base import Host
from tamis.integrations._hooks.results import Layout, Piece, attachments
from tamis.integrations._hooks.scope import Source
from tamis.integrations._hooks.site import Site
from tamis.integrations._screen import Screen, searches


@dataclass(frozen=True)
class Cleaning:
    host: Host
    event: Event
    source: Source
    site: Site
    sanitizer: Sanitizer
    keeps_copies: bool

    def reply(self) -> Json:
        event = self.event
        search = event.kind is Kind.SEARCH or (event.kind is Kind.MCP and searches(event.tool))
        layout = Layout(free=event.kind is Kind.MCP, search=search)
        screen = Screen(self.sanitizer, self.source, search=search, keeps=self.keeps_copies)
        # The agent's own words, which the host repeats.
        own = () if layout.free else (event.path, event.argument("url", "query"))

        def cleaned(piece: Piece) -> str:
            return piece.text if piece.text in own else screen.piece(piece)

        files = self._attached(screen)
        result = screen.examine(lambda: layout.changed(event.result, cleaned))
        if not screen.flagged:
            return self.host.warn(event, notices.unread(screen.unread)) if screen.unread else {}
        if event.stage is Stage.TOO_LATE:
            return self.host.warn(event, notices.too_late(screen.classes(screen.flagged)))
        notice = screen.notice(screen.flagged, whole=screen.aborted)
        if screen.aborted:
            return self.host.substitute(event, notice, notice)
        if not screen.flagged.keys().isdisjoint(files):  # a document cannot be rewritten, so its text stands in for it
            pieces = dict.fromkeys([*(layout.pieces(event.result) if layout.free else []), *files])
            return self.host.substitute(event, "\n\n".join([notice, *map(cleaned, pieces)]), notice)
        return self.host.replace(event, result, notice)

    def _attached(self, screen: Screen) -> list[Piece]:
        """The text of each PDF or other file that the result carries."""
        event = self.event
        files: list[bytes | None] = [base64.b64decode(data + "==") for data in attachments(event.result)]
        if event.path and isinstance(event.result, dict) and event.result.get("type") == "parts":
            # Its pages go to the model as pictures.
            files = [self.site.read(event.path, self.sanitizer._limits.document_bytes)]
        screen.unread += ["a file with no readable text" for data in files if not data]
        return [piece for data in files if data and (piece := screen.open(data))]
