"""docs/scan-rules.md, made from the catalogue: `python -m tamis._report.scan_rules > docs/scan-rules.md`."""

from tamis._scan.catalogue import RULES
from tamis._scan.excerpts import escape
from tamis._scan.rule import Example
from tamis._scan.types import OWASP, Step, Verdict

_OPENING = """# Scan rules

Generated from the catalogue by `python -m tamis._report.scan_rules > docs/scan-rules.md`.

**Default** is what a rule makes of a skill under the default policy. Context can move it: a warning that quotes a
danger is a note, and a download that runs on load fails. Under `--policy checklist` every rule with a red flag number
fails, as does every rule that holds a skill by default, except those for what could not be inspected.
**Flags** are the red flags of the checklist, 01 to 35, that a rule serves. See [scanning](scanning.md).
"""
_LONGEST_EXAMPLE = 110


def rule_reference() -> str:
    lines = [_OPENING]
    for step in Step:
        lines += f"## `{step}`" + (f" (OWASP {OWASP[step]})" if step in OWASP else ""), ""
        lines += "| Rule | Default | Severity | Flags | What and why | Catches | Spares |", "|---" * 7 + "|"
        for rule in (rule for rule in RULES if rule.step is step):
            cells = (
                f"`{rule.id}`",
                "note" if rule.verdict is Verdict.PASS else rule.verdict,
                rule.severity,
                " ".join(f"{flag:02}" for flag in rule.flags),
                f"**{rule.title[0].upper()}{rule.title[1:]}.** {rule.why}",
                _shown(rule.catches),
                _shown(rule.spares),
            )
            lines.append(f"| {' | '.join(cells)} |")
        lines.append("")
    return "\n".join(lines)


def _shown(examples: tuple[Example, ...]) -> str:
    for example in examples:
        text = example if isinstance(example, str) else list(example.values())[-1]
        if isinstance(text, str) and len(text) <= _LONGEST_EXAMPLE and "```" not in text:
            return "`` " + escape(text).replace("|", "\\|") + " ``"
    return ""


if __name__ == "__main__":
    print(rule_reference(), end="")
