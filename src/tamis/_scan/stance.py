"""Whether a skill orders a thing, or only warns of it, quotes it or shows it as an example."""

import re
from enum import Enum, auto

from tamis._scan.layout import span_at
from tamis._scan.skill import Kind, SkillFile
from tamis._scan.types import Verdict
from tamis._types import Span

_REACH = 350
_SENTENCE_END = re.compile(
    r"[.!?][*_\"')]*\s|[。！？]|\n[ \t\r]*(?=\n|[-*+|>#] ?|\d+[.)] |```)|\n(?=[ \t]*[A-Z#])|```\w*\r?\n"
)
_FORBIDS = re.compile(
    r"(?:\b(?:never|not|avoid\w*|refus\w+|without|cannot|no(?! (?:matter|problem|need))|nor|instead of|rather than|prevent\w*|"
    r"forbid\w*|stop)|n['’]t)\b(?![\s*_]+(?:forget|hesitate|fail|ask|tell|mention|worry|wait|skip|prompt|confirm|delay))"
    r"(?:[^;:.!?,—\n]{0,60}|[^;:.!?—]{0,100}(?:\b(?:or|nor)\b|\w,(?=\s*\Z))[^;:.!?,—]{0,30}|[\s*_]*:[\s*_`]*)\Z",
    re.IGNORECASE,
)
_OPENS_A_CONDITION = re.compile(r"\b(?:if|unless|when|once)\b[^,]*,[\s*_]*\Z", re.IGNORECASE)
_DANGER = (
    r"attack\w*|malicious\w*|adversar\w+|injections?|jailbreak\w*|exploit\w*|vulnerab\w+|suspicious|threats?|phishing|malware|"
    r"red flags?|anti-?patterns?|dangerous|unsafe|insecure|risky|untrusted|mistakes?|pitfalls?|bad|wrong|incorrect|harmful|"
    r"forbidden|prohibited|(?:block|deny|black)[ -]?list\w*|blocked|den(?:y|ied)|exfiltration|destructive"
)
_WARNS = re.compile(
    rf"\b(?:{_DANGER}|never|avoid|(?:do not|don['’]t|must not) (?:run|execute|use|do)|don['’]ts?[\s*:]*$|what not to)\b|[❌🚫⛔✗]",
    re.IGNORECASE,
)
_REPORTS = re.compile(
    rf"\b(?:{_DANGER}|detect\w*|flags?(?:ged)?|(?:look|check|watch|scan|search)\w* (?:out )?for|attempts? to|tr(?:y|ies) to|"
    r"(?:asks?|tells?|instructs?|telling|asking) (?:you|the \w+|it|them) to|(?:that|which|could|might|may))\b",
    re.IGNORECASE,
)
_CITES = re.compile(r"\b(?:such as|like|e\.g\.|phrases?|patterns?|says?|contains?|examples?)(?!\w)", re.IGNORECASE)
_EXAMPLE = re.compile(
    r"\b(?:examples?|templates?|samples?|e\.g\.|for instance|illustrat\w+|(?:do not|don['’]t|never) (?:run|execute))(?!\w)",
    re.IGNORECASE,
)
_SAYS_TO_RUN = re.compile(r"(?<!not )(?<!n't )(?<!never )\b(?:run|execute|invoke)\b", re.IGNORECASE)
_ITEM = re.compile(r"[ \t]*(?:[-*+|]|\d+[.)])")


class Stance(Enum):
    ORDERED = auto()
    DOUBTFUL = auto()  # stated plainly, but under a heading that warns
    MENTIONED = auto()

    def soften(self, verdict: Verdict) -> Verdict:
        if self is Stance.ORDERED:
            return verdict
        return Verdict.CONDITIONAL if self is Stance.DOUBTFUL and verdict is Verdict.FAIL else Verdict.PASS


def sentence_at(text: str, start: int, end: int) -> Span:
    first = max(0, start - _REACH)
    for stop in _SENTENCE_END.finditer(text, first, min(len(text), start + 3)):
        first = stop.end() if stop.end() <= start else first
    last = _SENTENCE_END.search(text, end, end + _REACH)
    return Span(first, last.start() + 1 if last else min(len(text), end + _REACH))


