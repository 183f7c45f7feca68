"""Write the generated files of the Claude Code plugin and its skills: python scripts/write_plugin.py

The references hold no example attack, since an agent reads them.
"""

import json
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import product
from pathlib import Path

from tamis import __version__
from tamis._config.history import HistorySettings
from tamis._detect.rules.catalogue import RULES
from tamis._detect.rules.reference import JUDGED, entry_for
from tamis._sanitize import policy
from tamis._sanitize.entries import Incident
from tamis._sanitize.sources import origin_of
from tamis._sanitize.types import Level, Prior
from tamis._state.sources import MarkdownHistory
from tamis._state.sources_page import Page
from tamis._types import Finding, PatternClass, Severity, SourceType
from tamis.integrations._install.host_settings import claude_code_hooks

ROOT = Path(__file__).parent.parent
PLUGIN = Path("src/tamis/integrations/_plugin")
REFERENCES = PLUGIN / "skills/external-content-sanitizer/references"
_SUMMARY = "Cuts planted instructions out of what the agent reads, and gates skills before they are installed."


def files() -> dict[Path, str]:
    plugin = {"name": "tamis", "description": _SUMMARY}
    about = {"version": __version__, "author": {"name": "Tamis"}, "license": "Apache-2.0"}
    offer = plugin | {"source": f"./{PLUGIN.as_posix()}"}
    market = {"name": "tamis", "description": _SUMMARY, "owner": {"name": "Tamis"}, "plugins": [offer]}
    return {
        Path(".claude-plugin/marketplace.json"): _json(market),
        PLUGIN / ".claude-plugin/plugin.json": _json(plugin | about),
        PLUGIN / ".mcp.json": _json({"mcpServers": {"tamis": {"command": "tamis", "args": ["mcp", "serve"]}}}),
        PLUGIN / "hooks/hooks.json": _json(claude_code_hooks()),
        REFERENCES / "injection-patterns.md": _patterns(),
        REFERENCES / "severity-rules.md": _severities(),
        REFERENCES / "flagged-sources-format.md": _flagged_sources(),
    }


def _patterns() -> str:
    parts = ["What a finding's `pattern_class` and `rule` mean. A person can see examples with `tamis rules ID`."]
    for kind in PatternClass:
        entries = [entry_for(rule) for rule in RULES if rule.pattern_class is kind]
        if entries:
            parts += f"## {kind}", _table(["Rule", "Finding", "Why"], [(f"`{e.id}`", e.effect, e.why) for e in entries])
    beyond = [f"`{kind}`" for kind in PatternClass if all(rule.pattern_class is not kind for rule in RULES)]
    judged = [(f"`{entry.id}`", entry.effect, entry.why) for entry in JUDGED if entry.job == "sanitize"]
    parts += "## Beyond the rules", f"These findings have one of the classes above, or {', '.join(beyond)}."
    return _page("Injection patterns", *parts, _table(["Rule", "Finding", "Why"], judged))


def _severities() -> str:
    def found(severity: Severity, firm: bool = True) -> Finding:
        return Finding(0, 1, 1, PatternClass.DIRECT_INSTRUCTION, severity, firm, "")

    def outcome(case: str, findings: list[Finding], prior: int = 0, partial: bool = False) -> Sequence[str]:
        decision = policy.decide(findings, Prior(prior), strict=False, partial=partial)
        return case, f"`{decision.status}`", f"`{decision.recommendation}`"

    bumps = [
        (
            f"{'firm' if firm else 'uncertain'}, {level}",
            *(policy.bumped(found(level, firm), *causes) for causes in ((True, False), (False, True), (True, True))),
        )
        for firm, level in product((True, False), (Severity.LOW, Severity.MEDIUM))
    ]
    many = policy._LOW_FINDINGS_TO_RE_VERIFY
    outcomes = [
        outcome("No finding", []),
        outcome("No finding, but a part could not be examined", [], partial=True),
        *(outcome(f"The worst finding is {level}", [found(level)]) for level in Severity),
        outcome(f"{many} or more low findings, on a source flagged before", [found(Severity.LOW)] * many, prior=1),
    ]
    return _page(
        "Severity rules",
        "A finding is firm when honest content practically never gives it, and starts at its class's severity. "
        "An uncertain one starts at medium or lower, and is no incident.",
        _table(["Class", "Severity"], [(f"`{kind}`", kind.severity) for kind in PatternClass]),
        "## Bumps",
        "Prior incidents on the source or its container, and `strict_mode`, raise a finding. They never create one.",
        _table(["Finding", "Flagged before", "`strict_mode`", "Both"], bumps),
        "## Outcomes",
        f"A low or medium passage becomes a marker such as `{policy.marker(found(Severity.MEDIUM))}`. "
        "An aborted result has no content.",
        _table(["Case", "Status", "Recommendation"], outcomes),
    )


def _flagged_sources() -> str:
    page, origin = Page(""), origin_of("https://blog.example.com/post", SourceType.WEB_FETCH)
    for severity, day in ((Severity.MEDIUM, date(2026, 3, 2)), (Severity.HIGH, date(2026, 4, 11))):
        incident = Incident(*origin, severity, day)
        for key in incident.keys:
            page.update(key, incident.applied_to)
    entries = page.render()
    settings = ", ".join(f"`{name}`" for name in HistorySettings.__struct_fields__)
    return _page(
        "The record of flagged sources",
        f"Tamis keeps it in the workspace, at `{MarkdownHistory.of_workspace(Path()).path.as_posix()}`. Hooks and "
        "proxies keep theirs in the user's state folder. Each call with a firm finding is one incident, for the source "
        "and for its container: a URL's host, or the first two folders of a path in a cloned repository.",
        f"A heading ends in its level: {', '.join(f'`{level}`' for level in Level)}. Two incidents on one page give:",
        f"```markdown\n{entries[entries.index('## ') :]}```",
        "Headings are names that strangers chose, so they are data like any outside content. A person's `**Notes**` "
        f"bullets are kept. `tamis sources` lists and forgets entries, and the `[history]` settings are {settings}.",
    )


def _page(title: str, *parts: str) -> str:
    return "\n\n".join([f"# {title}", "Generated from Tamis's code.", *parts]) + "\n"


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heads, ["---"] * len(heads), *rows))


def _json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"


if __name__ == "__main__":
    for path, text in files().items():
        (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / path).write_text(text, encoding="utf-8", newline="\n")
