"""Bytes to a document. The content says what a file is; its name only breaks ties."""

import re
from importlib import import_module

from tamis._config.settings import Limits
from tamis._errors import InputError, LimitError
from tamis._text.document import Document
from tamis._types import Format

_PICTURE = re.compile(
    rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a.{0,8}\0|RIFF.{4}WEBP|II\*\0|MM\0\*|\0.{3}ftyp(?:hei|avi)", re.S
)
_PDF_HEADER = re.compile(rb"%PDF-\d")
_PDF_END = re.compile(rb"startxref\s+\d+\s+%%EOF")
_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_EXTRA_MODULES = ("lxml", "pypdf", "pypdfium2")


def read_bytes(
    data: bytes, limits: Limits, name: str | None = None, format: Format | None = None
) -> tuple[Document, str | None]:
    """A file as a document, and its encoding: None for PDF and office files, whose text is extracted."""
    if len(data) > limits.document_bytes:
        raise LimitError(f"larger than {limits.document_bytes:,} bytes; split it, or raise limits.document_bytes")
    if _is_pdf(data, name):
        return _extract("pdf", data, limits), None
    if data.startswith(_ZIP):
        return _extract("office", data, limits), None
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise InputError("an encrypted office file; save a copy without the password")
        raise InputError("an office file of the old binary kind; save it as .docx, .xlsx, .pptx, .eml or PDF")
    if _PICTURE.match(data):
        raise InputError("an image, which Tamis cannot read; run OCR on it and pass the text")

    from tamis._readers.read import read
    from tamis._text.decoding import decode

    text, encoding = decode(data)
    return read(text, format, limits, name), encoding


def is_extracted(data: bytes, name: str | None) -> bool:
    """Whether a file's text is drawn out of it, and not just decoded."""
    return data.startswith(_ZIP) or _is_pdf(data, name)


def _is_pdf(data: bytes, name: str | None) -> bool:
    """Viewers accept a header anywhere in the first kilobyte, where prose about PDF may have one too."""
    header = _PDF_HEADER.search(data, 0, 1024)
    if header is None:
        return False
    return header.start() == 0 or (name or "").lower().endswith(".pdf") or _PDF_END.search(data) is not None


def _extract(reader: str, data: bytes, limits: Limits) -> Document:
    try:
        document: Document = import_module(f"tamis._readers.documents.{reader}").read(data, limits)
    except ModuleNotFoundError as error:
        if error.name not in _EXTRA_MODULES:
            raise
        raise InputError("reading PDF and office files needs an extra: pip install 'tamis[documents]'") from None
    return document
