"""Plain text, which is also how anything malformed is read."""

from tamis._text.document import Document, Role, Segment
from tamis._types import Format


def read_plain(text: str, format: Format = Format.TEXT) -> Document:
    return Document(text, format, [Segment(0, len(text), Role.VISIBLE, text)])
