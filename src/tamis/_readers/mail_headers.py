"""The headers of a message, or of one of its parts."""

import re
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.parser import HeaderParser
from pathlib import PurePosixPath

from tamis._text.decoding import decode_as_labelled
from tamis._text.document import Document, Role, Segment, Syntax
from tamis._types import Format

_FIELD = re.compile(r"^([!-9;-~]*):?[ \t]*(.*(?:\n[ \t].*)*+)", re.M)
_CONTENT_FIELDS = re.compile(r"^content-(?:type|transfer-encoding):.*\n(?:[ \t].*\n)*+", re.I | re.M)
_DISPOSITION = re.compile(r"^content-disposition:.*\n(?:[ \t].*\n)*+", re.I | re.M)
_PLAIN_FILE_NAME = re.compile(r"\w[\w .-]{0,60}", re.A)
_LONGEST_PARSED_HEADER = 2000  # the standard parser is slow on endless parameter lists


def _header_text(match: re.Match[str]) -> str:
    if not match[1]:
        return " "
    try:
        ((data, charset),) = decode_header(match[1])
    except (MessageError, ValueError):
        return match[0]
    try:
        return decode_as_labelled(data, charset or "ascii") if isinstance(data, bytes) else data
    except (LookupError, ValueError):
        return str(data.decode(errors="replace"))


_HEADER_SYNTAX = Syntax(re.compile(r"(=\?[\w*-]+\?[bBqQ]\?[^?\s]*\?=)(?:\s+(?==\?))?|\r?\n[ \t]+"), _header_text)


def read_headers(text: str) -> Document:
    segments = []
    for line in _FIELD.finditer(text):
        start, end = line.span(2)
        segments.append(Segment(*line.span(1), Role.KEY, line[1]))
        segments.append(_HEADER_SYNTAX.segment(text, start, end - line[2].endswith("\r"), Role.VALUE))
    return Document(text, Format.TEXT, [segment for segment in segments if segment.text])


def retyped(headers: str, content_type: str | None, extracted: bool) -> str:
    """The headers of a part whose body is now written decoded. Text that was `extracted` gets a name to match."""
    newline = "\r\n" if "\r\n" in headers else "\n"
    mark = "\ufeff" if headers.startswith("\ufeff") else ""
    fields = [f'Content-Type: {content_type}; charset="utf-8"', "Content-Transfer-Encoding: 8bit"]
    kept = _CONTENT_FIELDS.sub("", headers.removeprefix(mark))
    if extracted:
        stem = PurePosixPath(content_fields(headers).get_filename("")).stem
        name = stem if _PLAIN_FILE_NAME.fullmatch(stem) else "attachment"
        fields.append(f'Content-Disposition: attachment; filename="{name}.txt"')
        kept = _DISPOSITION.sub("", kept)
    return mark + newline.join([*filter(None, [kept.rstrip("\r\n")]), *fields]) + newline * 2


def content_fields(headers: str) -> Message:
    """The fields that say what the body is."""
    headers = headers.removeprefix("\ufeff")
    fields = [*_CONTENT_FIELDS.findall(headers)[:4], *_DISPOSITION.findall(headers)[:1]]
    text = "".join(field[:_LONGEST_PARSED_HEADER].rstrip() + "\n" for field in fields)
    parsed = HeaderParser().parsestr(text) if text else Message()
    try:
        parsed.get_boundary(), parsed.get_filename(), parsed.get_content_charset()
    except (TypeError, ValueError):  # the standard parser fails on some malformed RFC 2231 parameters
        return HeaderParser().parsestr(re.sub(r"\*(?=[\d*]*\s*=)", "-", text))
    return parsed
