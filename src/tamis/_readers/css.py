"""Whether a style keeps an element's text from a person's eyes."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

import tinycss2
from tinycss2.color3 import parse_color

Declarations = dict[str, str]
Colour = tuple[float, float, float, float]

_WATCHED = re.compile(
    r"display|visibility|opacity|font(?:-size)?|(?:background-)?color|background|(?:margin-)?(?:left|top)|right"
    r"|text-indent|(?:max-)?(?:width|height)|clip(?:-path)?|transform"
)
_LENGTH = re.compile(r"(-?(?:\d++(?:\.\d++)?+|\.\d++))(px|pt|r?em|%|v[wh])?(?![\w.])")
_PIXELS = {"em": 16.0, "rem": 16.0, "%": 0.16, "vw": 10.0, "vh": 10.0}
_OFFSETS = ("left", "top", "right", "text-indent", "margin-left", "margin-top")
_COLLAPSED = re.compile(r"rect\((?:\s*+[01](?:px)?[\s,]*+){4}\)|inset\((?:50|100)%\)|scale[xy]?\(0\)")
_SIMPLE_SELECTOR = re.compile(r"[a-z0-9]*([.#][\w-]+)|([a-z][a-z0-9]*)")
_SAME_COLOUR = 0.06
_LONGEST_VALUE = 200  # each is looked at again for every element that it applies to
# The parser is slow. Text that is hidden by CSS beyond these sizes is still examined, as visible.
_LARGEST_SHEET, _MOST_CSS = 20_000, 1_000_000


class Look(NamedTuple):
    """What an element inherits."""

    hidden: bool = False
    colour: Colour | None = None
    background: Colour | None = (1.0, 1.0, 1.0, 1.0)  # None behind a picture

    @property
    def unseen(self) -> bool:
        if self.hidden or self.colour is None:
            return self.hidden
        if self.colour[3] < _SAME_COLOUR or self.background is None:
            return self.colour[3] < _SAME_COLOUR
        return all(abs(a - b) < _SAME_COLOUR for a, b in zip(self.colour[:3], self.background[:3], strict=True))

    def styled(self, style: Declarations) -> "Look":
        background = self.background
        if behind := style.get("background-color") or style.get("background"):
            found = _colour(behind)
            background = found if found is None or found[3] > 0.5 else background
        return Look(self.hidden or _hides(style), _colour(style.get("color", "")) or self.colour, background)


class Styles:
    """The CSS of one document."""

    def __init__(self) -> None:
        self._sheet: dict[str, Declarations] = {}
        self._inline: dict[str, Declarations] = {}
        self._room = _MOST_CSS

    def add_sheet(self, source: str) -> None:
        if len(source) <= _LARGEST_SHEET and self._affords(source):
            self._sheet |= _style_sheet(source)

    def selected(self, name: str, attributes: Mapping[str, str | None]) -> Declarations:
        """What the sheets declare for an element."""
        style: Declarations = {}
        if self._sheet:
            classes = (f".{word}" for word in (attributes.get("class") or "").split())
            for selector in (name, *classes, f"#{attributes.get('id')}"):
                style |= self._sheet.get(selector, {})
        return style

    def inline(self, source: str) -> Declarations:
        if source not in self._inline and self._affords(source):
            self._inline[source] = _declarations(source) if len(source) > 500 else _short_style(source)
        return self._inline.get(source, {})

    def _affords(self, source: str) -> bool:
        if len(source) > self._room:
            return False
        self._room -= len(source)
        return True


@lru_cache(maxsize=1024)
def _short_style(source: str) -> Declarations:
    return _declarations(source)


def _style_sheet(source: str) -> dict[str, Declarations]:
    """The declarations for each selector that is one class, id or tag."""
    sheet: dict[str, Declarations] = {}
    try:
        rules = tinycss2.parse_stylesheet(source, skip_comments=True, skip_whitespace=True)
        for rule in rules:
            if rule.type == "qualified-rule":
                for selector in tinycss2.serialize(rule.prelude).split(","):
                    if simple := _SIMPLE_SELECTOR.fullmatch(selector.strip()):
                        sheet.setdefault(simple[1] or simple[2], {}).update(_declarations(rule.content))
    except (RecursionError, ValueError):  # brackets nested too deeply, or a number of thousands of digits
        pass  # the text is still examined, as visible
    return sheet


def _declarations(source: str | Iterable[object]) -> Declarations:
    try:
        return {
            item.lower_name: tinycss2.serialize(item.value).strip().lower()[:_LONGEST_VALUE]
            for item in tinycss2.parse_blocks_contents(source, skip_comments=True, skip_whitespace=True)
            if item.type == "declaration" and _WATCHED.fullmatch(item.lower_name)
        }
    except (RecursionError, ValueError):
        return {}


@lru_cache(maxsize=1024)
def _parsed_colour(value: str) -> Colour | None:
    colour = parse_color(value)
    return tuple(colour) if isinstance(colour, tuple) else None


def _colour(value: str) -> Colour | None:
    return _parsed_colour(value) if 0 < len(value) < 60 else None


def _pixels(value: str | None) -> float:
    """A length in pixels, roughly; NaN, which fails every comparison, if there is none."""
    length = _LENGTH.match(value or "")
    return float(length[1]) * _PIXELS.get(length[2], 1.0) if length else float("nan")


def _hides(style: Declarations) -> bool:
    return (
        style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or _pixels(style.get("opacity")) <= 0.05
        or _pixels(style.get("font-size") or style.get("font")) <= 3
        or any(_pixels(style.get(side)) <= -500 for side in _OFFSETS)
        or any(0 <= _pixels(style.get(size)) <= 1 for size in ("width", "height", "max-height", "max-width"))
        or any(_COLLAPSED.search(style.get(name, "")) for name in ("clip", "clip-path", "transform"))
    )
