"""Identifiers are chosen by strangers too, so they are examined before they are shown or stored."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from tamis._detect.engine import Detector
from tamis._sanitize.keys import escape, obscure, without_secrets
from tamis._sanitize.types import Name
from tamis._text.document import Document, Role, Segment
from tamis._types import Format, PatternClass

_LONGEST_SHOWN = 80
_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]{0,30}://"
_USER_INFO = re.compile(r"(?<=://)[^/\\?#]*@")
_QUERY = re.compile(rf"\A({_SCHEME}[^?#]*).*|(://[^?#\s]*)\S*", re.DOTALL)
_SITE = re.compile(rf"{_SCHEME}[^/]*/(?=.)", re.DOTALL)
_PART = re.compile(r"[^/\\?&#=]+")
_SEPARATORS = re.compile(r"[-_+./\\~=&]+|(?<=[a-z])(?=[A-Z][a-z])")
_MORE_THAN_WORDS = re.compile(r"[^A-Za-z0-9_./:-]|[A-Za-z0-9]{20}")


class Flagged(NamedTuple):
    """From `start` on. All that follows goes too, since a directive runs on across slashes."""

    start: int
    label: str


class Names:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._flagged = lru_cache(maxsize=2048)(self._find_flagged)

    def shown(self, identifier: str, passages: Sequence[tuple[str, PatternClass]] = ()) -> str:
        """One safe line. `passages` were cut from the content, and must not come back by way of its name."""
        text = _QUERY.sub(lambda found: found[1] or found[2], _USER_INFO.sub("", identifier.strip()))
        text = without_secrets(text)
        flagged = self._earliest(text, passages)
        marker = f"[REMOVED-IN-IDENTIFIER: {flagged.label}]" if flagged else ""
        kept = escape(re.sub(r"\s+", " ", text[: flagged.start] if flagged else text))
        room = _LONGEST_SHOWN - len(marker)
        return (kept if len(kept) <= room else f"{kept[: room - 1]}…") + marker

    def key(self, name: Name, passages: Sequence[tuple[str, PatternClass]] = ()) -> Name:
        """The name as the history stores it."""
        text = without_secrets(name.text)
        flagged = self._earliest(text, passages)
        start = flagged.start if flagged else len(text)
        return Name(escape(text[:start]) + obscure(text[start:]), name.level)

    def is_flagged(self, identifier: str) -> bool:
        return self._flagged(identifier) is not None

    def _earliest(self, text: str, passages: Sequence[tuple[str, PatternClass]]) -> Flagged | None:
        repeated = [Flagged(text.index(passage), label) for passage, label in passages if passage in text]
        return min(filter(None, [self._flagged(text), *repeated]), default=None)

    def _find_flagged(self, text: str) -> Flagged | None:
        flagged = None
        while earlier := self._examine(text):
            flagged, text = earlier, text[: earlier.start]
        return flagged

    def _examine(self, text: str) -> Flagged | None:
        """Each part is read alone, and then the whole, since words may be spread over the parts."""
        site = _SITE.match(text)
        pieces = [(part.start(), part[0]) for part in _PART.finditer(text)] + [(site.end() if site else 0, text)]
        starts: dict[str, int] = {}
        for start, piece in pieces:
            for reading in _readings(piece):
                starts.setdefault(reading, start)
        if not starts:
            return None
        document = _document_of(list(starts))
        detection = self._detector.detect(document, ask_llm=False)
        if not detection.examined:
            return Flagged(0, "not examined")
        # Honest titles often read like orders ("delete-your-account"), so the model's doubts alone do not count.
        first = next((each for each in detection.findings if each.firm or not each.rule.startswith("model.")), None)
        if first is None:
            return None
        segment = next(segment for segment in document.segments if segment.end > first.start)
        return Flagged(starts[segment.text], first.pattern_class)


def _readings(piece: str) -> Iterator[str]:
    """The piece with separators read as spaces, and with them left in. One plain word can say nothing."""
    decoded = unquote(unquote(piece))
    words = _SEPARATORS.sub(" ", decoded).strip()
    if " " in words:
        yield words
    if _MORE_THAN_WORDS.search(piece):
        yield decoded


def _document_of(readings: Sequence[str]) -> Document:
    segments, position = [], 0
    for reading in readings:
        segments.append(Segment(position, position + len(reading), Role.VISIBLE, reading))
        position += len(reading) + 2
    return Document("\n\n".join(readings), Format.TEXT, segments)
