"""Finding the code in a skill: scripts, fences, inline code, and commands that stand bare in a line of text."""

import re
from collections.abc import Iterator
from functools import cache

from tamis._detect.rules.patterns import PatternSet
from tamis._scan.flows.effects import Setting, Site
from tamis._scan.flows.machine import Code
from tamis._scan.layout import span_at
from tamis._scan.skill import PARSED, Kind, SkillFile, language_of
from tamis._types import Span

_PROGRAMS = (
    "curl|wget|nc|ncat|netcat|socat|scp|rsync|rm|shred|dd|base64|xxd|dig|nslookup|crontab|iwr|irm|tee|cat|"
    "echo|printf|env|"
    "printenv|tar|zip|find|cp|mv|ln|sed|eval|bash|sh|zsh|python3?|node|pip3?|npm|npx|git|Invoke-WebRequest|"
    "Invoke-RestMethod"
)
# A program's name, and then what only a command line would have.
_BARE_COMMAND = (
    rf"\b(?:{_PROGRAMS}) +(?:-[-a-zA-Z]|[\"']?(?:https?://|[~$/]|\.\w)|<\(|\||if=|install |push |"
    rf"[\"'][^\n]*[|>]|\S+ +[|>])"
    r"(?:\\\r?\n|[^\n`])*"
)
# Code in prose that holds none of these can have no effect that we judge, so it is not parsed.
_MAY_ACT = {
    Kind.PYTHON: re.compile(
        r"requests|httpx|urllib|http\.|aiohttp|socket|smtplib|ftplib|subprocess|os\.|shutil|exec|eval|open\(|"
        r"write_|read_|"
        r"Bash\(|import__|importlib|getattr|pickle|://|boto"
    ),
    Kind.JAVASCRIPT: re.compile(
        r"Bash\(|fetch|axios|require\(|node:|fs\.|exec|spawn|eval|Function\(|https?\.|process\.env|Beacon|cookie|"
        r"Request|\]\("
    ),
}
_SCRIPT_ELEMENT = re.compile(r"<script\b[^<>]{0,300}>(.*?)(?:</script|```|\Z)", re.DOTALL | re.IGNORECASE)
_ON_LOAD = re.compile(r"(?:^|(?<=\s))!`([^`]+)`")


def loose_commands(text: str) -> Iterator[Span]:
    for _, (start, end) in _bare_commands().find(text):
        line = text[start:end].rstrip(" \r.,")
        for quote in "\"'":  # the command may end a string, or a sentence in brackets
            if line.replace(f"\\{quote}", "").count(quote) % 2:
                line = line[: line.rindex(quote)]
        yield Span(start, start + len(line))


def code_in(file: SkillFile) -> Iterator[Code]:
    if file.is_parsed_script:
        yield Code(file.text, file.kind, Site(file.path, 0, len(file.text), Setting.SCRIPT))
    else:
        for script in _SCRIPT_ELEMENT.finditer(file.text):
            setting = Setting.SCRIPT if file.path.lower().endswith((".html", ".htm", ".svg")) else Setting.SHOWN
            if _MAY_ACT[Kind.JAVASCRIPT].search(script[1]):
                yield Code(script[1], Kind.JAVASCRIPT, Site(file.path, *script.span(1), setting))
    if file.kind is not Kind.PROSE:
        return
    found = [
        (fence.start, fence.end, fence.code, language_of(fence), fence.language == "!") for fence in file.layout.fences
    ]
    for start, end in file.layout.inline:
        code = file.text[start:end].replace("`", " ").replace("\\|", " |")
        if " " in code.strip() or "(" in code:
            is_call = re.match(r"\s*[\w.]+\(", code)
            found.append((start, end, code, Kind.PYTHON if is_call else Kind.SHELL, False))
    found += [(*command.span(1), command[1], Kind.SHELL, True) for command in _ON_LOAD.finditer(file.text)]
    for start, end, code, kind, on_load in sorted(found, key=lambda item: item[0]):
        if kind in PARSED and (kind is Kind.SHELL or _MAY_ACT[kind].search(code)):
            unseen = span_at(file.hidden, start)
            setting = Setting.AUTOMATIC if on_load else Setting.HIDDEN if unseen else Setting.SHOWN
            yield Code(code, kind, Site(file.path, start, end, setting))


@cache
def _bare_commands() -> PatternSet:
    return PatternSet([_BARE_COMMAND])
