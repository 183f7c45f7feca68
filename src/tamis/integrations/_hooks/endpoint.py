"""Where the resident helper listens, and how the two ends talk. On every hook call's path: import little."""

import marshal
import os
import stat
import sys
import zlib
from collections.abc import Callable
from typing import Any

PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))  # noqa: PTH120
READY = b"tamis-hook 1\n"
_LENGTH_BYTES = 8


def socket_folder() -> str:
    base = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("TMPDIR") or "/tmp"
    return os.path.join(base, f"tamis-{os.getuid() if hasattr(os, 'getuid') else 0}")  # noqa: PTH118


def socket_path() -> str | None:
    """One for each installation. None unless its folder is the user's alone: a call carries their environment."""
    folder = socket_folder()
    try:
        status = os.lstat(folder)
    except OSError:
        return None
    if os.name != "posix" or not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        return None
    return f"{folder}/{zlib.crc32(os.fsencode(f'{sys.prefix}:{sys.hexversion}:{PACKAGE}')):08x}.sock"


def frame(message: Any) -> bytes:
    data = marshal.dumps(message)
    return len(data).to_bytes(_LENGTH_BYTES) + data


def read_frame(receive: Callable[[int], bytes]) -> Any:
    return marshal.loads(read_exactly(receive, int.from_bytes(read_exactly(receive, _LENGTH_BYTES))))


def read_exactly(receive: Callable[[int], bytes], size: int) -> bytes:
    chunks = []
    while size:
        if not (chunk := receive(min(size, 1 << 20))):
            raise EOFError
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)
