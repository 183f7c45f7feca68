"""What kind of corpus a path holds, and what marks it as the same one on a later run."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tamis._api.inputs import walk
from tamis._config.settings import Limits
from tamis._errors import InputError, TamisError
from tamis.integrations._batch.documents import Documents
from tamis.integrations._batch.json_lines import JsonLines
from tamis.integrations._batch.shard import Corpus

_JSON_LINES = (".jsonl", ".ndjson", ".jsonl.gz", ".ndjson.gz", ".json.gz")
_PARQUET = (".parquet", ".pq")
_SHARDS_AIMED_AT = 256
_SMALLEST_SHARD, _LARGEST_SHARD = 64_000, 8_000_000


class Survey(NamedTuple):
    corpus: Corpus
    fingerprint: str
    shard_bytes: int  # from the input's size alone, so that no engine or number of workers changes the parts


def survey(path: Path, out: Path, limits: Limits) -> Survey:
    if not path.is_dir() and not path.is_file():
        raise InputError(f"{path}: no such file or folder; a pipe will not do, since a run must be able to resume")
    if path.resolve() == out:
        raise InputError("--out is the input itself; name another folder")
    fingerprint, size = hashlib.sha256(), 0
    tables: list[Path] | None = []
    for file in _files(path, out):
        status = file.lstat() if file != path else file.stat()
        fingerprint.update(ascii((file.relative_to(path).as_posix(), status.st_size, status.st_mtime_ns)).encode())
        size += status.st_size
        if tables is not None and not (path.is_dir() and file.name.startswith((".", "_"))):
            is_table = file == path or (_named(file, _JSON_LINES + _PARQUET) and not file.is_symlink())
            tables = [*tables, file] if is_table else None
    corpus = _of_tables(tables, limits) if tables else Documents(path, out, size, limits)
    return Survey(corpus, fingerprint.hexdigest(), min(_LARGEST_SHARD, max(_SMALLEST_SHARD, size // _SHARDS_AIMED_AT)))


def _files(path: Path, out: Path) -> Iterator[Path]:
    yield from (path / member.relative for member in walk(path, out)) if path.is_dir() else [path]


def _of_tables(files: Sequence[Path], limits: Limits) -> Corpus:
    in_parquet = [_named(file, _PARQUET) for file in files]
    if not any(in_parquet):
        return JsonLines(files, limits.document_bytes)
    if not all(in_parquet):
        raise InputError("the folder holds both JSON Lines and Parquet; run each kind by itself")
    try:
        from tamis.integrations._batch.parquet import Parquet
    except ModuleNotFoundError:
        raise TamisError("Parquet needs an extra: pip install 'tamis[parquet]'") from None
    return Parquet(files)


def _named(file: Path, suffixes: tuple[str, ...]) -> bool:
    return file.name.lower().endswith(suffixes)
