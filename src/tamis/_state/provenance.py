"""The provenance log: one record for each scan, whatever its verdict."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from tamis._scan.excerpts import without_credentials
from tamis._scan.result import ScanResult
from tamis._state.files import append_line

LOG_NAME = "external-fetch-audit.jsonl"
RECORD_VERSION = 1
_FLAG_FIELDS = ("step", "pattern", "severity", "file", "line", "excerpt", "rule")


class ProvenanceLog(Protocol):
    def append(self, record: dict[str, Any]) -> None:
        """Keep a record of plain JSON values, or raise OSError."""


@dataclass(frozen=True)
class ProvenanceFile:
    path: Path

    def append(self, record: dict[str, Any]) -> None:
        append_line(self.path, json.dumps(record))


def provenance_record(result: ScanResult, fetch_time: str, reviewed_at: str) -> dict[str, Any]:
    return {
        "schema_version": RECORD_VERSION,
        "source_url": without_credentials(result.source_url or result.target),
        "folder": result.folder,
        "fetch_time": fetch_time,
        "content_size_bytes": result.content_size_bytes,
        "content_sha256": result.content_sha256,
        "commit": result.commit,
        "scan_result": result.verdict.value,
        "policy": result.policy.value,
        "next_action": result.next_action.value,
        "approved": result.approved,
        "red_flags": [{name: getattr(flag, name) for name in _FLAG_FIELDS} for flag in result.red_flags],
        "reviewer": "content-security-scan",
        "reviewed_at": reviewed_at,
        "versions": result.versions,
    }
