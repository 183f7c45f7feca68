"""Write the catalogue into docs/rules.md, below its `## Catalogue` heading: python scripts/write_rules_page.py"""

from itertools import groupby
from pathlib import Path

from tamis._detect.rules.catalogue import RULES
from tamis._detect.rules.reference import JUDGED, entry_for

PAGE = Path(__file__).parent.parent / "docs" / "rules.md"
_HEADING = "\n## Catalogue\n"


def _code(text: str) -> str:
    return "`" + text.replace("`", "'").replace("|", "\\|") + "`"


def render(page: str) -> str:
    lines = [
        page.partition(_HEADING)[0] + _HEADING,
        "`scripts/write_rules_page.py` writes this section from the rules. `tamis rules ID` shows every example.",
    ]
    entries = sorted(map(entry_for, RULES), key=lambda entry: [rule.pattern_class for rule in RULES].index(entry.kind))
    for kind, group in groupby(entries, key=lambda entry: entry.kind):
        lines += "", f"### {kind}", "", "| Rule | Finding | Why | Catches | Spares |", "|---|---|---|---|---|"
        lines += [f"| `{e.id}` | {e.effect} | {e.why} | {_code(e.catches[0])} | {_code(e.spares[0])} |" for e in group]
    lines += "", "### The model and the LLM", "", "| Rule | Command | Finding | Why |", "|---|---|---|---|"
    lines += [f"| `{entry.id}` | {entry.job} | {entry.effect} | {entry.why} |" for entry in JUDGED]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
