"""A corpus of Parquet files. The other columns keep their types."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from tamis._errors import InputError
from tamis.integrations._batch.rows import Cleaner

_MOST_ROWS = 2000  # in a shard: a column of repeated values is far larger in memory than its size says
_DAMAGED = "an input file is not Parquet, or is damaged"
_FINDING = [
    *((name, pa.int64()) for name in ("start", "end", "line")),
    *((name, pa.string()) for name in ("pattern_class", "severity", "rule", "place")),
    ("firm", pa.bool_()),
    ("confidence", pa.float64()),
    ("via", pa.list_(pa.string())),
]
_ADDED = {
    "tamis_row": pa.int64(),
    "tamis_status": pa.string(),
    "tamis_reason": pa.string(),
    "tamis_findings": pa.list_(pa.struct(_FINDING)),
    "tamis_unread": pa.list_(pa.struct([("kind", pa.string()), ("place", pa.string())])),
}


class Parquet:
    suffix = ".parquet"

    def __init__(self, files: Sequence[Path]) -> None:
        self._files = files

    def columns(self) -> Iterable[str]:
        return set.intersection(*(set(_open(path).schema_arrow.names) for path in self._files))

    def shards(self, shard_bytes: int) -> Iterator["Records"]:
        for file in map(_open, self._files):
            try:
                for batch in file.iter_batches(_rows_per_shard(file, shard_bytes), use_threads=False):
                    yield Records(pa.Table.from_batches([batch]))
            except (pa.ArrowException, OSError):
                raise InputError(_DAMAGED) from None

    def shard_count(self, shard_bytes: int) -> int:
        files = map(_open, self._files)
        return sum(-(-int(file.metadata.num_rows) // _rows_per_shard(file, shard_bytes)) for file in files)


@dataclass(frozen=True)
class Records:
    table: Any

    def __len__(self) -> int:
        return len(self.table)

    def cleaned(self, cleaner: Cleaner, first_row: int) -> bytes:
        column, table = cleaner.job.column, self.table
        rows = [cleaner.text(number, _text(cell)) for number, cell in enumerate(table[column], first_row)]
        text_type = pa.large_string() if pa.types.is_large_string(table[column].type) else pa.string()
        for name, kind in {column: text_type, **_ADDED}.items():
            values = pa.array([row[name] for row in rows], kind)
            index = table.schema.get_field_index(name)
            table = table.append_column(name, values) if index < 0 else table.set_column(index, name, values)
        sink = pa.BufferOutputStream()
        pq.write_table(table, sink)
        return bytes(sink.getvalue())


def _text(cell: Any) -> object:
    try:
        value = cell.as_py()
        return value.decode() if isinstance(value, bytes) else value
    except UnicodeDecodeError:
        return None


def _open(path: Path) -> Any:
    try:
        return pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)  # a row group is then never held whole
    except (pa.ArrowException, OSError):
        raise InputError(_DAMAGED) from None


def _rows_per_shard(file: Any, shard_bytes: int) -> int:
    about = file.metadata
    size = sum(about.row_group(index).total_byte_size for index in range(about.num_row_groups))
    return max(1, min(_MOST_ROWS, int(shard_bytes * about.num_rows // max(1, size))))
