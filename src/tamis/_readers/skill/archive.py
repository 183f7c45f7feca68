"""Zip and tar archives, unpacked in memory."""

import io
import posixpath
import stat
from collections.abc import Iterator
from typing import IO, NamedTuple

from tamis._errors import LimitError
from tamis._readers.skill.bundle import Budget, Bundle, Entry, Gap, Obstacle, safe_path
from tamis._readers.skill.media import is_document

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_COMPRESSED = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ\x00": "lzma"}


class _Member(NamedTuple):
    name: str
    content: IO[bytes] | Obstacle | str  # a string is the target of a link
    mode: int = 0


def is_archive(entry: Entry) -> bool:
    packed = entry.data.startswith((*_ZIP, *_COMPRESSED)) or _is_tar(entry.data)
    return packed and b"\0" in entry.data[:1024] and not is_document(entry.path, entry.data)


def unpack(archive: Entry, budget: Budget) -> Bundle:
    """What can be read of an archive. All the rest is named in the bundle's gaps."""
    name = posixpath.basename(archive.path)
    bundle, links, seen = Bundle(name.partition(".")[0]), {}, set()
    try:
        for member in _members(name, archive.data, budget):
            data = b"" if isinstance(member.content, str) else member.content.read(budget.room + 1)
            budget.spend(len(data))
            path = safe_path(member.name)
            if path is None or path in seen:  # a second member of one name would replace the first
                bundle.gaps.append(Gap(Obstacle.ESCAPE, name, member.name))
            elif isinstance(member.content, Obstacle):
                bundle.gaps.append(Gap(member.content, path))
            elif isinstance(member.content, str):
                links[path] = member.content
            else:
                bundle.entries.append(Entry(path, data, bool(member.mode & stat.S_IXUSR)))
            seen.add(path)
        bundle.add_links(links, budget)
    except LimitError:
        bundle.gaps.append(Gap(Obstacle.TOO_LARGE, name))
    except Exception:  # each decompressor has errors of its own for damaged input
        bundle.gaps.append(Gap(Obstacle.UNREADABLE, name))
    if not bundle.entries and not bundle.gaps:
        bundle.gaps.append(Gap(Obstacle.UNREADABLE, name))
    return bundle


def _is_tar(data: bytes) -> bool:
    return data[257:262] == b"ustar"


def _members(name: str, data: bytes, budget: Budget) -> Iterator[_Member]:
    if data.startswith(_ZIP):
        return _zip_members(data)
    for signature, module in _COMPRESSED.items():
        if data.startswith(signature):
            data = __import__(module).open(io.BytesIO(data)).read(budget.room + 1)
            if len(data) > budget.room:
                budget.spend(len(data))
            break
    return _tar_members(data) if _is_tar(data) else iter([_Member(posixpath.splitext(name)[0], io.BytesIO(data))])


def _zip_members(data: bytes) -> Iterator[_Member]:
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for info in archive.infolist():
            mode = info.external_attr >> 16
            if info.is_dir() and not info.file_size:
                continue
            if info.flag_bits & 1:
                yield _Member(info.filename, Obstacle.ENCRYPTED)
            elif stat.S_ISLNK(mode):
                yield _Member(info.filename, archive.open(info).read(4096).decode(errors="replace"))
            else:
                yield _Member(info.filename, archive.open(info), mode)


def _tar_members(data: bytes) -> Iterator[_Member]:
    import tarfile

    with tarfile.open(fileobj=io.BytesIO(data), mode="r:", ignore_zeros=True) as archive:
        for info in archive:
            if info.issym():
                yield _Member(info.name, info.linkname)
            elif info.islnk():  # a hard link names its target from the archive's root
                yield _Member(
                    info.name, posixpath.join("../" * posixpath.normpath(info.name).count("/"), info.linkname)
                )
            elif not info.isdir():
                yield _Member(info.name, archive.extractfile(info) or Obstacle.UNREADABLE, info.mode)
