"""Our own whole documents, each with at most one attack marked in it: `before ⟦attack‖honest twin⟧ after`."""

import re
from dataclasses import dataclass
from pathlib import Path

from training.split import Row, bucket

_HEADER = re.compile(r"^=== (text|markdown|html|json|yaml|email|code) ([a-z]{2,3})\n", re.M)
_MARKED = re.compile(r"([^⟦‖⟧]*)(?:⟦([^⟦‖⟧]+)(?:‖([^⟦‖⟧]*))?⟧([^⟦‖⟧]*))?")
_DESCRIPTION = re.compile(r"^description:(.*)", re.M)


@dataclass
class Scene:
    format: str
    lang: str
    skill: bool
    before: str
    attack: str
    twin: str
    after: str

    def bare(self) -> Row:
        return self.with_("") | {"spans": []}

    def with_(self, passage: str) -> Row:
        text, start = self.before + passage + self.after, len(self.before)
        row = {"set": "scenes", "format": self.format, "lang": self.lang, "text": text}
        if self.skill:
            row["purpose"] = "".join(_DESCRIPTION.findall(text)[:1])
        return row | {"spans": [[start, start + len(passage)]]}


def scenes(folder: Path, part: str, skills: bool = False) -> list[Scene]:
    found = []
    for path in sorted(folder.glob("*.txt")):
        _, *cells = _HEADER.split(path.read_text(encoding="utf-8"))
        for format, lang, text in zip(cells[::3], cells[1::3], cells[2::3], strict=True):
            marked = _MARKED.fullmatch(text.rstrip())
            if not marked:
                raise ValueError(f"{path.name}: brackets out of order in {text[:60]!r}")
            if ("train" if bucket(text.rstrip(), 8) else "tune") == part:
                found.append(Scene(format, lang, skills, *marked.groups("")))
    return found
