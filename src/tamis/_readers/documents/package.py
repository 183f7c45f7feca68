"""The zip of XML parts that an office file is."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

from lxml import etree

from tamis._errors import InputError, LimitError

Element: TypeAlias = "etree._Element"

DAMAGED = "a damaged or incomplete office file; get a fresh copy, or open it and save it again"
_MOST_PARTS = 20_000
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


@dataclass
class Allowance:
    """The bytes that may still be unpacked, shared by a file and those embedded in it."""

    limit: int
    spent: int = 0

    def spend(self, size: int) -> None:
        self.spent += size
        if self.spent > self.limit:
            raise LimitError(f"unpacks to over {self.limit:,} bytes; split it, or raise limits.document_bytes")


class Relation(NamedTuple):
    kind: str  # the last word of its type, such as "slide" or "comments"
    target: str  # a part's name, or an address that is never followed
    external: bool


class Package:
    """Unpacks parts on demand, and knows which ones nobody has read yet."""

    def __init__(self, data: bytes, allowance: Allowance) -> None:
        try:
            self._zip = zipfile.ZipFile(BytesIO(data))
        except _ZIP_FAULTS:
            raise InputError(DAMAGED) from None
        members = [member for member in self._zip.infolist() if not member.filename.endswith("/")]
        if len(members) > _MOST_PARTS:
            raise LimitError(f"an archive of over {_MOST_PARTS:,} parts; split it")
        if any(member.flag_bits & 1 for member in members):
            raise InputError("an encrypted archive; save a copy without the password")
        self._members = {member.filename.lower(): member for member in members}
        if len(self._members) < len(members):  # two programs could each pick another of the twins
            raise InputError(DAMAGED)
        self._allowance = allowance
        self._untouched = dict.fromkeys(self._members)
        self._relations: dict[str, dict[str, Relation]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def is_untouched(self, name: str) -> bool:
        return name in self._untouched

    def untouched(self) -> list[str]:
        return list(self._untouched)

    def put_back(self, name: str) -> None:
        """For a part that was read only in part."""
        self._untouched[name] = None

    def head(self, name: str) -> bytes:
        return self._unpack(name, 64)

    def content(self, name: str) -> bytes:
        if name not in self._members:
            raise InputError(DAMAGED)
        self._untouched.pop(name, None)
        self._allowance.spend(self._members[name].file_size)
        return self._unpack(name, self._members[name].file_size)

    def tree(self, name: str) -> Element:
        *_, root = self.stream(name, None)
        return root

    def stream(self, name: str, tag: str | None) -> Iterator[Element]:
        """Each element of that local name, forgotten once the next is asked for; last, the root with what is left."""
        events = etree.iterparse(
            BytesIO(self.content(name)),
            events=("end",) if tag else (),
            tag=tag and f"{{*}}{tag}",
            resolve_entities=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        try:
            for _, element in events:
                yield element
                element.clear()
        except etree.XMLSyntaxError:
            raise InputError(DAMAGED) from None
        if events.root is None or events.root.getroottree().docinfo.internalDTD is not None:
            raise InputError("an office file with a DTD, which no office program writes; do not trust it")
        yield events.root

    def relations(self, name: str) -> dict[str, Relation]:
        """What a part points to, by id. The package's own are under the empty name."""
        if name not in self._relations:
            folder, file = posixpath.split(name)
            listing = posixpath.join(folder, "_rels", f"{file}.rels")
            entries = self.tree(listing) if listing in self else ()
            self._relations[name] = {entry.get("Id", ""): _relation(entry, folder) for entry in entries}
        return self._relations[name]

    def related(self, name: str, kind: str) -> list[str]:
        targets = (relation.target for relation in self.relations(name).values() if relation.kind == kind)
        return [target for target in dict.fromkeys(targets) if target in self]

    def referenced(self, name: str, element: Element) -> str:
        """The part that an element of part `name` names by its r:id."""
        key = next((value for attribute, value in element.items() if attribute.endswith("}id")), "")
        if key not in self.relations(name):
            raise InputError(DAMAGED)
        return self.relations(name)[key].target

    def _unpack(self, name: str, size: int) -> bytes:
        # Only for these two methods does zipfile stop inflating at the size that it is asked for.
        if self._members[name].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(DAMAGED)
        try:
            with self._zip.open(self._members[name]) as part:
                return part.read(size)
        except _ZIP_FAULTS:
            raise InputError(DAMAGED) from None


def _relation(entry: Element, folder: str) -> Relation:
    kind, target = entry.get("Type", "").rpartition("/")[2], entry.get("Target", "")
    if entry.get("TargetMode") == "External":
        return Relation(kind, target, external=True)
    path = posixpath.normpath(posixpath.join("/", folder, unquote(target)))
    return Relation(kind, path.lstrip("/").lower(), external=False)


# Names are compared without their namespace, which differs between the strict and the transitional standard.
def local(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def child(element: "Element | None", *path: str) -> "Element | None":
    for name in path:
        if element is not None:
            element = next(element.iterchildren(f"{{*}}{name}"), None)
    return element


def attribute(element: "Element | None", name: str) -> str | None:
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), None)


def number(value: str | None, default: float) -> float:
    try:
        parsed = float(value or "")
    except ValueError:
        return default
    return parsed if abs(parsed) < 1e18 else default


def is_on(value: str | None) -> bool:
    return value in ("1", "true", "on")
