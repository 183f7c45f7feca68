"""The resident helper: keeps the rules and the model loaded between hook calls."""

import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from tamis._config.hooks import HooksSettings
from tamis.integrations._hooks.endpoint import PACKAGE, READY, frame, read_frame, socket_folder, socket_path
from tamis.integrations._hooks.failure import Answer

Stamp = list[tuple[str, int, int, int]]
Answering = Callable[[Any, Callable[[bytes], object]], Answer]

_LOOK_AROUND_SECONDS = 2.0
_SILENT_CLIENT_SECONDS = 5.0


def package_stamp() -> Stamp:
    """Changes when any file of Tamis does."""

    def files(folder: str) -> Iterator[tuple[str, int, int, int]]:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if not entry.is_dir():
                    status = entry.stat()
                    yield entry.path, status.st_ino, status.st_size, status.st_mtime_ns
                elif entry.name != "__pycache__":
                    yield from files(entry.path)

    return list(files(PACKAGE))


@dataclass(frozen=True)
class Resident:
    listener: socket.socket
    path: Path
    lock: BaseFileLock
    stamp: Stamp

    @classmethod
    def claim(cls, stamp: Stamp) -> "Resident | None":
        """None when another process is the helper, or there is no private place for a socket."""
        try:
            Path(socket_folder()).mkdir(0o700, exist_ok=True)
            if (name := socket_path()) is None:
                return None
            path, lock = Path(name), FileLock(f"{name}.lock", timeout=0)
            lock.acquire()
            path.unlink(missing_ok=True)
            listener = socket.socket(socket.AF_UNIX)
            listener.bind(name)
            path.chmod(0o600)
            listener.listen(64)
            path.with_suffix(".pid").write_text(f"{os.getpid()}\n")
        except OSError:
            return None
        return cls(listener, path, lock, stamp)

    def serve(self, answer: Answering, settings: Callable[[], HooksSettings]) -> None:
        """Until it is idle, upgraded, switched off or has lost its socket."""
        last_call, connection = time.monotonic(), None
        try:
            while settings().resident and self.path.exists():
                if (idle_left := last_call + settings().idle_seconds - time.monotonic()) <= 0:
                    break
                self.listener.settimeout(min(idle_left, _LOOK_AROUND_SECONDS))
                try:
                    connection, _ = self.listener.accept()
                except TimeoutError:
                    continue
                if package_stamp() != self.stamp:
                    break
                with connection, suppress(OSError, EOFError):  # the client has stopped waiting
                    connection.settimeout(_SILENT_CLIENT_SECONDS)
                    connection.sendall(READY)
                    connection.sendall(frame(tuple(answer(read_frame(connection.recv), connection.sendall))))
                last_call = time.monotonic()
        finally:
            self.path.unlink(missing_ok=True)
            self.path.with_suffix(".pid").unlink(missing_ok=True)
            self.listener.close()
            self.lock.release()
            if connection:  # only now, so that the waiting client's new worker can take our place
                connection.close()
