"""Mail: headers, and each part read in its own format once its transfer encoding is undone."""

import binascii
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from email.message import Message
from itertools import accumulate

from msgspec.structs import replace

from tamis._config.settings import Limits
from tamis._errors import InputError
from tamis._readers import html
from tamis._readers.mail_headers import content_fields, read_headers, retyped
from tamis._readers.plain import read_plain
from tamis._text.decoding import decode_as_labelled, without_surrogates
from tamis._text.document import Cut, Document
from tamis._types import Format, Span, Unread

_HEADERS = re.compile(r"\ufeff?(?:From .*\n)?(?:[!-9;-~]+:.*(?:\n|\Z)(?:[ \t].*(?:\n|\Z))*+)*+")
_BASE64_BODY = re.compile(r"(?:[ \t]*+[A-Za-z0-9+/]*+={0,2}[ \t\r]*+(?:\n|\Z))*+")
_COLUMN_OF_WORDS = re.compile(rb"\n[ \t]*+[A-Za-z]{1,20}+(?:\s++[A-Za-z]{1,20}+){2}\s")
_DEEPEST = 20  # parts within parts; anything deeper is named as unread
_MOST_PARTS = 50_000  # the rest is read as it is written, and named as unread
_MOST_EXTRACTIONS = 100  # PDF and office files, each of which takes a while however small it is


@dataclass(slots=True)
class _Piece:
    """A stretch of the message, and what it reads as."""

    span: Span
    document: Document
    recode: Callable[[str], str] | None = None  # for an encoded body: its text, made safe to stand in the message
    new_type: str | None = None  # for the headers of an encoded body: its type once it is written decoded
    extracted: bool = False  # for the headers of a PDF or office file, which is written as its text
    place: str | None = None  # for an attachment


@dataclass
class _MailDocument(Document):
    message: str = ""
    pieces: list[_Piece] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    extractions: int = 0

    @property
    def original(self) -> str:
        return self.message

    def in_original(self, start: int, end: int) -> Span:
        index = self._index_at(start)
        piece = self.pieces[index]
        shift = piece.span.start - self.offsets[index]
        return piece.span if piece.recode else Span(start + shift, end + shift)

    def place(self, offset: int) -> str | None:
        index = self._index_at(offset)
        piece = self.pieces[index]
        own = piece.document.place(offset - self.offsets[index])
        return ", ".join(filter(None, (piece.place, own))) or None

    def _index_at(self, offset: int) -> int:
        return min(bisect_right(self.offsets, offset), len(self.pieces)) - 1

    def rewrite(self, cuts: Sequence[Cut]) -> str:
        starts = [cut.start for cut in cuts]
        written: list[str] = []
        for index, (piece, offset) in enumerate(zip(self.pieces, self.offsets, strict=False)):
            own = cuts[bisect_left(starts, offset) : bisect_left(starts, offset + len(piece.document.text))]
            if not own:
                written.append(self.message[piece.span.start : piece.span.end])
                continue
            text = piece.document.rewrite([Cut(cut.start - offset, cut.end - offset, cut.marker) for cut in own])
            if piece.recode:
                headers = self.pieces[index - 1]
                written[-1] = retyped(written[-1], headers.new_type, headers.extracted)
                text = piece.recode(text)
            written.append(text)
        return "".join(written)


