from datetime import date

import pytest

from tamis import Severity
from tamis._sanitize.entries import Incident
from tamis._sanitize.types import Level, Name
from tamis._state.sources import MarkdownHistory

INCIDENT = Incident(Name("b.md", Level.FILE), None, Severity.HIGH, date(2026, 5, 1))
EDITED = """# Flagged Sources

Our own words, café.

## b.md (file)

- **First flagged**: 2026-03-02
- **Last flagged**: 2026-04-11
- **Incident count**: 2
- **Severity history**: medium, high
- **Notes**: reported upstream,
  twice
- Ticket 12

A paragraph.

---

## c.md (file)

- **Incident count**: 1
"""
UPDATED = EDITED.replace("04-11", "05-01").replace(": 2\n", ": 3\n").replace("medium, high", "medium, high, high")


@pytest.fixture
def history(tmp_path):
    return MarkdownHistory(tmp_path / "flagged-sources.md")


def counts(history):
    return {name: entry.count for name, entry in history.look_up().entries.items()}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_edits_survive_however_the_file_was_saved(history, encoding, newline):
    history.path.write_bytes(EDITED.replace("\n", newline).encode(encoding))
    assert history.look_up().warnings == ()
    history.update(INCIDENT.keys, INCIDENT.applied_to)
    assert history.path.read_bytes() == UPDATED.replace("\n", newline).encode(encoding)


def test_a_formatters_changes_are_still_read(history):
    history.path.write_text(EDITED.replace("- **Incident count**: 2", "*   **incident Count:** 2  "))
    assert counts(history) == {"b.md (file)": 2, "c.md (file)": 1}


@pytest.mark.parametrize(
    "damage",
    [
        "## b.md (file)\n\n- **Incident count**: many",
        "## b.md\n\n- **Incident count**: 4",
        "<<<<<<< \x07 not our format",
    ],
)
def test_what_cannot_be_parsed_warns_counts_nothing_and_is_kept(history, damage):
    history.path.write_text(damage if damage[0] == "<" else f"# Flagged Sources\n\n{damage}\n")
    assert counts(history) == {} and "malformed" in history.look_up().warnings[0]
    for _ in range(2):
        history.update(INCIDENT.keys, INCIDENT.applied_to)
    assert damage in history.path.read_text() and counts(history) == {"b.md (file)": 2}


def test_entries_doubled_by_a_merge_are_summed(history):
    history.path.write_text(EDITED + "\n## b.md (file)\n\n- **Incident count**: 5\n")
    assert counts(history)["b.md (file)"] == 7


def test_forgetting_an_entry_spares_a_section_below_it(history):
    history.path.write_text(EDITED + "\n## Policy\n\nAsk Kim first.\n")
    history.update([Name("c.md", Level.FILE)], lambda _: None)
    assert counts(history) == {"b.md (file)": 2} and "## Policy\n\nAsk Kim first." in history.path.read_text()
