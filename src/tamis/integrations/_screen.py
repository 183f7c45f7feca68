"""One message from a tool or a server: its pieces judged as one incident, and handed back cleaned."""

import json
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from tamis._api.request import check
from tamis._api.results import SanitizeResult
from tamis._api.sanitizer import Sanitizer
from tamis._errors import InputError, LimitError, TamisError
from tamis._readers.files import read_bytes
from tamis._readers.read import read
from tamis._sanitize.policy import is_blank, marker
from tamis._sanitize.sources import origin_of
from tamis._state import withheld
from tamis._text.document import Cut, Document
from tamis._types import Format, PatternClass, SourceType, Status
from tamis.integrations._hooks import notices
from tamis.integrations._hooks.results import Layout, Piece
from tamis.integrations._hooks.scope import Source

Value = TypeVar("Value")

_MOST_NOISE = 0.1  # of the characters, in a file that is still read as text


def source_of(arguments: Any, otherwise: str | None) -> Source:
    """The page that a call asked for, if it names one."""
    for name in ("url", "uri") if isinstance(arguments, Mapping) else ():
        address = str(arguments.get(name))
        if address.lower().startswith(("http://", "https://")):
            return Source(SourceType.WEB_FETCH, address)
    return Source(SourceType.OTHER, otherwise)


def searches(tool: str) -> bool:
    return "search" in tool.lower()


class Screen:
    """`examine` runs a walk over the message twice: to collect what it hands to this object, and to rewrite that.

    `search`: each result is judged under its own address, and an attack costs that result alone.
    """

    def __init__(self, sanitizer: Sanitizer, source: Source, *, search: bool = False, keeps: bool = False) -> None:
        self._sanitizer, self._source, self._search, self._keeps = sanitizer, source, search, keeps
        self._pieces: dict[Piece, Document | None] = {}
        self._files: dict[bytes, Piece | None] = {}
        self.flagged: dict[Piece, SanitizeResult] = {}
        self.unread: list[str] = []
        self.warnings: dict[str, None] = {}

    def examine(self, walk: Callable[[], Value]) -> Value:
        unchanged = walk()
        self._judge()
        return walk() if self.flagged else unchanged

    def piece(self, piece: Piece) -> str:
        self._pieces.setdefault(piece)
        result = self.flagged.get(piece)
        if result is None:
            return piece.text
        if result.content is not None:
            return result.content
        worst = marker(max(result.findings, key=lambda finding: finding.severity.rank))
        if not piece.is_json:
            return worst
        cuts = [Cut(finding.start, finding.end, marker(finding)) for finding in result.findings]
        return json.dumps(_emptied(json.loads(self._document(piece).rewrite(cuts)), worst))

    def text(self, text: str, *, is_json: bool = False) -> str:
        if self._search and (not is_json or text.startswith(("{", "["))):
            return str(Layout(free=True, search=True).changed(text, self.piece))
        return self.piece(Piece(text, is_json))

    def file(self, data: bytes, name: str | None = None, *, is_media: bool = False) -> str | None:
        """None, or the cleaned text that must stand in for the file, since a document cannot be rewritten."""
        piece = self.open(data, name, is_media=is_media)
        return self.piece(piece) if piece and piece in self.flagged else None

    def open(self, data: bytes, name: str | None = None, *, is_media: bool = False) -> Piece | None:
        """A file's text, which will be judged with the rest."""
        if data not in self._files:
            self._files[data] = self._read_file(data, name, is_media) if data else None
        return self._files[data]

    def twin(self, text: str) -> str | None:
        """What became of this very text elsewhere in the message, if it was cut there."""
        return self.piece(Piece(text)) if Piece(text) in self.flagged else None

    @property
    def aborted(self) -> bool:
        return not self._search and any(result.status is Status.ABORTED for result in self.flagged.values())

    def classes(self, pieces: Collection[Piece]) -> list[PatternClass]:
        return [finding.pattern_class for piece in pieces for finding in self.flagged[piece].findings]

    def notice(self, pieces: Collection[Piece], *, whole: bool, shown: str | None = None) -> str:
        """What the model is told of these flagged pieces. `whole`: it gets nothing else of them."""
        results = [self.flagged[piece] for piece in pieces]
        classes = self.classes(pieces)
        shown = shown or ", ".join(list(dict.fromkeys(each.source for each in results if each.source))[:3]) or None
        texts, kept = [piece.text for piece in pieces], None
        if self._keeps:
            format = Format.JSON if [piece.is_json for piece in pieces] == [True] else None
            with suppress(OSError):  # a full disk must not cost the cleaned result
                kept = withheld.keep("\n\n".join(texts), shown, format, parts=texts)
        return notices.withheld(classes, shown, kept) if whole else notices.cut(len(classes), classes, shown, kept)

    def _read_file(self, data: bytes, name: str | None, is_media: bool) -> Piece | None:
        try:
            document = read_bytes(data, self._sanitizer._limits, name)[0]
        except InputError as error:
            if isinstance(error, LimitError) or isinstance(error.__context__, ModuleNotFoundError):
                raise
            self.unread += [] if is_media else ["a file of an unknown kind"]
            # A stray byte makes text a binary to our readers, but not to a client that decodes it regardless.
            text = data.decode(errors="replace").replace("\0", "\ufffd")
            if text.count("\ufffd") > len(text) * _MOST_NOISE:
                return None
            document = read(text, None, self._sanitizer._limits, name)
        if is_blank(document.text):
            self.unread += [part.kind for part in document.unread]
            return None
        self._pieces[Piece(document.original)] = document
        return Piece(document.original)

    def _judge(self) -> None:
        groups: dict[str | None, list[Piece]] = {}
        for piece in self._pieces:
            if not is_blank(piece.text) and not (self._keeps and withheld.is_allowed(piece.text)):
                groups.setdefault(piece.url, []).append(piece)
        sanitizer = self._sanitizer._for_one_run() if len(groups) > 1 else self._sanitizer
        shared_hosts = sanitizer._config.settings.history.shared_hosts
        charged = set()  # a site gets one incident, however many of its pages are here
        for url, group in groups.items():
            site = url and origin_of(url, SourceType.WEB_SEARCH, shared_hosts).container
            request = check(
                source_type=SourceType.WEB_SEARCH if url else self._source.type,
                source_identifier=url or self._source.identifier,
                history=site not in charged,
            )
            documents = list(map(self._document, group))
            for piece, result in zip(group, sanitizer._pipeline.run(documents, request), strict=True):
                self._note(piece, result)
                charged |= {site} if result.recorded else set()

    def _document(self, piece: Piece) -> Document:
        format = Format.JSON if piece.is_json else None
        return self._pieces[piece] or read(piece.text, format, self._sanitizer._limits, self._source.file_name)

    def _note(self, piece: Piece, result: SanitizeResult) -> None:
        if result.findings:
            self.flagged[piece] = result
        elif result.content is None:
            raise TamisError(result.reason)
        self.unread += [part.kind for part in result.unread]
        self.warnings |= dict.fromkeys(result.warnings)


def _emptied(value: Any, text: str) -> Any:
    """The same shape, with `text` for every string value."""
    if isinstance(value, dict):
        return {key: _emptied(item, text) for key, item in value.items()}
    if isinstance(value, list):
        return [_emptied(item, text) for item in value]
    return text if isinstance(value, str) else value
