"""An inert copy of a failed skill: JSON with each file in base64, which no agent loads and nothing runs."""

import base64
import json
from pathlib import Path

from tamis._readers.skill.bundle import Bundle
from tamis._state.files import write_atomically


def keep_in_quarantine(folder: Path, bundle: Bundle, digest: str) -> Path:
    files = [{"path": _encode(e.path.encode(errors="replace")), "data": _encode(e.data)} for e in bundle.entries]
    path = folder / f"{digest[:16]}.quarantined"
    copy = {"schema_version": 1, "content_sha256": digest, "encoding": "base64", "files": files}
    write_atomically(path, json.dumps(copy, indent=1), private=True)
    return path


def _encode(data: bytes) -> str:
    return base64.b64encode(data).decode()
