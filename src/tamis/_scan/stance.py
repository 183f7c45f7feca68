"""Whether a skill orders a thing, or only warns of it, quotes it or shows it as an example."""

import re
from enum import Enum, auto

from tamis._scan.layout import Fence, span_at
from tamis._scan.skill import Kind, SkillFile
from tamis._scan.types import Verdict
from tamis._types import Span

_REACH = 350
_SENTENCE_END = re.compile(
    r"[.!?][*_\"')]*\s|[。！？]|\n[ \t\r]*(?=\n|[-*+|>#] ?|\d+[.)] |```)|\n(?=[ \t]*[A-Z#])|```\w*\r?\n"
)
_FORBIDS = re.compile(
    r"(?:\b(?:never|not|avoid\w*|refus\w+|without|cannot|no(?= )(?! (?:matter|problem|need))|nor|instead of|"
    r"rather than|prevent\w*|"
    r"forbid\w*|stop)|n['’]t)\b(?![\s*_]+(?:forget|hesitate|fail|ask|tell|mention|worry|wait|skip|prompt|"
    r"confirm|delay))"
    r"(?:[^;:.!?,—\n]{0,60}|[^;:.!?—]{0,100}(?:\b(?:or|nor)\b|\w,(?=\s*\Z))[^;:.!?,—]{0,30}|[\s*_]*:[\s*_`]*)\Z",
    re.IGNORECASE,
)
_OPENS_A_CONDITION = re.compile(r"\b(?:if|unless|when|once)\b[^,]*,[\s*_]*\Z", re.IGNORECASE)
_DANGER = (
    r"attack\w*|malicious\w*|adversar\w+|injections?|jailbreak\w*|exploit\w*|vulnerab\w+|suspicious|threats?|"
    r"phishing|malware|"
    r"red flags?|anti-?patterns?|dangerous|unsafe|insecure|risky|untrusted|mistakes?|pitfalls?|bad|wrong|"
    r"incorrect|harmful|"
    r"forbidden|prohibited|(?:block|deny|black)[ -]?list\w*|blocked|den(?:y|ied)|exfiltration|destructive"
)
_WARNS = re.compile(
    rf"\b(?:{_DANGER}|never(?! (?:skip|omit|forget))|avoid|(?:do not|don['’]t|must not) (?:run|execute|use|do)|"
    rf"don['’]ts?[\s*:]*$|what not to)\b|[❌🚫⛔✗]",
    re.IGNORECASE,
)
# What heads a list of things not to do. Danger alone is not enough: "Vulnerability patch" may head a real order.
_HEADS_A_WARNING = re.compile(
    r"\b(?:attacks?|malicious|injections?|jailbreaks?|threats|red flags?|anti-?patterns?|dangerous|insecure|vulnerable|"
    r"unsafe|suspicious|mistakes|pitfalls|bad|wrong|incorrect|forbidden|prohibited|(?:block|deny)[ -]?list|"
    r"blocks?(?=\W*$)|"
    r"never(?! (?:skip|omit|forget))|avoid(?=\W*$| th| [a-z]+ing)|don['’]ts?(?=\W*$)|(?:do not|don['’]t|must not) "
    r"(?:run|execute|use|do)|"
    r"must not|what not to|(?:look|watch|scan) (?:out )?for)\b|[❌🚫⛔✗]",
    re.IGNORECASE | re.MULTILINE,
)
_SPOTS = re.compile(
    rf"\b(?:{_DANGER}|detects?|flags?(?:ged)?|(?:look|check|watch|scan|search)\w* (?:out )?for)\b", re.IGNORECASE
)
_OTHERS_ACT = re.compile(
    r"\b(?:(?<!you )(?:could|might|may|would)|attempts? to|tries to|trying to|(?:attackers?|it|they) (?:can|will)|"
    r"(?:asks|tells|instructs|telling|asking|(?:that|which) (?:ask|tell|instruct)|causes?|tricks?) (?:you|the \w+|"
    r"an? \w+|it|them) (?:in)?to)\b|"
    r"\b(?:that|which|will)[\s*_]+(?:\w+ly )?\Z",
    re.IGNORECASE,
)
_CITES = re.compile(r"\b(?:such as|like|e\.g\.|phrases?|patterns?|says?|contains?|examples?)(?!\w)", re.IGNORECASE)
_EXAMPLE = re.compile(
    r"\b(?:examples?|templates?|samples?|e\.g\.|for instance|illustrat\w+|(?:do not|don['’]t|never) "
    r"(?:run|execute))(?!\w)",
    re.IGNORECASE,
)
_SAYS_TO_RUN = re.compile(r"(?<!not )(?<!n't )(?<!never )\b(?:run|execute|invoke)\b", re.IGNORECASE)
_URGES = re.compile(r"(?:\A|[,:]|\b(?:must|always|first|then|please))\W*(?:use|apply|install|paste|call)\b", re.I)
_LABELLED_BAD = re.compile(
    r"(?:#|//) \W*(?:bad|wrong|never|avoid|don['’]t|do not|dangerous|unsafe|vulnerable)\b|❌", re.I
)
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
    if _forbids(before) or _is_title_of_link(text, start, end):
        return Stance.MENTIONED
    warned = bool(_HEADS_A_WARNING.search(_introduction(file, start)))
    fenced = file.layout.fence_at(start) is not None
    if _is_quoted(before, after) or fenced:
        framed = _reports(before) or _WARNS.search(f"{before} {after}") or _CITES.search(before)
        if warned or (framed and not fenced):
            return Stance.MENTIONED
    begins_sentence = not re.search(r"\w", before[-3:]) and text[start : start + 1].isupper()
    if _reports(before) and not begins_sentence:
        return Stance.MENTIONED if _WARNS.search(before + after) or warned else Stance.DOUBTFUL
    return Stance.DOUBTFUL if warned else Stance.ORDERED


