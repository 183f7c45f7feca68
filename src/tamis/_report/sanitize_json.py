"""A sanitize result as plain JSON values. Keys may be added; any other change needs a new schema version."""

from typing import Any

import msgspec

from tamis._sanitize.entries import Entry
from tamis._sanitize.names import Names
from tamis._sanitize.types import Outcome
from tamis._types import Severity

SCHEMA_VERSION = 1


def render_dict(outcome: Outcome, **payload: object) -> dict[str, Any]:
    """`payload` is the content or the data, under its own name."""
    fields = {name: getattr(outcome, name) for name in (*Outcome.__dataclass_fields__, "severity")}
    plain = msgspec.json.decode(msgspec.json.encode(fields))
    return {"schema_version": SCHEMA_VERSION, "status": plain.pop("status"), **payload, **plain}


def describe_entry(entry: Entry, names: Names) -> dict[str, Any]:
    """An entry of the history, with shown identifiers. Notes are free text, so they stay in the store."""
    return {
        "source": names.shown(entry.key.text),
        "level": entry.key.level.value,
        "first_flagged": entry.first and entry.first.isoformat(),
        "last_flagged": entry.last and entry.last.isoformat(),
        "incident_count": entry.count,
        "severity_history": [word.lower() for word in entry.severities if word.lower() in tuple(Severity)],
        "affected": [names.shown(item) for item in entry.affected],
    }
