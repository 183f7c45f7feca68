"""The output folder. A part appears whole or not at all, and its tally, written after it, marks it as done."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tamis._errors import InputError
from tamis._state.files import locked, read_state, write_atomically
from tamis._types import Status
from tamis.integrations._batch.rows import ERROR, Tally
from tamis.integrations._batch.shard import Part

FORMAT_VERSION = 1
_STATE, _SUMMARY = ".tamis", "summary.json"


class OutputFolder:
    def __init__(self, folder: Path, suffix: str) -> None:
        self._folder, self._suffix = folder, suffix

    @contextmanager
    def claimed(self, fingerprint: str) -> Iterator[None]:
        """For one run at a time, and only ever for the same input and settings."""
        marker = self._folder / _STATE / "run"
        claim = f"{FORMAT_VERSION} {fingerprint}\n".encode()
        with locked(marker):
            earlier = read_state(marker)
            if earlier != claim and (any(self._folder.glob("part-*")) or (self._folder / _SUMMARY).exists()):
                raise InputError(
                    "--out holds results of another input, other settings or another version; "
                    "name another folder, or empty it"
                )
            write_atomically(marker, claim)
            for leftover in self._folder.glob("**/.tamis-*.tmp"):
                leftover.unlink()
            (self._folder / _SUMMARY).unlink(missing_ok=True)
            yield

    def has(self, number: int) -> bool:
        return self._tally_file(number).exists() and self._part_file(number).exists()

    def add(self, part: Part) -> None:
        self._tally_file(part.number).unlink(missing_ok=True)
        write_atomically(self._part_file(part.number), part.data)
        write_atomically(self._tally_file(part.number), json.dumps(vars(part.tally)))

    def summarise(self, parts: int, versions: dict[str, str]) -> dict[str, Any]:
        total = Tally()
        for number in range(parts):
            tally = json.loads(self._tally_file(number).read_bytes())
            total.llm_tokens += tally.pop("llm_tokens")
            for name, counts in tally.items():
                getattr(total, name).update(counts)
        summary = {
            "schema_version": FORMAT_VERSION,
            "rows": total.statuses.total(),
            **{str(status): total.statuses[status] for status in (*Status, ERROR)},
            "findings": dict(sorted(total.findings.items())),
            "warnings": dict(sorted(total.warnings.items())),
            "llm_tokens": total.llm_tokens,
            "parts": parts,
            "versions": versions,
        }
        write_atomically(self._folder / _SUMMARY, json.dumps(summary, indent=2) + "\n")
        return summary

    def _part_file(self, number: int) -> Path:
        return self._folder / f"part-{number:07}{self._suffix}"

    def _tally_file(self, number: int) -> Path:
        return self._folder / _STATE / f"{number:07}.tally"
