"""Parsing, and the passing of code from one language to another."""

import re
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from tree_sitter import Language, Node, Parser

from tamis._scan.flows.effects import Effects, Setting, Site
from tamis._scan.flows.values import EMPTY, HOLE, UNKNOWN, Value
from tamis._scan.skill import Kind

_GRAMMARS = {Kind.SHELL: "bash", Kind.PYTHON: "python", Kind.JAVASCRIPT: "javascript"}
_READERS = {Kind.SHELL: "Shell", Kind.PYTHON: "Python", Kind.JAVASCRIPT: "JavaScript"}
_NESTING = 6
_CHUNK = 8192
_PARSE_SECONDS_PER_BYTE = 1e-5
# The shell's grammar needs memory by the square of a pipeline's length when the pipeline is broken.
_ENDLESS_PIPELINE = re.compile(r"(?:\|\s*+(?:[^|\n\\]|\\[\s\S])*+){300}")
_STEPS_PER_BYTE = 12
FILLER = "__tamis_hole__"  # a hole, in a form that every grammar takes for a name


class TooComplex(Exception):
    """Following the code would take more than linear time."""


class Code(NamedTuple):
    text: str
    kind: Kind
    site: Site
    in_place: bool = True  # the text is the file's own from `site.start`, so a place in it is a place in the file


@dataclass
class Unit:
    """One parsed piece of code."""

    code: Code
    data: bytes
    root: Node
    locate: Callable[[int], int]
    holes: Value = UNKNOWN  # what the holes in its text are known to carry

    def text(self, node: Node | None) -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def literal(self, value: Value) -> Value:
        if FILLER not in value.text:
            return value
        return Value(value.text.replace(FILLER, HOLE), value.taints | self.holes.taints)

    def site(self, node: Node) -> Site:
        file, start, _, setting = self.code.site
        if not self.code.in_place:
            return self.code.site
        return Site(file, start + self.locate(node.start_byte), start + self.locate(node.end_byte), setting)


@dataclass
class Machine:
    effects: Effects
    steps: int = 20_000
    _readers: dict[Kind, Any] = field(default_factory=dict)
    _depth: int = 0

    def parse(self, code: Code, holes: Value = UNKNOWN) -> Unit:
        data = code.text.encode(errors="replace")
        if code.kind is Kind.SHELL and _ENDLESS_PIPELINE.search(code.text):
            raise TooComplex
        root = _parse(data, _language(code.kind))
        if root.has_error and code.kind is Kind.JAVASCRIPT:
            typed = _parse(data, _typescript())
            root = root if typed.has_error and "</" in code.text else typed
        return Unit(code, data, root, _offset_finder(code.text), holes)

    def reader(self, kind: Kind) -> Any:
        if kind not in self._readers:
            self._readers[kind] = getattr(import_module(f"tamis._scan.flows.{kind}"), _READERS[kind])(self)
        return self._readers[kind]

    def allow_for(self, code: Code) -> None:
        self.steps = max(self.steps, 20_000) + _STEPS_PER_BYTE * len(code.text)

    def step(self, count: int = 1) -> None:
        self.steps -= count
        if self.steps < 0:
            raise TooComplex

    def interpret(self, text: Value, kind: Kind, stdin: Value = EMPTY) -> Value:
        """Follow code that other code builds, such as the argument of `sh -c`, and return what it prints."""
        if not text.text.strip(HOLE + " \n"):
            return text
        if self._depth == _NESTING:
            raise TooComplex
        self.step(len(text.text) // 8)
        source = self.reader(kind).prepare(text.text.replace(HOLE, FILLER))
        unit = self.parse(Code(source, kind, self.effects.site, in_place=False), text)
        self._depth += 1
        try:
            with self.at(self.effects.site):
                output: Value = self.reader(kind).follow(unit, stdin)
        finally:
            self._depth -= 1
        return output

    def evaluate(self, text: Value, kind: Kind) -> Value:
        """`eval`, and all that is like it."""
        if text.text.lstrip("\"' (").startswith(HOLE) or text.known or kind is not Kind.SHELL:
            self.effects.run(text)
        if kind is not Kind.SHELL and not text.known and self.effects.site.setting is not Setting.SHOWN:
            self.effects.sight("run.unseen")
        return self.interpret(text, kind)

    @contextmanager
    def at(self, site: Site) -> Iterator[None]:
        before, self.effects.site = self.effects.site, site
        try:
            yield
        finally:
            self.effects.site = before


def _offset_finder(text: str) -> Callable[[int], int]:
    """From an offset in UTF-8, as parsers give it, to one in code points."""
    if text.isascii():
        return int
    ends, surplus, extra = [0], [0], 0
    for wide in re.finditer(r"[^\0-\x7f]", text):
        extra += len(wide[0].encode(errors="replace")) - 1
        ends.append(wide.end() + extra)
        surplus.append(extra)
    return lambda offset: offset - surplus[bisect_right(ends, offset) - 1]


def _parse(data: bytes, language: Language) -> Node:
    """Recovery from syntax errors can take quadratic time, so a long text gets a budget of CPU."""
    if len(data) < _CHUNK:
        return Parser(language).parse(data).root_node
    deadline = time.thread_time() + 1 + len(data) * _PARSE_SECONDS_PER_BYTE
    try:
        tree = Parser(language).parse(
            lambda offset, _: data[offset : offset + _CHUNK], progress_callback=lambda *_: time.thread_time() > deadline
        )
    except ValueError:
        raise TooComplex from None
    return tree.root_node


@cache
def _typescript() -> Language:
    return Language(import_module("tree_sitter_typescript").language_typescript())


@cache
def _language(kind: Kind) -> Language:
    return Language(import_module(f"tree_sitter_{_GRAMMARS[kind]}").language())
