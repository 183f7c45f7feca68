"""The copy that `--out` writes. It holds only what was examined and may be read."""

import errno
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tamis._api.run import Done, Input
from tamis._errors import InputError
from tamis._sanitize.keys import digest
from tamis._sanitize.names import Names
from tamis._state.files import write_atomically


class SafeCopy:
    def __init__(self, folder: Path, names: Names, inputs: Sequence[Input]) -> None:
        self._folder, self._names = folder.resolve(), names
        self._taken: set[Path] = set()
        originals = {os.path.realpath(given.content) for given in inputs if isinstance(given.content, Path)}
        if any(str(self._folder / given.copy_name) in originals for given in inputs):
            raise InputError("--out would overwrite the input; name another folder")
        if self._folder.exists() and not self._folder.is_dir():
            raise InputError("--out names a file; name a folder")

    def add(self, done: Done) -> None:
        """Raises OSError. What is withheld or unread gets no copy, and loses the one from an earlier run."""
        target = self._folder / self._safe_name(done.input.copy_name)
        if done.encoding is None:
            target = target.with_name(f"{target.name}.txt")
        if target in self._taken:
            raise FileExistsError(errno.EEXIST, "Another input has the same name")
        self._taken.add(target)
        if done.result is None or done.result.content is None:
            if done.error is None and target.resolve() == target and target.is_file():
                target.unlink()
            return
        unchanged = done.encoding and not done.result.findings
        write_atomically(target, done.data if unchanged else _encode(done.result.content, done.encoding))
        if isinstance(done.input.content, Path) and done.input.content.stat().st_mode & 0o100:
            mode = target.stat().st_mode
            target.chmod(mode | (mode & 0o444) >> 2)

    def _safe_name(self, relative: Path) -> Path:
        """An agent that lists the copy reads its names too."""
        if not self._names.is_flagged(relative.as_posix()):
            return relative
        parts = list(relative.parts)
        first = next(n for n in range(len(parts)) if self._names.is_flagged("/".join(parts[: n + 1])))
        suffix = relative.suffix if re.fullmatch(r"\.\w{1,8}", relative.suffix) else ""
        return Path(*parts[:first], f"removed-name-{digest(relative.as_posix())}{suffix}")


def _encode(content: str, encoding: str | None) -> bytes:
    with suppress(UnicodeEncodeError):  # some legacy encodings lack the dash in our marker
        return content.encode(encoding or "utf-8")
    return content.encode(errors="replace")