class _Reader:
    def __init__(self, message: str, limits: Limits) -> None:
        self.message, self.limits = message, limits
        self.unread: list[Unread] = []
        self.parts = self.extractions = 0
        self.room = limits.document_bytes  # for all the attachments together, since they may be compressed

    def entity(self, start: int, end: int, depth: int) -> Iterator[_Piece]:
        match = _HEADERS.match(self.message, start, end)
        body = match.end() if match else start
        parsed = content_fields(self.message[start:body])
        body += next((len(blank) for blank in ("\r\n", "\n") if self.message.startswith(blank, body, end)), 0)
        headers = _Piece(Span(start, body), read_headers(self.message[start:body]))
        yield headers
        self.parts += 1
        boundary = parsed.get_boundary() if parsed.get_content_maintype() == "multipart" else None
        encoding = str(parsed.get("content-transfer-encoding", "")).strip().lower()
        if encoding in ("base64", "quoted-printable") and not boundary:
            yield from self._encoded(headers, parsed, encoding, Span(body, end), depth)
        elif not boundary and parsed.get_content_maintype() != "message":
            yield _Piece(Span(body, end), self._text(self.message[body:end], parsed), place=self._place(parsed))
        elif depth >= _DEEPEST:
            self.unread.append(Unread("mail parts nested too deeply", f"part {self.parts}"))
            yield self._plain(body, end)
        else:
            yield from self._multipart(boundary, body, end, depth) if boundary else self.entity(body, end, depth + 1)

    def _multipart(self, boundary: str, start: int, end: int, depth: int) -> Iterator[_Piece]:
        delimiter = re.compile(rf"^--{re.escape(boundary)}(--)?[ \t\r]*(?:\n|\Z)", re.M)
        inside = False
        for line in delimiter.finditer(self.message, start, end):
            if self.parts >= _MOST_PARTS:
                self.unread.append(Unread("too many mail parts", f"from part {_MOST_PARTS + 1}"))
                inside = False
                break
            yield from self.entity(start, line.start(), depth + 1) if inside else [self._plain(start, line.start())]
            yield _Piece(Span(*line.span()), Document(line[0], Format.TEXT, []))  # its text is in the header too
            start, inside = line.end(), not line[1]
        yield from self.entity(start, end, depth + 1) if inside else [self._plain(start, end)]

    def _encoded(self, headers: _Piece, parsed: Message, encoding: str, span: Span, depth: int) -> Iterator[_Piece]:
        start, end = span
        if encoding == "base64" and (encoded := _BASE64_BODY.match(self.message, start, end)):
            end = encoded.end()  # mailing lists add a plain footer
        raw = without_surrogates(self.message[start:end]).encode()
        try:
            data = _from_base64(raw) if encoding == "base64" else _from_quoted_printable(raw)
            document, headers.extracted = self._content(data, parsed)
        except (binascii.Error, InputError):
            if not (parsed.get_content_maintype() == "image" and depth and encoding == "base64"):
                self.unread.append(Unread("attachment that could not be read", f"part {self.parts}"))
            yield self._plain(*span)
            return
        self.unread += (Unread(part.kind, f"part {self.parts}, {part.place}") for part in document.unread)
        headers.new_type = "text/html" if document.format is Format.HTML else "text/plain"
        yield _Piece(Span(start, end), document, _inert_body, place=self._place(parsed))
        yield self._plain(end, span.end)

    def _content(self, data: bytes, parsed: Message) -> tuple[Document, bool]:
        """A decoded body, and whether its text had to be extracted."""
        if parsed.get_content_type() in ("text/plain", "text/html"):
            try:
                return self._text(decode_as_labelled(data, parsed.get_content_charset("utf-8")), parsed), False
            except (LookupError, ValueError):
                pass  # mislabelled, so its type is told from its content
        from tamis._readers.files import is_extracted, read_bytes

        extracted = is_extracted(data, parsed.get_filename())
        if self.limits.decoding_layers <= 0 or (extracted and self.extractions >= _MOST_EXTRACTIONS):
            raise InputError("too many attachments, or nested too deeply")
        self.extractions += extracted
        inner = replace(self.limits, decoding_layers=self.limits.decoding_layers - 1, document_bytes=self.room)
        document = read_bytes(data, inner, parsed.get_filename())[0]
        self.room -= len(document.text)
        if isinstance(document, _MailDocument):
            self.extractions += document.extractions
        return document, extracted

    def _place(self, parsed: Message) -> str | None:
        is_message_text = parsed.get_content_type() in ("text/plain", "text/html") and not parsed.get_filename()
        return None if is_message_text and parsed.get_content_disposition() != "attachment" else f"part {self.parts}"

    def _text(self, text: str, parsed: Message) -> Document:
        return html.read(text, self.limits) if parsed.get_content_subtype() == "html" else read_plain(text)

    def _plain(self, start: int, end: int) -> _Piece:
        return _Piece(Span(start, end), read_plain(self.message[start:end]))


def _from_base64(raw: bytes) -> bytes:
    """The standard decoder stops at the first padding, and takes a column of plain words for data."""
    if _COLUMN_OF_WORDS.search(raw):
        raise binascii.Error
    return b"".join(binascii.a2b_base64(run + b"==") for run in raw.split(b"=") if run)


def _from_quoted_printable(raw: bytes) -> bytes:
    """After "=" and a lone carriage return, the standard decoder drops the rest of the line."""
    return binascii.a2b_qp(re.sub(rb"=\r(?!\n)", b"=\n", raw))


def _inert_body(text: str) -> str:
    """Once decoded, a line of the body must not pass for the boundary of a part."""
    return re.sub(r"(?m)^--(?=\S)", " --", text).rstrip("\r\n") + "\n"


def read(text: str, limits: Limits, suffix: str = "") -> Document:
    reader = _Reader(text, limits)
    pieces = list(reader.entity(0, len(text), 0))
    offsets = [0, *accumulate(len(piece.document.text) for piece in pieces)]
    segments = [
        segment.moved(offset, piece.document.text)
        for piece, offset in zip(pieces, offsets, strict=False)
        for segment in piece.document.segments
    ]
    decoded = "".join(piece.document.text for piece in pieces)
    return _MailDocument(decoded, Format.EMAIL, segments, reader.unread, text, pieces, offsets, reader.extractions)
