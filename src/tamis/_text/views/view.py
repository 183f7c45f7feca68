"""What every view is made of."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import re2

from tamis._text.mapped import Edit

ENCODINGS = frozenset(
    {"base64", "base32", "base85", "hex", "binary", "percent", "entity", "escape", "rot13", "reversed"}
)
# "zero-width", "bidi" and "terminal-escape" are not here: they disguise text that a person still sees.
INVISIBLE = frozenset({"tag-characters", "variation-selectors", "zero-width-code", "concealed"})


class View(NamedTuple):
    cue: str  # RE2; `edits` runs only on text that holds it
    edits: Callable[[str], Iterable[Edit]]


def ascii_runs(pattern: str, text: str) -> Iterator[tuple[int, int]]:
    """The matches of an RE2 pattern that names only ASCII. It is several times quicker than `re` where few match."""
    # One byte for each code point, so the offsets need no conversion.
    for match in _compiled(pattern).finditer(text.encode("ascii", "replace")):
        yield match.span()


@cache
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    return re2.compile(pattern.encode(), options)