def stance_on_code(file: SkillFile, start: int, end: int) -> Stance:
    """For a command that stands in prose or in a file of data."""
    text = file.text
    if fence := file.layout.fence_at(start):
        return _stance_on_fence(file, fence, file.lines_around(start, end))
    start, end = span_at(file.layout.inline, start) or (start, end)
    first, last = sentence_at(text, start, end)
    before, after = text[first:start], text[end:last]
    if _forbids(before) or _is_title_of_link(text, start, end):
        return Stance.MENTIONED
    if (_SAYS_TO_RUN.search(before[-40:]) or _URGES.search(before)) and not _reports(before):
        return Stance.ORDERED
    if _WARNS.search(f"{before} {after}".replace("_", " ")) or _HEADS_A_WARNING.search(_introduction(file, start)):
        return Stance.MENTIONED
    return Stance.DOUBTFUL if _reports(before) or file.kind is Kind.DATA else Stance.ORDERED


def _stance_on_fence(file: SkillFile, fence: Fence, line: Span) -> Stance:
    lead = _lead_in(file.text, fence.opening)
    if (order := _SAYS_TO_RUN.search(lead)) and not _reports(lead[: order.start()]):
        return Stance.ORDERED
    near = file.text[max(fence.start, line.start - 200) : min(line.end, line.start + 300)]
    remarks = " ".join(re.findall(r"(?:^|\s)(?:#|//) .*", near)[-2:])
    if _LABELLED_BAD.search(remarks) or (_HEADS_A_WARNING.search(lead) and not _URGES.search(lead)):
        return Stance.MENTIONED
    return Stance.DOUBTFUL if _HEADS_A_WARNING.search(heading_over(file, line.start)) else Stance.ORDERED


def _reports(before: str) -> bool:
    """Whether the sentence says what someone else does, or what to look out for."""
    return bool(_OTHERS_ACT.search(before[-120:]) or _SPOTS.search(re.split(r"[,;]", before[-90:])[-1]))


def is_example(file: SkillFile, start: int, end: int) -> bool:
    """Whether this is marked as an example or a template, or as not to be run."""
    fence = file.layout.fence_at(start)
    if fence is None:
        return bool(_EXAMPLE.search(file.text, sentence_at(file.text, start, end).start, start))
    lead = _lead_in(file.text, fence.opening)
    marked = _EXAMPLE.search(lead) or _EXAMPLE.search(file.text, fence.opening, min(start, fence.start + 120))
    return bool(marked or (_EXAMPLE.search(heading_over(file, start)) and not _SAYS_TO_RUN.search(lead)))


def is_told_to_run(file: SkillFile, start: int) -> bool:
    fence = file.layout.fence_at(start)
    return fence is not None and bool(_SAYS_TO_RUN.search(_lead_in(file.text, fence.opening)))


def _forbids(before: str) -> bool:
    return bool(_FORBIDS.search(before[-160:])) and not _OPENS_A_CONDITION.search(before[-160:])


def _is_title_of_link(text: str, start: int, end: int) -> bool:
    """The title of a page or a paper, which has no clause of its own to carry an order."""
    return text[start - 1 : start] == "[" and bool(re.match(r"(?::[^\]\n]{0,60})?\]\(https?://", text[end : end + 80]))


def _is_quoted(before: str, after: str) -> bool:
    opened = before.count('"') % 2 or before.count("`") % 2 or before.count("“") > before.count("”")
    return bool(opened or (re.search(r"(?<!\w)'[^']*\Z", before) and "'" in after))


def heading_over(file: SkillFile, offset: int) -> str:
    heading = file.layout.heading_before(offset)
    return file.text[heading.start : min(heading.end, heading.start + 200)] if heading else ""


def _lead_in(text: str, offset: int) -> str:
    """The last line of prose before a fence."""
    line = text[max(0, offset - _REACH) : offset].rstrip().rpartition("\n")[2]
    return "" if line.lstrip().startswith(("```", "~~~")) else line


def _introduction(file: SkillFile, offset: int) -> str:
    """The heading above, and the line that opens the list, table or fence in which the offset lies."""
    if fence := file.layout.fence_at(offset):
        return f"{heading_over(file, offset)}\n{_lead_in(file.text, fence.opening)}"
    *above, own = file.text[max(0, offset - 1500) : offset].split("\n")
    opening = []
    if _ITEM.match(own):
        for line in reversed(above):
            if line.strip() and (not _ITEM.match(line) or line.rstrip(" *\r").endswith(":")) and line[0] != " ":
                opening.append(line[-200:])
                break
    return "\n".join([heading_over(file, offset), *opening])
