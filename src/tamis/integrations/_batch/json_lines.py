"""A corpus of JSON Lines files, plain or gzipped."""

import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tamis._errors import InputError
from tamis.integrations._batch.rows import Cleaner, Row
from tamis.integrations._batch.shard import in_groups

_ROWS_SEARCHED_FOR_COLUMNS = 1000
_ESCAPED_LENGTH = 6  # a character may be written as \uXXXX


class JsonLines:
    suffix = ".jsonl"

    def __init__(self, files: Sequence[Path], document_bytes: int) -> None:
        self._files = files
        self._longest_line = _ESCAPED_LENGTH * document_bytes + 1_000_000

    def columns(self) -> Iterable[str]:
        rows = map(_parse, islice(self._lines(), _ROWS_SEARCHED_FOR_COLUMNS))
        return {column for row in rows if isinstance(row, dict) for column in row}

    def shards(self, shard_bytes: int) -> Iterator["Lines"]:
        return map(Lines, in_groups(((line, len(line or "")) for line in self._lines()), shard_bytes))

    def shard_count(self, shard_bytes: int) -> int | None:
        if any(map(_is_gzipped, self._files)):
            return None
        return sum(file.stat().st_size for file in self._files) // shard_bytes + 1

    def _lines(self) -> Iterator[str | None]:
        """Each line that is not blank; None for one that is too long to hold."""
        for path in self._files:
            try:
                with gzip.open(path) if _is_gzipped(path) else path.open("rb") as file:
                    text = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), "surrogateescape")
                    while line := text.readline(self._longest_line):
                        if len(line) == self._longest_line and not line.endswith("\n"):
                            while (rest := text.readline(1_000_000)) and not rest.endswith("\n"):
                                pass
                            yield None
                        elif line := line.removeprefix("\ufeff").strip():
                            yield line
            except (gzip.BadGzipFile, EOFError, zlib.error, UnicodeDecodeError):
                raise InputError("an input file is damaged or cut short; fetch it again") from None


@dataclass(frozen=True)
class Lines:
    lines: list[str | None]

    def __len__(self) -> int:
        return len(self.lines)

    def cleaned(self, cleaner: Cleaner, first_row: int) -> bytes:
        rows = []
        for number, row in enumerate(map(_parse, self.lines), first_row):
            if isinstance(row, dict):
                rows.append(row | cleaner.text(number, row.get(cleaner.job.column)))
            else:
                rows.append(cleaner.failed(number, row))
        return encode(rows)


def encode(rows: Iterable[Row]) -> bytes:
    """Line separators are escaped, since some readers split on them."""
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode(errors="backslashreplace")


def _parse(line: str | None) -> Row | str:
    """The row, or why the line is none."""
    if line is None:
        return "the line is too long; raise limits.document_bytes"
    try:
        row = json.loads(line.encode())
        json.dumps([[row]])  # what is too deep to write back is refused here, as one row
    except UnicodeError:
        return "the line is not UTF-8"
    except (ValueError, RecursionError):
        return "the line is not valid JSON"
    return row if isinstance(row, dict) else "the line is not a JSON object"


def _is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"
