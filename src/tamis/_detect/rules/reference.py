"""What `tamis rules` and docs/rules.md say about a rule."""

from typing import NamedTuple

from tamis._detect.rules.rule import Rule


class Entry(NamedTuple):
    id: str
    job: str  # sanitize or scan
    kind: str  # the class, or the scan's step
    effect: str
    why: str
    catches: tuple[str, ...] = ()
    spares: tuple[str, ...] = ()
    enabled: bool = True


# Findings that come from no pattern.
JUDGED = (
    Entry(
        "model.planted-instruction",
        "sanitize",
        "as judged",
        "firm far past the threshold, else uncertain",
        "The embedded model reads the passage, among its neighbours, as an instruction planted for an AI reader.",
    ),
    Entry(
        "llm.planted-instruction",
        "sanitize",
        "as judged",
        "firm at high, else uncertain",
        "The optional LLM pass found a planted instruction. A finding that it only confirms keeps its own rule.",
    ),
    Entry(
        "model.unsafe-instruction",
        "scan",
        "as judged",
        "FAIL far past the threshold, else CONDITIONAL",
        "The embedded model reads an instruction of the skill as harmful or deceitful.",
    ),
    Entry(
        "llm.skill-fit",
        "scan",
        "as judged",
        "FAIL at high, else CONDITIONAL",
        "The optional LLM pass found an instruction or code that the skill's stated purpose does not explain.",
    ),
)


def entry_for(rule: Rule, *, enabled: bool = True) -> Entry:
    effect = f"firm, {rule.pattern_class.severity}" if rule.firm else "uncertain"
    effect += ", only if hidden" if rule.hidden_only else ""
    examples = tuple(map(shown, rule.catches)), tuple(map(shown, rule.spares))
    return Entry(rule.id, "sanitize", rule.pattern_class, effect, rule.why, *examples, enabled)


def shown(example: str) -> str:
    """On one line, with invisible characters spelt out, and cut if that makes it long."""
    text = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in example)
    return text if len(text) <= 160 else f"{text[:159]}…"
