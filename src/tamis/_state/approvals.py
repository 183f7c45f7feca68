"""What a person has decided: approved skills, and the baseline of reviewed false alarms.

Both live in the user's state folder, where no workspace or skill can supply them.
"""

import errno
import getpass
import json
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal

import msgspec

from tamis._config.places import user_state_folder
from tamis._scan.result import ScanResult
from tamis._scan.types import RedFlag
from tamis._state.files import locked, read_state, write_atomically

APPROVALS, BASELINE = "approvals.json", "baseline.json"


class Decision(msgspec.Struct, frozen=True):
    who: str
    when: str
    why: str
    rules: tuple[str, ...]


class _Decisions(msgspec.Struct):
    schema_version: Literal[1]
    decisions: dict[str, Decision]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def is_approved(digest: str, flags: Iterable[RedFlag]) -> bool:
    """An approval covers these bytes, and only the rules that the person was shown."""
    approval = _load(APPROVALS).decisions.get(digest)
    return approval is not None and all(flag.rule in approval.rules for flag in flags)


def approve(result: ScanResult, why: str) -> None:
    _update(APPROVALS, {result.content_sha256: _decision(why, result.red_flags)})


def baseline() -> set[str]:
    return set(_load(BASELINE).decisions) - {""}


def add_to_baseline(flags: Iterable[RedFlag], why: str) -> None:
    _update(BASELINE, {flag.fingerprint: _decision(why, [flag]) for flag in flags})


def revoke(result: ScanResult) -> int:
    """Withdraw a skill's approval and its false alarms, and say how many there were."""
    excused = {note.fingerprint for note in result.notes}
    return _update(APPROVALS, {}, {result.content_sha256}) + _update(BASELINE, {}, excused)


def _decision(why: str, flags: Iterable[RedFlag]) -> Decision:
    return Decision(getpass.getuser(), now(), why, tuple(sorted({flag.rule for flag in flags})))


def _load(name: str) -> _Decisions:
    data = read_state(user_state_folder() / name)
    try:
        return msgspec.convert(json.loads(data), _Decisions) if data else _Decisions(1, {})
    except (ValueError, RecursionError, msgspec.ValidationError):
        raise OSError(errno.EINVAL, f"{name} in your state folder is damaged; mend or delete it") from None


def _update(name: str, added: dict[str, Decision], removed: Iterable[str] = ()) -> int:
    path = user_state_folder() / name
    with locked(path):
        stored = _load(name)
        stored.decisions |= added
        count = sum(stored.decisions.pop(key, None) is not None for key in removed)
        write_atomically(path, msgspec.json.format(msgspec.json.encode(stored)) + b"\n", private=True)
    return count
