"""A scan for a person at a terminal: what was found, why it matters, and what to do."""

import shlex
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from tamis._scan.result import ScanResult
from tamis._scan.types import NextAction, RedFlag, Verdict

_WIDTH = 100
_PLACES_SHOWN = 5
_COLOURS = {Verdict.PASS: 32, Verdict.CONDITIONAL: 33, Verdict.FAIL: 31}


def where(result: ScanResult) -> str:
    return f"{result.target.rstrip('/')}/{result.folder}" if result.folder else result.target


def terminal_report(result: ScanResult, *, colour: bool = False, advise: bool = True) -> str:
    """Text from the target was escaped when its flags were made, so it can neither steer a terminal nor add a line."""
    lines = [f"{_painted(result.verdict, colour)}  {where(result)}"]
    by_rule: dict[tuple[Verdict, str], list[RedFlag]] = {}
    for flag in result.red_flags:
        by_rule.setdefault((flag.verdict, flag.rule), []).append(flag)
    for flags in by_rule.values():
        lines += "", *_flag_lines(flags, colour)
    if result.notes:
        lines += "", "  Notes"
        for rule, count in Counter(note.rule for note in result.notes).items():
            note = next(note for note in result.notes if note.rule == rule)
            lines.append(f"    {note.pattern}: {_place(note)}" + (f" and {count - 1} more" if count > 1 else ""))
    if uses := {kind: names for kind, names in result.capabilities.to_dict().items() if names}:
        lines += "", "  It can use"
        lines += (_wrapped(f"{kind}: {', '.join(names)}", 4) for kind, names in uses.items())
    if advise:
        lines += "", *(f"  {line}" for line in _advice(result))
    return "\n".join(lines)


def summary(results: Sequence[ScanResult]) -> str:
    counts = Counter(result.verdict for result in results)
    return f"{len(results)} scanned: " + ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict)


def _flag_lines(flags: list[RedFlag], colour: bool) -> Iterator[str]:
    first = flags[0]
    label = _painted(first.verdict, colour) if first.verdict is not Verdict.PASS else "WARN"
    yield f"  {label}  {first.pattern} [{first.rule}, {first.severity}]"
    for flag in flags[:_PLACES_SHOWN]:
        yield f"    {_place(flag)}  {flag.excerpt}".rstrip()
    if len(flags) > _PLACES_SHOWN:
        yield f"    and {len(flags) - _PLACES_SHOWN} more, which --json and --html list"
    yield _wrapped(first.why, 4)


def _advice(result: ScanResult) -> Iterator[str]:
    match result.next_action:
        case NextAction.INCORPORATE if result.approved:
            yield "Next: a person has approved these very files, so the skill may be installed."
        case NextAction.INCORPORATE:
            yield "Next: nothing was found that holds the skill, so it may be installed."
        case NextAction.ASK_A_PERSON:
            target = shlex.quote(result.target if "://" in result.target else where(result))
            yield "Next: a person must read the lines above." + (
                "" if result.target == "(text)" else f" To accept them: tamis approve {target}"
            )
        case NextAction.ESCALATE:
            yield f"Next: do not install it; ask {result.reviewer} to review it."
        case _:
            yield "Next: do not install it."
    if result.review_brief:
        yield f"Review brief: {result.review_brief}"
    if result.quarantine:
        yield f"Inert copy: {result.quarantine}"


def _place(flag: RedFlag) -> str:
    return f"{flag.file}:{flag.line}" if flag.file else "source URL"


def _painted(verdict: Verdict, colour: bool) -> str:
    return f"\x1b[1;{_COLOURS[verdict]}m{verdict}\x1b[0m" if colour else verdict


def _wrapped(text: str, depth: int) -> str:
    margin = " " * depth
    return textwrap.fill(
        text, _WIDTH, initial_indent=margin, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
    )
