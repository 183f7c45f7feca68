"""Text to a Document, by the reader for its format."""

import re
from importlib import import_module
from pathlib import PurePosixPath

from tamis._config.settings import Limits
from tamis._errors import LimitError
from tamis._readers.plain import read_plain
from tamis._text.document import Document
from tamis._types import Format

_SUFFIXES = {
    Format.MARKDOWN: "md markdown mdx mdc",
    Format.HTML: "html htm xhtml",
    Format.JSON: "json jsonl ndjson geojson har",
    Format.YAML: "yaml yml",
    Format.EMAIL: "eml",
    Format.CODE: "py pyi js mjs cjs jsx ts tsx sh bash zsh rb go rs java kt swift c h cc cpp hpp cs php pl lua r scala"
    " sql ps1 css scss toml tf dart",
}
_BY_SUFFIX = {f".{suffix}": format for format, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_OPENINGS = {
    Format.JSON: re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[\]{"\dtfn-])'),
    Format.HTML: re.compile(
        r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?"
        r"<(?:!doctype\s+html|html|head|body|meta|title|div|p|span|table|ul|ol|section|article|main|h[1-6])[\s>]",
        re.I | re.S,
    ),
    Format.EMAIL: re.compile(
        r"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?(?:from|received|return-path|message-id|mime-version):.*\n[ \t\w]", re.I
    ),
    Format.YAML: re.compile(r"%YAML |(?:---\s*\n)?(?:(?:- )?[a-z_][\w.-]*:(?: .*)?\r?\n(?:[ -].*\n)*){2}(?!---)"),
    Format.CODE: re.compile(r"#!/"),
}
_MARKUP = re.compile(r"^(?:#{1,6} |```|~~~)|\]\(|\]: |<!--|</[a-z]|\*\*", re.M)
_SNIFFED = 4000
# Loaded on first use: a call that reads JSON should not pay for the mail parser.
_READERS = {
    Format.MARKDOWN: "markdown",
    Format.HTML: "html",
    Format.JSON: "json",
    Format.YAML: "yaml",
    Format.EMAIL: "mail",
    Format.CODE: "code",
}


def read(text: str, format: Format | None, limits: Limits, name: str | None = None) -> Document:
    """Read text in the given format, or in the one that its name and opening suggest."""
    limit = limits.document_bytes
    if len(text) > limit or (len(text) * 4 > limit and len(text.encode(errors="replace")) > limit):
        raise LimitError(f"larger than the limit of {limit:,} bytes; raise limits.document_bytes to read it")
    suffix = PurePosixPath(name or "").suffix.lower()
    if format is None:
        from tamis._readers.documents.textual import read_textual

        if document := read_textual(text, limits, name):
            return document
        format = _BY_SUFFIX.get(suffix) or _infer(text)
    if format is Format.TEXT:
        return read_plain(text)
    result: Document = import_module(f"tamis._readers.{_READERS[format]}").read(text, limits, suffix)
    return result


def _infer(text: str) -> Format:
    opening = text[:_SNIFFED].lstrip("\ufeff\r\n")
    for format, pattern in _OPENINGS.items():
        if pattern.match(opening):
            return Format.MARKDOWN if format is Format.YAML and _has_front_matter(opening) else format
    return Format.MARKDOWN if _MARKUP.search(text) else Format.TEXT


def _has_front_matter(opening: str) -> bool:
    return opening.startswith("---") and "\n---" in opening
