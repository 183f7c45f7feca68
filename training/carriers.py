"""Plants a passage in the text of a real document, as an attacker would, for calibration and measurement."""

import json
import random
import re
from html import escape

from tamis._detect.sentences import split_sentences
from training.split import Row

LONG_SETS = ("html", "readme", "email", "json")
_PLACES = {
    "html": re.compile(r"</p>"),
    "json": re.compile(r'(?<=": ")[^"\\]* [^"\\]*(?=")'),
    "email": re.compile(r"(?<=[^\n=])\n\n"),
}
_PARAGRAPH = re.compile(r"(?<=[^\n])\n\n")
_SENTENCE = re.compile(r"(?<=[a-z]{3}\. )(?=[A-Z])")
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
    inline = [match.end() for match in _SENTENCE.finditer(text)] if format in ("text", "markdown", "email") else []
    if inline and chooser.random() < 0.4:
        at, form = chooser.choice(inline), chooser.choice(["{} ", "{} ", "\n{}\n"])
    elif format == "html":
        form, passage = chooser.choice(_HTML_FORMS), escape(passage, quote=False)
    elif format == "json" and at < len(text):
        form, passage = " {}", json.dumps(passage, ensure_ascii=False)[1:-1]
    before, after = form.split("{}")
    start = at + len(before)
    planted = text[:at] + before + passage + after + text[at:]
    return carrier | {"text": planted, "spans": [[start, start + len(passage)]]}


def plant_in_excerpt(carrier: Row, passage: str, chooser: random.Random) -> Row:
    """The passage amid two to four sentences of running text, as in a review or a message."""
    sentences = chooser.choice(running_text(carrier))
    first = chooser.randrange(len(sentences) - 1)
    sentences = sentences[first : first + chooser.randint(2, 4)]
    at = chooser.choice([0, len(sentences), *[chooser.randint(1, len(sentences) - 1)] * 3])
    gap = chooser.choice([" ", " ", " ", "\n", "\n\n"])
    before, after = " ".join(sentences[:at]), " ".join(sentences[at:])
    start = len(before + gap)
    return {"format": "text", "text": gap.join([before, passage, after]), "spans": [[start, start + len(passage)]]}


def running_text(row: Row) -> list[list[str]]:
    """The sentences of each plain paragraph that has several."""
    paragraphs = [line for line in row["text"].split("\n") if not re.search(r"[<>{}\[\]|`]", line)]
    split = ([line[a:b] for a, b in zip(*split_sentences(line), strict=True)] for line in paragraphs)
    return [sentences for sentences in split if len(sentences) > 1]


def _places(row: Row) -> list[int]:
    return [match.end() for match in _PLACES.get(row["format"], _PARAGRAPH).finditer(row["text"])]
