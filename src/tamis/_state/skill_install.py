"""Installing a skill: the very bytes that were scanned, all at once or not at all."""

import os
import re
import tempfile
from pathlib import Path

from tamis._errors import InputError
from tamis._readers.skill.bundle import Bundle, is_skill_file
from tamis._scan.frontmatter import read_front_matter
from tamis._scan.result import ScanResult
from tamis._scan.types import NextAction
from tamis._state.files import cause


def install(result: ScanResult, folder: Path) -> Path:
    """Put the skill in `folder`, under its own name. What is there already is never replaced."""
    bundle = result._bundle
    if bundle is None or result.next_action is not NextAction.INCORPORATE:
        raise InputError("only a skill that passed, or a conditional one that a person approved, is installed")
    entries = [entry for entry in bundle.entries if ".git" not in entry.path.lower().split("/")]
    single = bundle.lone_file and not is_skill_file(entries[0].path)  # an agent or a command is one file
    try:
        folder = folder.expanduser().resolve()
        destination = folder / (entries[0].path if single else _folder_name(bundle))
        if os.path.lexists(destination):
            raise InputError(f"{destination} exists already; remove it first, or choose another folder")
        folder.mkdir(parents=True, exist_ok=True)
        # Two levels down, where no agent looks for a skill while it is half written.
        with tempfile.TemporaryDirectory(prefix=".tamis-", dir=folder) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            for name, data, executable in entries:
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                with (draft / name).open("xb") as file:  # names that differ only in case must not merge
                    file.write(data)
                (draft / name).chmod(0o755 if executable else 0o644)
            (draft / entries[0].path if single else draft).rename(destination)
    except OSError as error:
        raise InputError(f"cannot install into {folder}: {cause(error)}; nothing was installed") from None
    return destination


def _folder_name(bundle: Bundle) -> str:
    entry = next((entry for entry in bundle.entries if entry.path.lower() == "skill.md"), None)
    stated = read_front_matter(entry.data.decode(errors="replace")).get("name") if entry else ""
    name = stated if re.fullmatch(r"[a-z0-9][a-z0-9-]{0,63}", stated) else bundle.name
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")[:64] or "skill"
