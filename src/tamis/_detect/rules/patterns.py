"""Many patterns searched at once, in linear time."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import re2

from tamis._errors import ConfigError
from tamis._types import Span

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.never_capture = True
_OPTIONS.max_mem = 64 << 20


class PatternSet:
    """One pass tells which patterns occur. Only those are then compiled alone, to learn where."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = tuple(patterns)
        self._set = re2.Set.SearchSet(_OPTIONS)
        for pattern in self._patterns:
            try:
                self._set.Add(pattern.encode(errors="replace"))
            except re2.error:
                check(pattern)
                raise
        # RE2 answers "no match" when it runs out of memory. This pattern always matches, which tells the two apart.
        self._witness = self._set.Add("^")
        try:
            self._set.Compile()
        except re2.error:
            raise ConfigError("the patterns are too large to compile together: shorten their {m,n} repeats") from None

    def find(self, text: str) -> Iterator[tuple[int, Span]]:
        """Each pattern's index with each of its non-empty matches, pattern by pattern."""
        data = text.encode(errors="replace")  # a lone surrogate becomes one "?", so offsets hold
        matched = self._set.Match(data) or range(len(self._patterns))
        for index in sorted(set(matched) - {self._witness}):
            for span in _spans(self._patterns[index], data, is_ascii=len(data) == len(text)):
                yield index, span


def matches(pattern: str, text: str) -> Iterator[Span]:
    """The matches of one pattern."""
    data = text.encode(errors="replace")
    return _spans(pattern, data, is_ascii=len(data) == len(text))


def check(pattern: str) -> None:
    """Raise a ConfigError that says what is wrong with the pattern, if anything is."""
    try:
        _compiled(pattern)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise ConfigError(
            f"bad pattern {pattern!r}: {cause.partition(':')[0]} (RE2 syntax has no look-around or back-references)"
        ) from None


@lru_cache(maxsize=2048)
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(errors="replace"), _OPTIONS)


def _spans(pattern: str, data: bytes, *, is_ascii: bool) -> Iterator[Span]:
    byte = point = 0
    for match in _compiled(pattern).finditer(data):
        start, end = match.span()
        if start == end:
            continue
        if not is_ascii:
            first = point + len(data[byte:start].decode(errors="ignore"))
            byte, point = end, first + len(data[start:end].decode(errors="ignore"))
            start, end = first, point
        yield Span(start, end)
