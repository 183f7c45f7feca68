"""Scans as SARIF 2.1.0, in the form that GitHub code scanning takes."""

import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tamis import __version__
from tamis._scan.result import ScanResult
from tamis._scan.types import OWASP, Level, RedFlag, Verdict

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Verdict.FAIL: "error", Verdict.CONDITIONAL: "warning", Verdict.PASS: "note"}
_SCORES = {Level.CRITICAL: "9.5", Level.HIGH: "8.0", Level.MEDIUM: "5.5", Level.LOW: "2.0"}


def sarif_report(results: Sequence[ScanResult], root: Path) -> dict[str, Any]:
    """Paths are relative to `root`, which should be that of the repository."""
    rules = {flag.rule: _rule(flag) for result in results for flag in result.red_flags}
    run = {
        "tool": {"driver": {"name": "Tamis", "version": __version__, "rules": list(rules.values())}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(result, flag, root) for result in results for flag in result.red_flags],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(flag: RedFlag) -> dict[str, Any]:
    owasp = [code for step, code in OWASP.items() if step == flag.step]
    return {
        "id": flag.rule,
        "shortDescription": {"text": flag.pattern},
        "fullDescription": {"text": flag.why},
        "help": {"text": f"{flag.why} If this is a false alarm, record it with `tamis approve --false-alarm`."},
        "properties": {"tags": ["security", flag.step, *owasp], "security-severity": _SCORES[flag.severity]},
    }


def _result(result: ScanResult, flag: RedFlag, root: Path) -> dict[str, Any]:
    archive, _, member = flag.file.partition("!/")
    # In a message, square brackets make a link and braces a placeholder.
    quoted = re.sub(r"[\[\]\\]", r"\\\g<0>", f"{member} {flag.excerpt}".strip()).replace("{", "{{").replace("}", "}}")
    location = {"artifactLocation": {"uri": _uri(result, archive, root)}, "region": _region(result, flag)}
    return {
        "ruleId": flag.rule,
        "level": _LEVELS[flag.verdict],
        "message": {"text": f"{flag.pattern}: {quoted}" if quoted else flag.pattern},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"tamis/v1": flag.fingerprint or flag.rule},
    }


def _uri(result: ScanResult, file: str, root: Path) -> str:
    target, inside = Path(result.target), posixpath.join(result.folder, file or "SKILL.md")
    if not os.path.exists(target):  # noqa: PTH110
        return quote(inside)
    path = (target / inside if target.is_dir() else target).absolute()
    return quote(Path(os.path.relpath(path, root)).as_posix(), errors="replace")


def _region(result: ScanResult, flag: RedFlag) -> dict[str, int]:
    text = result._texts.get(flag.file, "")
    if not text or not flag.end or "!/" in flag.file:
        return {"startLine": 1 if "!/" in flag.file else flag.line}
    end = flag.start + max(1, len(text[flag.start : flag.end].rstrip("\r\n")))
    return {
        "startLine": flag.line,
        "startColumn": flag.start - text.rfind("\n", 0, flag.start),
        "endLine": flag.line + text.count("\n", flag.start, end),
        "endColumn": end - text.rfind("\n", 0, end),
    }
