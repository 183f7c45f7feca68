"""Locked and atomic access to state files. Every failure is an OSError, which callers turn into a warning.

No path may hold a symlink, so start from a resolved folder, as those of `tamis._config.places` are.
"""

import codecs
import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

_LOCK_WAIT_SECONDS = 30
_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other threads and processes away from `path`. A thread may nest it; a killed holder frees it."""
    _prepare(path)
    lock_file = path.with_name(f".{path.name}.lock")
    _check(lock_file)
    with FileLock(lock_file, timeout=_LOCK_WAIT_SECONDS, is_singleton=True).acquire(poll_interval=0.005):
        yield


def write_atomically(path: Path, data: bytes | str, private: bool = False) -> None:
    """Readers see the old file or the new one, whole, even after a kill or a full disk."""
    existing = _prepare(path, private)
    if existing and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft = path.with_name(f".tamis-{secrets.token_hex(6)}.tmp")
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data.encode() if isinstance(data, str) else data)
            file.flush()
            os.fsync(file.fileno())
        if existing and not private:
            draft.chmod(stat.S_IMODE(existing.st_mode))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def append_line(path: Path, line: str) -> None:
    """Add one whole line under the lock, or nothing."""
    with (
        locked(path),
        open(path, "a+b", 0, opener=lambda name, flags: os.open(name, flags | _NO_FOLLOW, 0o666)) as file,
    ):
        data = line.removesuffix("\n").encode(errors="backslashreplace") + b"\n"
        if size := file.seek(0, os.SEEK_END):
            file.seek(0)
            if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
                raise OSError(errno.EILSEQ, "It was saved as UTF-16; save it as UTF-8")
            file.seek(size - 1)
            data = data if file.read(1) == b"\n" else b"\n" + data
        if file.write(data) != len(data):
            file.truncate(size)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def read_state(path: Path) -> bytes | None:
    """The bytes of a state file, or None when there is none."""
    return path.read_bytes() if _check(path) else None


def cause(error: OSError) -> str:
    """Why it failed, without the path, whose names a stranger may have chosen."""
    text = "it stayed locked" if isinstance(error, TimeoutError) else error.strerror or "system error"
    return text[0].lower() + text[1:]


def _prepare(path: Path, private: bool = False) -> os.stat_result | None:
    existing = _check(path)
    path.parent.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
    return existing


def _check(path: Path) -> os.stat_result | None:
    if os.path.realpath(path) != os.path.abspath(path):  # noqa: PTH100
        raise OSError(errno.ELOOP, "A symlink is in its path")
    try:
        status = path.lstat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "It is not a regular file")
    return status
