"""A server that the proxy starts, and talks to over its standard input and output."""

import re
import shutil
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import PurePath
from typing import IO, cast

from tamis._errors import InputError
from tamis._state.files import cause
from tamis.integrations._mcp import wire

_GRACE_SECONDS = 3.0
_SWITCHES = ("-y", "--yes", "-m", "-i", "--rm", "--")  # the word after any other option may be its value
_PACKAGE = re.compile(r"(?:[\w@.~:\\/-]*[\\/])?([\w.-]+?)(?:\.(?:py|[cm]?js|ts|exe))?(?:(?:@|==|:)[\w.]+)?")


class StdioServer:
    def __init__(self, command: Sequence[str], longest: int) -> None:
        program = shutil.which(command[0]) or command[0]  # on Windows this finds npx.cmd
        try:
            self._process = subprocess.Popen([program, *command[1:]], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise InputError(f"cannot start {command[0]!r}: {cause(error)}; check the command after `--`") from None
        self._input = cast(IO[bytes], self._process.stdin)
        self._longest = longest

    def lines(self) -> Iterator[wire.Line]:
        return wire.read_lines(cast(IO[bytes], self._process.stdout), self._longest)

    def send(self, line: bytes) -> None:
        with suppress(ValueError):  # closed meanwhile
            self._input.write(line)
            self._input.flush()

    def interrupt(self) -> None:
        self._process.terminate()

    def close(self) -> int:
        """As the protocol asks: close its input, then ask it to stop, then make it."""
        threading.Thread(target=self._close_input, daemon=True).start()  # waits for a write that is under way
        for stop in (self._process.terminate, self._process.kill):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_GRACE_SECONDS)
            stop()
        code = self._process.wait()
        return code if code >= 0 else 128 - code

    def _close_input(self) -> None:
        with suppress(OSError):
            self._input.close()


def name_in(command: Sequence[str]) -> str:
    """The server's package or script rather than `npx` or `python`, and never an option, which may hold a secret."""
    pairs = pairwise(["", *command])
    words = (word for before, word in pairs if before in _SWITCHES or not before.startswith("-"))
    words = (word for word in words if not word.startswith("-") and "://" not in word)
    names = [found[1] for word in words if (found := _PACKAGE.fullmatch(word))]
    likely = (name for name in names if re.search("mcp|server", name))
    return next(likely, PurePath(command[0]).stem)
