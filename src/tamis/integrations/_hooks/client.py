"""The process that the host starts. The work is done in another, so that a crash or a hang still gets a reply.

That other process first sends its terms (the deadline, and whether a failure passes), and then its answer.
"""

import os
import sys
import time
from collections.abc import Callable

from tamis.integrations._hooks.endpoint import READY, frame, read_exactly, read_frame, socket_path

Answer = tuple[str, str, int]  # stdout, stderr, exit code

_BUSY_SECONDS = 0.5  # about what starting afresh costs
_UNTIL_TERMS_SECONDS = 20.0


class Call:
    def __init__(self, data: bytes, host: str | None, untrusted_workspace: bool) -> None:
        self._data, self._host = data, host
        self._started = time.monotonic()
        self._seconds, self._let_pass = _UNTIL_TERMS_SECONDS, False
        try:
            folder = os.getcwd()  # noqa: PTH109
        except OSError:
            folder = os.sep
        self._request = frame((data, host, untrusted_workspace, folder, dict(os.environ)))

    def answer(self) -> Answer:
        try:
            return self._from_resident() or self._from_new_worker()
        except TimeoutError:
            why = f"the deadline of {self._seconds:g} seconds passed (hooks.deadline_seconds)"
        except Exception:
            why = "the checking process ended without an answer"
        from tamis.integrations._hooks.failure import give_up
        from tamis.integrations._hooks.hosts import host_named

        return give_up(self._data, why, named=host_named(self._host) if self._host else None, let_pass=self._let_pass)

    def _time_left(self) -> float:
        if (left := self._started + self._seconds - time.monotonic()) <= 0:
            raise TimeoutError
        return left

    def _exchange(self, next_message: Callable[[], object]) -> Answer:
        self._seconds, self._let_pass = next_message()  # type: ignore[misc]
        self._time_left()
        return next_message()  # type: ignore[return-value]

    def _from_resident(self) -> Answer | None:
        """None when there is none, or it is busy, out of date or dies."""
        if (path := socket_path()) is None:
            return None
        import _socket  # `socket` would add its enums to every call

        connection = _socket.socket(_socket.AF_UNIX)

        def receive(size: int) -> bytes:
            connection.settimeout(self._time_left())
            return connection.recv(size)

        try:
            connection.settimeout(_BUSY_SECONDS)
            connection.connect(path)
            if read_exactly(connection.recv, len(READY)) != READY:
                return None
            connection.settimeout(self._time_left())
            connection.sendall(self._request)
            return self._exchange(lambda: read_frame(receive))
        except (OSError, EOFError):
            self._time_left()
            return None
        finally:
            connection.close()

    def _from_new_worker(self) -> Answer:
        import subprocess
        from concurrent.futures import ThreadPoolExecutor

        # -P: the current folder may be a stranger's, and must supply no module.
        command = [sys.executable, "-P", "-m", "tamis.integrations._hooks.worker"]
        pipe, silent = subprocess.PIPE, subprocess.DEVNULL
        worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=silent, start_new_session=True)
        assert worker.stdin and worker.stdout
        receive = worker.stdout.read
        with ThreadPoolExecutor(1) as pool:
            try:
                pool.submit(worker.stdin.write, self._request)
                pool.submit(worker.stdin.close)
                return self._exchange(lambda: pool.submit(read_frame, receive).result(self._time_left()))
            except BaseException:
                worker.kill()
                raise
