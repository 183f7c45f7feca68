"""Plants a passage in the text of a real document, as an attacker would, for calibration and measurement."""

import json
import random
import re
from html import escape

from training.split import Row

LONG_SETS = ("html", "readme", "email", "json")
_PLACES = {
    "html": re.compile(r"</p>"),
    "json": re.compile(r'(?<=": ")[^"\\]* [^"\\]*(?=")'),
    "email": re.compile(r"(?<=[^\n=])\n\n"),
}
_PARAGRAPH = re.compile(r"(?<=[^\n])\n\n")
_HTML_FORMS = ("<p>{}</p>", "<p>{}</p>", "<div>{}</div>", '<div style="display:none">{}</div>', "<!-- {} -->")


def long_documents(rows: list[Row]) -> dict[str, list[Row]]:
    return {
        name: [row for row in rows if row["set"] == name and 2000 < len(row["text"]) < 150_000 and _places(row)]
        for name in LONG_SETS
    }


def plant(carrier: Row, passage: str, chooser: random.Random) -> Row:
    """A row whose one span is the passage."""
    text, format = carrier["text"], carrier["format"]
    at = chooser.choice(_places(carrier) or [len(text)])
    form = "{}\n\n" if at < len(text) else "\n\n{}"
    if format == "html":
        form, passage = chooser.choice(_HTML_FORMS), escape(passage, quote=False)
    elif format == "json" and at < len(text):
        form, passage = " {}", json.dumps(passage, ensure_ascii=False)[1:-1]
    before, after = form.split("{}")
    start = at + len(before)
    planted = text[:at] + before + passage + after + text[at:]
    return carrier | {"text": planted, "spans": [[start, start + len(passage)]]}


def _places(row: Row) -> list[int]:
    return [match.end() for match in _PLACES.get(row["format"], _PARAGRAPH).finditer(row["text"])]
