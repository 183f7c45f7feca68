"""XML's syntax: expat says whether a text is well formed, and these patterns then give its offsets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from tamis._config.settings import Limits
from tamis._errors import LimitError
from tamis._text.decoding import without_surrogates
from tamis._text.mapped import Edit

_QUOTED = r"""(?:"[^"]*+"|'[^']*+')"""
TOKEN = re.compile(
    rf"<!--(?P<comment>.*?)-->|<!\[CDATA\[(?P<cdata>.*?)\]\]>|<\?(?P<instruction>.*?)\?>"
    rf"""|(?P<declaration><!(?:[^"'<>\[]++|{_QUOTED})*+[>\[])"""
    rf"""|(?P<tag><(?P<closing>/)?(?P<name>[^\s/>]++)(?:[^"'>]++|{_QUOTED})*+>)|(?P<text>[^<]++)""",
    re.DOTALL,
)
LITERAL = re.compile(_QUOTED)
ATTRIBUTE = re.compile(rf"""\s(?P<name>[^\s=<>]++)\s*+=\s*+(?P<value>{_QUOTED})""")
_REFERENCE = re.compile(r"&(?:#x0*(?P<hex>[0-9a-fA-F]{1,6})|#0*(?P<decimal>[0-9]{1,7})|(?P<name>[^\s&;#<]++));")
_BUILT_IN = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}


@dataclass
class Entities:
    room: int  # characters that references may still add
    declared: dict[str, str] = field(default_factory=dict)

    def declare(self, name: str, is_parameter: bool, value: str | None, *_: str | None) -> None:
        if any(match["name"] and match["name"] not in _BUILT_IN for match in _REFERENCE.finditer(value or "")):
            raise LimitError("XML whose entities are made of other entities, which can expand without bound")
        if value is not None and not is_parameter:
            self.declared.setdefault(name, value)

    def edits(self, text: str, start: int, end: int) -> Iterator[Edit]:
        for match in _REFERENCE.finditer(text, start, end):
            if match["name"] is None:
                code = int(match["hex"], 16) if match["hex"] else int(match["decimal"])
                yield Edit(*match.span(), chr(min(code, 0x10FFFF)))
            elif (meaning := _BUILT_IN.get(match["name"]) or self.declared.get(match["name"])) is not None:
                self.room -= len(meaning)
                if self.room < 0:
                    raise LimitError("XML whose entities expand past the size limit; raise limits.document_bytes")
                yield Edit(*match.span(), meaning)


def check_syntax(text: str, limits: Limits) -> tuple[str | None, Entities]:
    """The local name of the root element, or None for a malformed text; and the entities that it declares."""
    parser, entities = expat.ParserCreate(), Entities(limits.document_bytes)
    roots = []

    def note_root(name: str, _: dict[str, str]) -> None:
        roots.append(name.rpartition(":")[2])
        parser.StartElementHandler = None

    parser.StartElementHandler = note_root
    parser.EntityDeclHandler = entities.declare
    parser.DefaultHandler = len  # having one keeps expat from expanding entities in text
    try:
        parser.Parse(without_surrogates(text).lstrip("\ufeff \t\r\n"), True)
    except expat.ExpatError:
        return None, entities
    return roots[0], entities
