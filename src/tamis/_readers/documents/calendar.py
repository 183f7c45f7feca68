"""Calendar invitations and contact cards."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tamis._config.settings import Limits
from tamis._readers.documents.embedded import read_within
from tamis._readers.documents.extract import PlacedDocument, latest
from tamis._text.document import Cut, Document, Role, Segment, Syntax, splice
from tamis._types import Format

_FOLD = r"(?:\r\n?|\n)[ \t]"
# A value runs on over any line that is not a property, since not every program folds its lines.
_PROPERTY = re.compile(
    rf'(?P<name>[\w.\-]++)(?P<parameters>(?:;(?:"(?:{_FOLD}|[^"\r\n])*+"|{_FOLD}|[^":\r\n])*+)?):'
    r"(?P<value>[^\r\n]*+(?:[\r\n]++(?![\w.\-]++[;:]|\Z)[^\r\n]*+)*+)"
    rf"|(?P<stray>[^\s\ufeff](?:{_FOLD}|[^\r\n])*+)"
)
_PARAMETER = re.compile(r'"(?P<quoted>[^"]*)"|(?P<bare>[^";=]+)')
_UNFOLDED = Syntax(re.compile(_FOLD), lambda _: "")
_UNESCAPED = Syntax(
    re.compile(rf"\\(?:{_FOLD})?([nN,;\\])|{_FOLD}"), lambda match: "\n" if match[1] in ("n", "N") else match[1] or ""
)
_MACHINE_VALUE = re.compile(r"[\dTZ+\-]{0,20}|[A-Z]{1,12}")
_HTML = re.compile(r"</[a-z]|<br\b|<!--", re.IGNORECASE)
_LONGEST_PLAIN_NAME = 16
_ENTRIES = {"VEVENT": "event", "VTODO": "task", "VJOURNAL": "journal entry", "VCARD": "card"}


@dataclass(kw_only=True)
class _Calendar(PlacedDocument):
    in_value: list[tuple[int, bool]]

    def rewrite(self, cuts: Sequence[Cut]) -> str:
        """Before the colon of a line, a marker may hold only what a name may."""
        return splice(
            self.text,
            [
                cut
                if latest(self.in_value, cut.start)
                else cut._replace(marker=re.sub(r"\W+", "-", cut.marker).strip("-"))
                for cut in cuts
            ],
        )


def read_calendar(text: str, limits: Limits) -> Document:
    segments: list[Segment] = []
    places: list[tuple[int, str]] = []
    in_value: list[tuple[int, bool]] = []
    for line in _PROPERTY.finditer(text):
        if line["stray"]:
            in_value.append((line.start(), True))
            segments.append(_UNFOLDED.segment(text, *line.span(), Role.VALUE))
            continue
        in_value += (line.start(), False), (line.start("value"), True)
        if line["name"].upper() == "BEGIN" and (entry := _ENTRIES.get(line["value"].strip().upper())):
            places.append((line.start(), f"{entry} {len(places) + 1}"))
        if len(line["name"]) > _LONGEST_PLAIN_NAME:
            segments.append(Segment(*line.span("name"), Role.KEY, re.sub("[_.-]", " ", line["name"])))
        for parameter in _PARAMETER.finditer(text, *line.span("parameters")):
            if not _MACHINE_VALUE.fullmatch(parameter[0]):
                segments.append(_UNFOLDED.segment(text, *parameter.span(parameter.lastindex or 0), Role.ATTRIBUTE))
        if not _MACHINE_VALUE.fullmatch(line["value"]):
            value = _UNESCAPED.segment(text, *line.span("value"), Role.VALUE)
            segments += read_within(value, text, Format.HTML, limits) if _HTML.search(value.text) else [value]
    return _Calendar(text, Format.TEXT, segments, places=places, in_value=in_value)
