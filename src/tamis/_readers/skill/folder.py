"""A file or folder on disk. No link inside it is followed."""

import os
import re
import stat
from pathlib import Path

from tamis._config.settings import Limits
from tamis._errors import InputError
from tamis._readers.skill.archive import is_archive, unpack
from tamis._readers.skill.bundle import Budget, Bundle, Entry, Gap, Obstacle, is_skill_file

# Git's own records. Anything else under .git, such as a hook or a stowaway script, is scanned.
_GIT_RECORD = re.compile(
    r"(?:^|/)\.git/(?:(?:modules|worktrees)/.+/)?(?:"
    r"objects/(?:[0-9a-f]{2}/[0-9a-f]{38,62}|pack/(?:pack-[0-9a-f]+\.\w+|multi-pack-index)|info/.+)|"
    r"(?:refs|logs|lfs|rr-cache|reftable)/.+|info/(?:exclude|refs|sparse-checkout)|hooks/[\w-]+\.sample|"
    r"[A-Z_]+|index|config|description|packed-refs|shallow|gitdir|commondir)$"
)
_OPEN = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def read_path(path: Path, limits: Limits) -> Bundle:
    budget = Budget(limits)
    try:
        real = path.resolve(strict=True)
        if real.is_dir():
            return _read_folder(real, budget)
        entry = _read_file(real, path.name, budget)
    except (OSError, RuntimeError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "not a regular file"
        raise InputError(f"cannot read {str(path)[:200]!r}: {cause}; give a file, a folder or an archive") from None
    if not entry.data:
        raise InputError(f"{str(path)!r} is empty; check that the download finished")
    if is_archive(entry) and not is_skill_file(entry.path):
        return unpack(entry, Budget(limits))
    return Bundle(path.stem, [entry], lone_file=True)


def _read_folder(root: Path, budget: Budget) -> Bundle:
    bundle, links = Bundle(root.name), {}
    waiting = sorted(root.iterdir(), reverse=True)
    while waiting:
        path = waiting.pop()
        name = path.relative_to(root).as_posix()
        try:
            if path.is_symlink():
                budget.spend(0)
                target = path.readlink()
                inward = target.is_absolute() and target.is_relative_to(root)
                links[name] = Path(os.path.relpath(target, path.parent) if inward else target).as_posix()
            elif path.is_dir():
                waiting += sorted(path.iterdir(), reverse=True)
            elif not _GIT_RECORD.search(name):
                bundle.entries.append(_read_file(path, name, budget))
        except OSError:
            budget.spend(0)
            bundle.gaps.append(Gap(Obstacle.UNREADABLE, name))
    bundle.add_links(links, budget)
    if not bundle.entries and not bundle.gaps:
        raise InputError(f"{str(root)!r} holds no files; give the folder of a skill")
    return bundle


def _read_file(path: Path, name: str, budget: Budget) -> Entry:
    if not stat.S_ISREG(path.lstat().st_mode):
        raise OSError
    with os.fdopen(os.open(path, _OPEN), "rb") as file:
        status = os.fstat(file.fileno())
        budget.spend(status.st_size)
        return Entry(name, file.read(status.st_size), bool(status.st_mode & stat.S_IXUSR))
