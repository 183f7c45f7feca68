"""The brief for a reviewer. That may be an agent, so it holds no text from the skill."""

import re
from pathlib import Path

from tamis._scan.excerpts import nameless, without_credentials
from tamis._scan.result import ScanResult
from tamis._state.files import write_atomically


def write_brief(folder: Path, result: ScanResult, reviewer: str, when: str) -> Path:
    source = re.sub(r"[^\w./:@#-]", "_", without_credentials(result.source_url or result.target))[:200]
    files = {name: number for number, name in enumerate(sorted({flag.file for flag in result.red_flags}), 1)}
    rows = [
        f"| {flag.verdict} | {flag.severity} | {flag.step} | `{flag.rule}` | "
        f"{nameless(flag.file, files[flag.file]) or 'source URL'}:{flag.line} | {flag.why} |"
        for flag in result.red_flags
    ]
    lines = [
        "# Security review: a skill failed its scan",
        "",
        f"- **Reviewer**: {reviewer}",
        f"- **Source**: `{source}`",
        f"- **Commit**: {result.commit or 'not known'}",
        f"- **SHA-256**: {result.content_sha256}",
        f"- **Scanned**: {when}, with the {result.policy} policy",
        "",
        "| Verdict | Severity | Step | Rule | Where | Why it matters |",
        "|---|---|---|---|---|---|",
        *rows,
        "",
        "## Decide",
        "",
        "The skill was not installed. A person can read each flag in place with `tamis scan --html`.",
        "",
        "- If the flags are real, block the source, and check what else came from it.",
        "- If they are false alarms, a person records that with `tamis approve --false-alarm`, then scans again.",
    ]
    path = folder / f"{result.content_sha256[:16]}.md"
    write_atomically(path, "\n".join(lines) + "\n")
    return path
