"""Files and folders as the sanitize job reads them. No message holds a name: callers add the shown one."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from tamis._config.settings import Limits
from tamis._errors import InputError, LimitError
from tamis._state.files import cause

_CHUNK_BYTES = 1 << 20


class Member(NamedTuple):
    """Something in a folder. `obstacle` says why it is not a file that can be opened."""

    relative: Path
    obstacle: str | None = None


def read_file(path: str | Path, limits: Limits) -> bytes:
    try:
        with Path(path).open("rb") as file:
            _check_size(os.fstat(file.fileno()).st_size, limits)
            return read_stream(file, limits)
    except FileNotFoundError:
        raise InputError("no such file or folder") from None
    except OSError as error:
        raise InputError(f"cannot be read: {cause(error)}") from None
    except ValueError:
        raise InputError("not a valid path") from None


def read_stream(stream: BinaryIO, limits: Limits) -> bytes:
    data = bytearray()
    while chunk := stream.read(_CHUNK_BYTES):
        data += chunk
        _check_size(len(data), limits)
    return bytes(data)


def walk(folder: Path, skip: Path | None = None) -> Iterator[Member]:
    """All that a folder holds, in a fixed order, apart from .git and the folder `skip`. No link is followed."""
    root, pending = folder.resolve(), [Path()]
    while pending:
        relative = pending.pop()
        try:
            entries = sorted(os.scandir(root / relative), key=lambda entry: entry.name)
        except OSError:
            yield Member(relative, "folder that cannot be listed")
            continue
        below = []
        for entry in entries:
            if entry.name == ".git" or Path(entry.path) == skip:
                continue
            if entry.is_symlink():
                yield Member(relative / entry.name, "symlink")
            elif entry.is_dir():
                below.append(relative / entry.name)
            else:
                yield Member(relative / entry.name, None if entry.is_file() else "special file")
        pending += reversed(below)


def _check_size(size: int, limits: Limits) -> None:
    if size > limits.document_bytes:
        raise LimitError(f"over the limit of {limits.document_bytes:,} bytes; split it, or raise limits.document_bytes")
