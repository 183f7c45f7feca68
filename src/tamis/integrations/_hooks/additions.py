"""The scanner's verdict on what a write adds to a file. What the file held before is not the write's doing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tamis._scan.types import RedFlag, Step, Verdict
from tamis.integrations._hooks.writes import Outcome

if TYPE_CHECKING:
    from tamis._api.scanner import Scanner

_SLICE_BYTES = 48_000  # below the limit of an entry file


def added_flags(change: Outcome, name: str, scanner: Scanner) -> list[RedFlag]:
    if change.after == change.before:
        return []
    flags = _flags(change.after, name, scanner, log=True)
    earlier = _flags(change.before, name, scanner, log=False) if flags else []
    if _too_large(flags) and (_too_large(earlier) or not name.lower().endswith("skill.md")):
        # The size check ends a scan at once, and would hide what is being added.
        return [flag for part in _new_slices(change) for flag in _flags(part, name, scanner, log=True)]
    known = Counter((flag.rule, flag.fingerprint) for flag in earlier if flag.fingerprint)
    added = []
    for flag in flags:
        known[flag.rule, flag.fingerprint] -= 1
        if known[flag.rule, flag.fingerprint] < 0:
            added.append(flag)
    return added


def worst(flags: list[RedFlag]) -> Verdict:
    return max((flag.verdict for flag in flags), key=lambda verdict: verdict.rank, default=Verdict.PASS)


def summary(flags: list[RedFlag]) -> str:
    """Rule ids and line numbers: nothing of the file itself."""
    leading = sorted(flags, key=lambda flag: -flag.verdict.rank)[:3]
    return f"{worst(flags)}: " + "; ".join(f"{flag.rule}, line {flag.line}" for flag in leading)


def _flags(text: str, name: str, scanner: Scanner, *, log: bool) -> list[RedFlag]:
    if not text.strip():
        return []
    result = scanner.scan_text(text, name=name, log=log, excerpts=False)
    return [] if result.approved else result.red_flags


def _too_large(flags: list[RedFlag]) -> bool:
    return any(flag.step == Step.SIZE for flag in flags)


def _new_slices(change: Outcome) -> Iterator[str]:
    old_lines = {line for line in change.before.splitlines() if line.strip()}
    lines: list[str] = []
    size = 0
    for line in change.after.splitlines():
        if line in old_lines:
            continue
        length = len(line.encode(errors="replace")) + 1
        if size + length > _SLICE_BYTES:
            yield "\n".join(lines)
            lines, size = [], 0
        lines.append(line)
        size += length
    yield "\n".join(lines)
