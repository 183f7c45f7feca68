"""Source code: comments, docstrings and the code between them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from time import thread_time
from typing import TYPE_CHECKING

from tamis._config.settings import Limits
from tamis._text.document import Document, Role, Segment, Syntax
from tamis._types import Format, Span

if TYPE_CHECKING:
    from tree_sitter import Language, TreeCursor

LINE_COMMENTS = Syntax(re.compile(r"\n[ \t]*+(?:#+|//[/!]*|\*(?!/))?"), lambda _: "\n")

_GRAMMARS = {
    **dict.fromkeys((".py", ".pyi"), "python"),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), "javascript"),
    **dict.fromkeys((".sh", ".bash"), "bash"),
}
_PARSED_UP_TO = 100_000
_SECONDS_TO_START, _SECONDS_A_CHARACTER = 0.02, 3e-6  # of CPU; many times what real code takes
_CHUNK = 256
# For any other language. Strings are matched only so that a comment sign inside one is passed over.
_LEXICAL = re.compile(
    r"""(?P<note>/\*.*?(?:\*/|\Z)|\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)|(?<![^\s;{}),])(?:\#|//)[^\n]*)"""
    r"""|"(?:[^"\\\n]++|\\.)*+"?|(?<!\w)'(?:[^'\\\n]++|\\.)*+'?""",
    re.S,
)
_DELIMITED = re.compile(
    r"""(?:\#+|//[/!]*)(.*)|/\*(?:\*(?!/\Z))*+(.*)\*/|[rRuU]?\"\"\"(.*)\"\"\"|[rRuU]?'''(.*)'''|(.*)""", re.S
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_NEXT_LINE = re.compile(r"\r?\n[ \t]*")


def read(text: str, limits: Limits, suffix: str = "") -> Document:
    notes: Iterable[Span] | None = None
    if suffix in _GRAMMARS and len(text) <= _PARSED_UP_TO:
        notes = _parsed_notes(text, _GRAMMARS[suffix])
    if notes is None:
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
def _grammar(name: str) -> "Language":
    from tree_sitter import Language

    return Language(import_module(f"tree_sitter_{name}").language())


def _parsed_notes(text: str, grammar: str) -> list[Span] | None:
    """None if the parser bogs down: its recovery from errors is not linear."""
    from tree_sitter import Parser

    parser = Parser(_grammar(grammar))
    source = _NOT_ASCII.sub("_", text.replace("\ufeff", " ")).encode()  # a byte for each code point
    deadline = thread_time() + _SECONDS_TO_START + _SECONDS_A_CHARACTER * len(source)
    tree = parser.parse(lambda offset, _: source[offset : offset + _CHUNK] if thread_time() < deadline else b"")
    return sorted(_notes_in(tree.walk(), grammar == "python")) if thread_time() < deadline else None


def _notes_in(cursor: "TreeCursor", docstrings: bool) -> Iterator[Span]:
    """Comments and docstrings. A query would find them too, but in quadratic time among unclosed brackets."""
    parents = [""]
    while node := cursor.node:
        kind = node.type
        if kind == "comment" or (kind == "string" and parents[-1] == "expression_statement" and docstrings):
            yield Span(node.start_byte, node.end_byte)
        if cursor.goto_first_child():
            parents.append(kind)
            continue
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return
            parents.pop()
