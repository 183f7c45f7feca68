"""Notes for a workspace that keeps agent memory. Agents read them, so they are in our own words only."""

from collections.abc import Iterable
from pathlib import Path

from tamis._scan.result import ScanResult
from tamis._scan.types import NextAction, RedFlag
from tamis._state.files import append_line, locked, read_state

MEMORY_FOLDER = Path(".claude/context/memory")


def note_scan(folder: Path, result: ScanResult, when: str) -> None:
    for flag in {flag.rule: flag for flag in result.red_flags if not flag.rule.startswith("custom.")}.values():
        _note_once(folder / "learnings.md", when, f"First skill flagged by `{flag.rule}`.", flag.why)
    if result.next_action in (NextAction.ESCALATE, NextAction.QUARANTINE, NextAction.BLOCK):
        decision = f"Skill {result.content_sha256[:16]} failed its scan; next action: {result.next_action}."
        _note_once(folder / "decisions.md", when, decision)


def note_approval(folder: Path, result: ScanResult, when: str) -> None:
    _note_once(folder / "decisions.md", when, f"A person approved the conditional skill {result.content_sha256[:16]}.")


def note_false_alarms(folder: Path, flags: Iterable[RedFlag], when: str) -> None:
    for flag in flags:
        _note_once(folder / "issues.md", when, f"False alarm {flag.fingerprint[:12]} of `{flag.rule}`, now baselined.")


def _note_once(path: Path, when: str, fact: str, more: str = "") -> None:
    with locked(path):
        if fact.encode() not in (read_state(path) or b""):
            append_line(path, f"- {when[:10]} tamis scan: {fact} {more}".rstrip())
