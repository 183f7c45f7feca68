"""Terminal escapes: colour codes are dropped, and text that they keep off the screen is marked as concealed."""

import re
from collections.abc import Iterator

from tamis._text.mapped import Edit
from tamis._text.views.invisible import set_apart
from tamis._text.views.view import View
from tamis._text.views.words import is_wordy

_ESCAPE = re.compile(
    r"(?P<erase>\r\x1b\[[02]?K|\x1b\[2K(?:\r|\x1b\[[01]?G))"
    r"|(?:\x1b\[|\x9b)(?P<arguments>[0-?]*)[ -/]*(?P<command>[@-~])"
    r"|\x1b[\]PX^_](?:\d{1,4};+)?(?P<string>[^\x07\x1b\n]*)(?:\x07|\x1b\\)?"
    r"|\x1b[ -/]*[0-~]?"
)
_ATTRIBUTE = re.compile(r"[34]8[;:]5[;:]\d+|[34]8[;:]2(?:[;:]+\d+){3}|\d+(?::\d*)*")
_LINE = re.compile(r"[^\n]+")


class _Pen:
    """The drawing state that decides whether text shows."""

    def __init__(self) -> None:
        self.concealed, self.ink, self.paper = False, "", ""

    @property
    def hides(self) -> bool:
        return self.concealed or (bool(self.ink) and self.ink == self.paper)

    def set(self, arguments: str) -> None:
        for attribute in _ATTRIBUTE.findall(arguments) or ["0"]:
            code = attribute.lstrip("0")
            if not code:
                self.concealed, self.ink, self.paper = False, "", ""
            elif code in ("8", "28"):
                self.concealed = code == "8"
            elif len(code) > 1 and code[0] in "34":
                colour = "" if code[1:] == "9" else code[1:]
                self.ink, self.paper = (colour, self.paper) if code[0] == "3" else (self.ink, colour)


def _escapes(text: str) -> Iterator[Edit]:
    pen, position = _Pen(), 0
    for match in _ESCAPE.finditer(text):
        start, end = match.span()
        if pen.hides:
            yield from _concealed(text, position, start)
        elif match["erase"]:
            yield from _concealed(text, max(position, text.rfind("\n", position, start) + 1), start)
        if match["string"] and is_wordy(match["string"]):
            yield Edit(start, end, set_apart(match["string"]), "concealed")
        else:
            yield Edit(start, end, "\n" if match["erase"] else "", "terminal-escape")
        if match["command"] == "m":
            pen.set(match["arguments"])
        position = end
    if pen.hides:
        yield from _concealed(text, position, len(text))


def _concealed(text: str, start: int, end: int) -> Iterator[Edit]:
    for line in _LINE.finditer(text, start, end):
        yield Edit(*line.span(), set_apart(line[0]), "concealed")


VIEWS = (View(r"\x1b|\x{9b}", _escapes),)
