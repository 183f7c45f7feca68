"""Source code: comments, docstrings and the code between them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from tamis._config.settings import Limits
from tamis._text.document import Document, Role, Segment, Syntax
from tamis._types import Format, Span

if TYPE_CHECKING:
    from tree_sitter import Language, Query

LINE_COMMENTS = Syntax(re.compile(r"\n[ \t]*+(?:#+|//[/!]*|\*(?!/))?"), lambda _: "\n")

_GRAMMARS = {
    **dict.fromkeys((".py", ".pyi"), "python"),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), "javascript"),
    **dict.fromkeys((".sh", ".bash"), "bash"),
}
_QUERIES = {"python": "(comment) @note (expression_statement (string) @note)"}
# Past this size a parser's recovery from errors is not linear; the lexical reading below always is.
_PARSED_UP_TO = 100_000
# For any other language. Strings are matched only so that a comment sign inside one is passed over.
_LEXICAL = re.compile(
    r"""(?P<note>/\*.*?(?:\*/|\Z)|\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)|(?<![^\s;{}),])(?:\#|//)[^\n]*)"""
    r"""|"(?:[^"\\\n]++|\\.)*+"?|(?<!\w)'(?:[^'\\\n]++|\\.)*+'?""",
    re.S,
)
_DELIMITED = re.compile(r"""(?:\#+|//[/!]*)(.*)|/\*+(.*)\*/|[rRuU]?\"\"\"(.*)\"\"\"|[rRuU]?'''(.*)'''|(.*)""", re.S)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_NEXT_LINE = re.compile(r"\r?\n[ \t]*")


def read(text: str, limits: Limits, suffix: str = "") -> Document:
    if suffix in _GRAMMARS and len(text) <= _PARSED_UP_TO:
        notes: Iterable[Span] = _parsed_notes(text, _GRAMMARS[suffix])
    else:
        notes = (Span(*match.span()) for match in _LEXICAL.finditer(text) if match["note"])
    segments, position = [], 0
    for start, end in _joined(notes, text):
        if text[position:start].strip():
            segments.append(Segment(position, start, Role.CODE, text[position:start]))
        if inside := _DELIMITED.fullmatch(text, start, end):
            segments.append(LINE_COMMENTS.segment(text, *inside.span(inside.lastindex or 0), Role.COMMENT))
        position = end
    segments.append(Segment(position, len(text), Role.CODE, text[position:]))
    return Document(text, Format.CODE, segments)


def _joined(notes: Iterable[Span], text: str) -> Iterator[Span]:
    """Line comments that follow one another are one passage."""
    run: Span | None = None
    for note in notes:
        if run and note.start < run.end:
            continue
        both_lines = run and text.startswith(("#", "//"), run.start) and text.startswith(("#", "//"), note.start)
        if run and both_lines and _NEXT_LINE.fullmatch(text, run.end, note.start):
            run = Span(run.start, note.end)
            continue
        if run:
            yield run
        run = note
    if run:
        yield run


@cache
def _grammar(name: str) -> tuple["Language", "Query"]:
    from tree_sitter import Language, Query

    language = Language(import_module(f"tree_sitter_{name}").language())
    return language, Query(language, _QUERIES.get(name, "(comment) @note"))


def _parsed_notes(text: str, grammar: str) -> list[Span]:
    from tree_sitter import Parser, QueryCursor

    language, query = _grammar(grammar)
    tree = Parser(language).parse(
        _NOT_ASCII.sub("_", text.replace("\ufeff", " ")).encode()
    )  # a byte for each code point
    nodes = QueryCursor(query).captures(tree.root_node).get("note", [])
    return sorted(Span(node.start_byte, node.end_byte) for node in nodes)
