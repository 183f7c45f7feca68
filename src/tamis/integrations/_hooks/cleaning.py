"""After a tool: examine its result, and say what the model gets instead."""

import base64
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from tamis._api.request import check
from tamis._api.results import SanitizeResult
from tamis._api.sanitizer import Sanitizer
from tamis._errors import InputError, LimitError, TamisError
from tamis._sanitize.policy import is_blank, marker
from tamis._sanitize.sources import origin_of
from tamis._state import withheld
from tamis._text.document import Document
from tamis._types import SourceType, Status
from tamis.integrations._hooks import notices
from tamis.integrations._hooks.event import Event, Json, Kind, Stage
from tamis.integrations._hooks.hosts.base import Host
from tamis.integrations._hooks.results import Layout, Piece, attachments, blanked
from tamis.integrations._hooks.scope import Source
from tamis.integrations._hooks.site import Site

_NO_SUFFIX = "result"  # as a name, it keeps a URL's ending from deciding the format


@dataclass(frozen=True)
class Cleaning:
    host: Host
    event: Event
    source: Source
    site: Site
    sanitizer: Sanitizer
    keeps_copies: bool

    def reply(self) -> Json:
        searches = self.event.kind is Kind.SEARCH or (
            self.event.kind is Kind.MCP and "search" in self.event.tool.lower()
        )
        layout = Layout(free=self.event.kind is Kind.MCP, search=searches)
        extracted, unread = self._attached()
        pieces = list(dict.fromkeys([*layout.pieces(self.event.result), *extracted]))
        results = self._judge([piece for piece in pieces if self._needs_judging(piece)], extracted)
        if failure := next((each for each in results.values() if each.content is None and not each.findings), None):
            raise TamisError(failure.reason)
        flagged = {piece: result for piece, result in results.items() if result.findings}
        if not flagged:
            unread += [part.kind for result in results.values() for part in result.unread]
            return self.host.warn(self.event, notices.unread(unread)) if unread else {}

        classes = [finding.pattern_class for result in flagged.values() for finding in result.findings]
        if self.event.stage is Stage.TOO_LATE:
            return self.host.warn(self.event, notices.too_late(classes))
        shown = ", ".join(list(dict.fromkeys(each.source for each in flagged.values() if each.source))[:3]) or None
        kept = self._keep(list(flagged), shown)
        if not searches and any(result.status is Status.ABORTED for result in flagged.values()):
            notice = notices.withheld(classes, shown, kept)
            return self.host.substitute(self.event, notice, notice)

        def cleaned(piece: Piece) -> str:
            return _cleaned(piece, flagged[piece]) if piece in flagged else piece.text

        notice = notices.cut(len(classes), classes, shown, kept)
        if not flagged.keys().isdisjoint(extracted):  # a document cannot be rewritten, so its text stands in for it
            texts = [cleaned(piece) for piece in (pieces if layout.free else extracted)]
            return self.host.substitute(self.event, "\n\n".join([notice, *texts]), notice)
        return self.host.replace(self.event, layout.changed(self.event.result, cleaned), notice)

    def _needs_judging(self, piece: Piece) -> bool:
        if self.event.kind is not Kind.MCP and piece.text in (self.event.path, self.event.argument("url", "query")):
            return False  # the agent's own words, repeated by the host
        return not (self.keeps_copies and withheld.is_allowed(piece.text))

    def _judge(self, pieces: Sequence[Piece], attached: Mapping[Piece, Document]) -> dict[Piece, SanitizeResult]:
        """A search result answers to its own address. A site gets one incident, however many of its pages are here."""
        groups: dict[str | None, list[Piece]] = {}
        for piece in pieces:
            groups.setdefault(piece.url, []).append(piece)
        sanitizer = self.sanitizer._for_one_run() if len(groups) > 1 else self.sanitizer
        shared_hosts = sanitizer._config.settings.history.shared_hosts
        results: dict[Piece, SanitizeResult] = {}
        charged = set()
        for url, group in groups.items():
            site = url and origin_of(url, SourceType.WEB_SEARCH, shared_hosts).container
            request = check(
                source_type=SourceType.WEB_SEARCH if url else self.source.type,
                source_identifier=url or self.source.identifier,
                history=site not in charged,
            )
            name = self.source.file_name or _NO_SUFFIX
            documents = [
                piece.text
                if is_blank(piece.text)
                else attached.get(piece) or sanitizer._read(piece.text, request, name)
                for piece in group
            ]
            judged = sanitizer._pipeline.run(documents, request)
            if judged[0].recorded:
                charged.add(site)
            results.update(zip(group, judged, strict=True))
        return results

    def _attached(self) -> tuple[dict[Piece, Document], list[str]]:
        """Each PDF or other file that the result carries, by its text, and the kinds of part that hold none."""
        from tamis._readers.files import read_bytes

        limits = self.sanitizer._limits
        files: list[bytes | None] = [base64.b64decode(data + "==") for data in attachments(self.event.result)]
        if self.event.path and isinstance(self.event.result, dict) and self.event.result.get("type") == "parts":
            files = [self.site.read(self.event.path, limits.document_bytes)]  # its pages go to the model as pictures
        documents, unread = {}, []
        for data in files:
            try:
                document = read_bytes(data, limits)[0] if data else None
            except InputError as error:
                if isinstance(error, LimitError) or isinstance(error.__context__, ModuleNotFoundError):
                    raise
                document = None
            if document and document.text.strip():
                documents[Piece(document.text)] = document
            unread += [part.kind for part in document.unread] if document else ["a file with no readable text"]
        return documents, unread

    def _keep(self, pieces: Sequence[Piece], shown: str | None) -> str | None:
        texts = [piece.text for piece in pieces]
        if self.keeps_copies:
            with suppress(OSError):  # a full disk must not cost the cleaned result
                return withheld.keep("\n\n".join(texts), shown, None, parts=texts)
        return None


def _cleaned(piece: Piece, result: SanitizeResult) -> str:
    if result.content is not None:
        return result.content
    worst = marker(max(result.findings, key=lambda finding: finding.severity.rank))
    return json.dumps(blanked(json.loads(piece.text), worst)) if piece.is_json else worst
