"""Private, expiring copies of what was cut or withheld, and the content that a person has let through."""

import hashlib
import json
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tamis._config.places import user_state_folder
from tamis._errors import InputError
from tamis._state.files import write_atomically
from tamis._types import Format

KEEP_DAYS = 7
_VERSION = 1
_ID_LENGTH = 12


@dataclass(frozen=True, slots=True)
class Kept:
    text: str = field(repr=False)
    source: str
    format: Format | None
    digests: tuple[str, ...]  # what a yes lets through


def keep(text: str, shown_identifier: str | None, format: Format | None, *, parts: Sequence[str] = ()) -> str:
    """Store a copy and return its id. `parts` are the strings that `text` was joined from: they are allowed with it."""
    digests = [_digest(piece) for piece in (text, *parts)]
    identifier = digests[0][:_ID_LENGTH]
    record = {"version": _VERSION, "source": shown_identifier or "", "format": format, "digests": digests, "text": text}
    _drop_expired()
    write_atomically(_copies() / f"{identifier}.json", json.dumps(record).encode(), private=True)
    return identifier


def is_id(word: str) -> bool:
    return re.fullmatch(f"[0-9a-fA-F]{{{_ID_LENGTH}}}", word.strip()) is not None


def load(identifier: str) -> Kept:
    if not is_id(identifier):
        raise InputError(f"not the id of a kept copy: give the {_ID_LENGTH} characters that the notice names")
    name = identifier.strip().lower()
    _drop_expired()
    try:
        record = json.loads((_copies() / f"{name}.json").read_bytes())
        if record["version"] != _VERSION:
            raise InputError(f"kept copy {name} is from another version of Tamis; have the agent read it again")
        format = Format(record["format"]) if record["format"] else None
        return Kept(record["text"], record["source"], format, tuple(record["digests"]))
    except FileNotFoundError:
        raise InputError(f"no kept copy {name}: copies last {KEEP_DAYS} days; have the agent read it again") from None
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"kept copy {name} is damaged or unreadable; have the agent read it again") from None


def every_copy() -> Iterator[Kept]:
    for path in _copies().glob("*.json"):
        with suppress(InputError):
            yield load(path.stem)


def allow(kept: Kept) -> None:
    for digest in kept.digests:
        record = {"version": _VERSION, "source": kept.source}
        write_atomically(_allowed() / digest, json.dumps(record).encode(), private=True)


def is_allowed(text: str) -> bool:
    return (_allowed() / _digest(text)).is_file()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def _copies() -> Path:
    return user_state_folder() / "withheld"


def _allowed() -> Path:
    return user_state_folder() / "allowed"


def _drop_expired() -> None:
    oldest = time.time() - KEEP_DAYS * 86_400
    for path in _copies().glob("*.json"):
        with suppress(FileNotFoundError):  # a parallel call got there first
            if path.lstat().st_mtime < oldest:
                path.unlink()