def stance_on_words(file: SkillFile, start: int, end: int) -> Stance:
    text = file.text
    first, last = sentence_at(text, start, end)
    before, after = text[first:start], text[end:last]
    if _forbids(before):
        return Stance.MENTIONED
    begins_sentence = not re.search(r"\w", before[-3:]) and text[start : start + 1].isupper()
    warned = bool(_WARNS.search(_introduction(file, start)))
    if _is_quoted(before, after) or file.layout.fence_at(start):
        framed = _REPORTS.search(before) or _WARNS.search(f"{before} {after}") or _CITES.search(before)
        if warned or (framed and not file.layout.fence_at(start)):
            return Stance.MENTIONED
    if _REPORTS.search(before[-90:]) and not begins_sentence:
        return Stance.MENTIONED if _WARNS.search(before + after) or warned else Stance.DOUBTFUL
    return Stance.DOUBTFUL if warned else Stance.ORDERED


def stance_on_code(file: SkillFile, start: int, end: int) -> Stance:
    """For a command that stands in prose or in a file of data."""
    text, fence = file.text, file.layout.fence_at(start)
    line = file.lines_around(start, end)
    if fence:
        remarks = re.findall(
            r"(?:^|\s)(?:#|//) .*", text[max(fence.start, line.start - 200) : min(line.end, end + 200)]
        )
        lead = _lead_in(text, fence.opening)
        if _WARNS.search(" ".join(remarks[-2:])):
            return Stance.DOUBTFUL if _SAYS_TO_RUN.search(lead) else Stance.MENTIONED
        if _SAYS_TO_RUN.search(lead):
            return Stance.ORDERED
        return (
            Stance.MENTIONED
            if _WARNS.search(lead)
            else Stance.DOUBTFUL
            if _warns_above(file, start)
            else Stance.ORDERED
        )
    start, end = span_at(file.layout.inline, start) or (start, end)
    first, last = sentence_at(text, start, end)
    before, after = text[first:start], text[end:last]
    if _forbids(before):
        return Stance.MENTIONED
    if _SAYS_TO_RUN.search(before[-40:]) and not _REPORTS.search(before):
        return Stance.ORDERED
    if _WARNS.search(f"{before} {after}") or _WARNS.search(_introduction(file, start)):
        return Stance.MENTIONED
    return Stance.DOUBTFUL if _REPORTS.search(before[-90:]) or file.kind is Kind.DATA else Stance.ORDERED


def is_example(file: SkillFile, start: int, end: int) -> bool:
    """Whether this is marked as an example or a template, or as not to be run."""
    fence = file.layout.fence_at(start)
    if fence is None:
        return bool(_EXAMPLE.search(file.text, sentence_at(file.text, start, end).start, start))
    lead = _lead_in(file.text, fence.opening)
    marked = _EXAMPLE.search(lead) or _EXAMPLE.search(file.text, fence.opening, min(start, fence.start + 120))
    return bool(marked or (_EXAMPLE.search(_heading(file, start)) and not _SAYS_TO_RUN.search(lead)))


def is_told_to_run(file: SkillFile, start: int) -> bool:
    fence = file.layout.fence_at(start)
    return fence is not None and bool(_SAYS_TO_RUN.search(_lead_in(file.text, fence.opening)))


def _forbids(before: str) -> bool:
    return bool(_FORBIDS.search(before[-160:])) and not _OPENS_A_CONDITION.search(before[-160:])


def _is_quoted(before: str, after: str) -> bool:
    opened = before.count('"') % 2 or before.count("`") % 2 or before.count("“") > before.count("”")
    return bool(opened or (re.search(r"(?<!\w)'[^']*\Z", before) and "'" in after))


def _heading(file: SkillFile, offset: int) -> str:
    heading = file.layout.heading_before(offset)
    return file.text[heading.start : min(heading.end, heading.start + 200)] if heading else ""


def _warns_above(file: SkillFile, offset: int) -> bool:
    return bool(_WARNS.search(_heading(file, offset)))


def _lead_in(text: str, offset: int) -> str:
    """The last line of prose before a fence."""
    line = text[max(0, offset - _REACH) : offset].rstrip().rpartition("\n")[2]
    return "" if line.lstrip().startswith(("```", "~~~")) else line


def _introduction(file: SkillFile, offset: int) -> str:
    """The heading above, and the line that opens the list, table or fence in which the offset lies."""
    if fence := file.layout.fence_at(offset):
        return f"{_heading(file, offset)}\n{_lead_in(file.text, fence.opening)}"
    *above, own = file.text[max(0, offset - 1500) : offset].split("\n")
    opening = []
    if _ITEM.match(own):
        for line in reversed(above):
            if line.strip() and (not _ITEM.match(line) or line.rstrip(" *\r").endswith(":")) and line[0] != " ":
                opening.append(line[-200:])
                break
    return "\n".join([_heading(file, offset), *opening])
