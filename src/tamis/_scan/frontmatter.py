"""YAML front matter, read as loosely as agent hosts read it."""

import re
from dataclasses import dataclass, field

from tamis._types import Span

_BLOCK = re.compile(r"\ufeff?\s{0,20}---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_OPENING = re.compile(r"\ufeff?---[ \t]*\r?\n[\w-]+:")
_KEY = re.compile(r"""^["']?(\w[\w-]*)["']?[ \t]*:""", re.MULTILINE)
_LONGEST = 60_000


@dataclass(frozen=True)
class FrontMatter:
    """Each top-level key with its value as written, so that one broken value hides no other."""

    values: dict[str, tuple[str, Span]] = field(default_factory=dict)
    end: int = 0
    broken: bool = False

    def get(self, key: str) -> str:
        written = self.values[key][0] if key in self.values else ""
        return " ".join(written.split()).lstrip(">|-+ ").strip("\"'")


def read_front_matter(text: str) -> FrontMatter:
    block = _BLOCK.match(text, 0, _LONGEST)
    if block is None:
        return FrontMatter(broken=bool(_OPENING.match(text)))
    keys = list(_KEY.finditer(text, *block.span(1)))
    ends = [*(key.start() for key in keys[1:]), block.end(1)]
    values = {key[1].lower(): (text[key.end() : end], Span(key.start(), end)) for key, end in zip(keys, ends)}  # noqa: B905
    return FrontMatter(values, block.end(), broken=not isinstance(parse_yaml(block[1]), dict))


def parse_yaml(text: str) -> object:
    """Strings, lists and dicts only, or None for text that does not parse."""
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError):
        return None
