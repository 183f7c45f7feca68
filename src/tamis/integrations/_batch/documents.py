"""A folder of documents as a corpus: a row for each file, with its `path` and `text`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tamis._api.inputs import Member, read_file, walk
from tamis._config.settings import Limits
from tamis._errors import InputError
from tamis.integrations._batch.json_lines import encode
from tamis.integrations._batch.rows import Cleaner
from tamis.integrations._batch.shard import in_groups

File = tuple[str, bytes | str]  # its path, and its bytes or why there are none
_ROW_BYTES = 200  # what even an empty file adds to a shard


class Documents:
    suffix = ".jsonl"

    def __init__(self, folder: Path, skip: Path, size: int, limits: Limits) -> None:
        self._folder, self._skip, self._size, self._limits = folder, skip, size, limits

    def columns(self) -> Iterable[str]:
        return ["text"]

    def shards(self, shard_bytes: int) -> Iterator["Files"]:
        files = map(self._read, walk(self._folder, self._skip))
        return map(Files, in_groups(((file, len(file[1]) + _ROW_BYTES) for file in files), shard_bytes))

    def shard_count(self, shard_bytes: int) -> int:
        return self._size // shard_bytes + 1

    def _read(self, member: Member) -> File:
        path = member.relative.as_posix()
        if member.obstacle:
            return path, f"not read: {member.obstacle}"
        try:
            return path, read_file(self._folder / member.relative, self._limits)
        except InputError as error:
            return path, str(error)


@dataclass(frozen=True)
class Files:
    files: list[File]

    def __len__(self) -> int:
        return len(self.files)

    def cleaned(self, cleaner: Cleaner, first_row: int) -> bytes:
        rows, names = [], cleaner.job.sanitizer._names
        for number, (path, data) in enumerate(self.files, first_row):
            added = cleaner.failed(number, data) if isinstance(data, str) else cleaner.file(number, path, data)
            rows.append({"path": names.shown(path) if names.is_flagged(path) else path, **added})
        return encode(rows)
