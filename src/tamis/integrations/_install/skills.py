"""Tamis's own Agent Skills into a host's skills folder. One that the user has changed is never touched."""

import hashlib
import os
from pathlib import Path

from tamis._config.places import user_state_folder
from tamis.integrations._hooks.hosts.base import Host
from tamis.integrations._install.changes import Plan, read_if_present

PACKAGED = Path(__file__).parents[1] / "_plugin" / "skills"

Files = dict[str, bytes]


def plan_skills(plan: Plan, host: Host, *, wanted: bool) -> None:
    for source in sorted(PACKAGED.glob("*/SKILL.md")):
        named = host.skills_folder(plan.project) / source.parent.name
        if not wanted and not named.exists():
            continue
        folder = plan.followed(named)
        packaged, present = _files(source.parent), _files(folder)
        # The receipt tells an older release's copy from one that the user has edited.
        receipt = user_state_folder() / "installed-skills" / hashlib.sha256(os.fsencode(folder)).hexdigest()
        if named.is_symlink() or (present and present != packaged and read_if_present(receipt) != _receipt(present)):
            plan.notes.append(f"{named} is not as Tamis installed it, so it was left alone.")
            continue
        files = packaged if wanted else {}
        for name in sorted({*present, *files}):
            plan.put(folder / name, files.get(name))
        plan.put(receipt, _receipt(files) if files else None, private=True)


def _files(folder: Path) -> Files:
    paths = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _receipt(files: Files) -> bytes:
    return f"1 {hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()}\n".encode()
