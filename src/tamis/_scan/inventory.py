"""From a bundle's bytes to a skill's texts, naming all that cannot be inspected."""

import hashlib
import re
from collections.abc import Iterator

from tamis._config.settings import Limits
from tamis._errors import InputError
from tamis._readers.read import read
from tamis._readers.skill.archive import is_archive, unpack
from tamis._readers.skill.bundle import Budget, Bundle, Entry, Gap, Obstacle
from tamis._readers.skill.media import is_document, is_media
from tamis._scan.places import holds_secrets
from tamis._scan.skill import Kind, Skill, SkillFile, kind_of
from tamis._scan.types import Sighting, Verdict
from tamis._text.document import Document
from tamis._types import Format

ENTRY_BYTES = 51_200
_ARCHIVE_DEPTH = 3
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_LONG_TEXT_RUN = re.compile(rb"[\t\n\r -~]{24,}")
_GAP_RULES = {
    Obstacle.UNREADABLE: "file.unreadable",
    Obstacle.SUBMODULE: "file.unreadable",
    Obstacle.ENCRYPTED: "archive.encrypted",
    Obstacle.TOO_LARGE: "file.too-large",
    Obstacle.ESCAPE: "archive.escape",
    Obstacle.LINK_OUT: "file.link-out",
}


def check_entry_files(bundle: Bundle) -> Iterator[Sighting]:
    """The two checks that fail a skill at once."""
    for path, data, _ in bundle.entries:
        if not _is_entry(bundle, path):
            continue
        if len(data) > ENTRY_BYTES:
            yield Sighting("entry.too-large", path, detail=f"{len(data):,} bytes")
        elif data.startswith(_UTF16_MARKS):
            yield Sighting("entry.not-utf8", path, detail="saved as UTF-16")
        elif b"\0" in data:
            yield Sighting("entry.nul", path, detail=f"a NUL at byte {data.index(0):,}")
        else:
            try:
                data.decode()
            except UnicodeDecodeError as error:
                yield Sighting("entry.not-utf8", path, detail=f"byte {error.start:,} is not UTF-8")


class Inventory:
    def __init__(self, bundle: Bundle, limits: Limits, known_hosts: tuple[str, ...]) -> None:
        self.skill = Skill(known_hosts=known_hosts)
        self.sightings = [_sight_gap(gap) for gap in bundle.gaps]
        self.warnings: list[str] = []
        self.digests: dict[str, str] = {}
        self._limits = limits
        self._budget = Budget(limits, len(bundle.entries), bundle.size)
        for entry in bundle.entries:
            self._take(entry, _is_entry(bundle, entry.path), depth=0)

    def _take(self, entry: Entry, is_entry: bool, depth: int) -> None:
        path, data, _ = entry
        self.skill.paths.add(path)
        self.digests[path] = hashlib.sha256(data).hexdigest()
        if is_archive(entry):
            self._take_archive(entry, depth)
        elif is_media(path, data):
            self.skill.media.add(path)
            self.sightings.append(Sighting("file.media", path))
        elif len(data) > self._limits.document_bytes:
            self.sightings.append(Sighting("file.too-large", path))
        elif is_document(path, data) and not is_entry:
            self._take_document(entry)
        else:
            text = _as_text(data)
            if text is None:
                self.sightings.append(Sighting("file.binary", path))
                text = b"\n".join(_LONG_TEXT_RUN.findall(data)).decode() if data.startswith(b"#!") else ""
            if text:
                self._take_text(path, text, is_entry)

    def _take_text(self, path: str, text: str, is_entry: bool) -> None:
        kind = kind_of(path, text)
        format = {Kind.PROSE: Format.MARKDOWN, Kind.DATA: None}.get(kind, Format.CODE)
        try:
            document = read(text, format, self._limits, path)
        except InputError:
            self.sightings.append(Sighting("file.too-large", path))
            document = Document(text, Format.TEXT, [])
        self.skill.files[path] = SkillFile(path, text, kind, document, is_entry)

    def _take_archive(self, archive: Entry, depth: int) -> None:
        if depth == _ARCHIVE_DEPTH:
            self.sightings.append(Sighting("file.too-large", archive.path))
            return
        inner = unpack(archive, self._budget)
        for gap in inner.gaps:
            whole = gap.path == archive.path.rpartition("/")[2]
            self.sightings.append(_sight_gap(gap._replace(path=archive.path + ("" if whole else f"!/{gap.path}"))))
        for entry in inner.entries:
            path = f"{archive.path}!/{entry.path}"
            if path in self.skill.paths:
                self.sightings.append(Sighting("archive.escape", archive.path, detail=entry.path))
            else:
                self._take(entry._replace(path=path), is_entry=False, depth=depth + 1)

    def _take_document(self, entry: Entry) -> None:
        from tamis._readers.files import read_bytes

        try:
            document, _ = read_bytes(entry.data, self._limits, entry.path)
        except InputError as error:
            self.sightings.append(Sighting("file.unreadable", entry.path))
            self.warnings.append(f"A document in the skill could not be inspected: {error}")
            return
        if document.unread:
            self.sightings.append(Sighting("file.unreadable", entry.path, detail=document.unread[0].kind))
        self.skill.files[entry.path] = SkillFile(entry.path, document.text, Kind.PROSE, document)
        if entry.data.startswith(b"PK"):  # an office file is a zip, and may carry more than its document
            for member in unpack(entry, self._budget).entries:
                if kind_of(member.path, "") not in (Kind.PROSE, Kind.DATA) or member.path.endswith("vbaProject.bin"):
                    self._take(member._replace(path=f"{entry.path}!/{member.path}"), False, _ARCHIVE_DEPTH)


def _is_entry(bundle: Bundle, path: str) -> bool:
    return bundle.lone_file or path.lower() == "skill.md"


def _sight_gap(gap: Gap) -> Sighting:
    steals = gap.obstacle is Obstacle.LINK_OUT and holds_secrets(gap.detail)
    return Sighting(_GAP_RULES[gap.obstacle], gap.path, verdict=Verdict.FAIL if steals else None, detail=gap.detail)


def _as_text(data: bytes) -> str | None:
    # An agent and an interpreter read UTF-8 as UTF-8, so no guess may make it something else.
    try:
        text = data.decode()
    except UnicodeDecodeError:
        from tamis._text.decoding import decode

        try:
            text, _ = decode(data)
        except InputError:
            return None
    return None if "\0" in text else re.sub(r"\r(?!\n)", "\n", text)
