"""Tells the document formats that are plain text, and hands each to its reader."""

import re

from tamis._config.settings import Limits
from tamis._text.document import Document

_OPENING = re.compile(
    r"\ufeff?\s*(?:(?P<calendar>BEGIN:V(?:CALENDAR|CARD)\b)|(?P<xml><\?xml\s|<(?:svg|rss|feed|rdf:RDF|opml)[\s>])"
    r"|(?P<tag><)|(?P<object>\{))",
    re.IGNORECASE,
)
_XML_SUFFIXES = ("xml", "svg", "rss", "atom", "opml", "xsd", "xsl", "xslt", "plist")
_TABLE_SUFFIXES = ("csv", "tsv", "tab")
# A file under any other name, such as notes.md or main.py, is not taken for a table because of its commas.
_UNTOLD_SUFFIXES = ("", "txt", "dat")


def read_textual(text: str, limits: Limits, name: str | None = None) -> Document | None:
    """A table, calendar, notebook or XML document; None for anything else, and for one that is malformed."""
    named = re.search(r"\.(\w+)$", name or "")
    suffix = named[1].lower() if named else ""
    opening = _OPENING.match(text)
    kind = opening.lastgroup if opening else None
    if kind == "calendar":
        from tamis._readers.documents.calendar import read_calendar

        return read_calendar(text, limits)
    if kind == "xml" or (kind == "tag" and suffix in _XML_SUFFIXES):
        from tamis._readers.documents.xml import read_xml

        return read_xml(text, limits)
    if kind == "object" and '"nbformat"' in text:
        from tamis._readers.documents.notebook import read_notebook

        return read_notebook(text, limits)
    if kind is None and suffix in _TABLE_SUFFIXES + _UNTOLD_SUFFIXES:
        from tamis._readers.documents.table import read_table

        return read_table(text, named=suffix in _TABLE_SUFFIXES)
    return None
