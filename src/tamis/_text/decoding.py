"""Bytes to text."""

from charset_normalizer import from_bytes

from tamis._errors import InputError


def decode(data: bytes) -> tuple[str, str]:
    """The text of a file and the name of its encoding. A byte order mark stays, as U+FEFF."""
    match = from_bytes(data).best()
    if match is None:
        raise InputError("not text in any known encoding; it looks like a binary file")
    return str(match), match.encoding
