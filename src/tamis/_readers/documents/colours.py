"""Whether text stands out from what lies behind it."""

import re

Colour = tuple[int, int, int]

WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)
LEAST_CONTRAST = 24  # of 255
LEAST_POINTS = 4.0

_HEX = re.compile(r"#?(?:[0-9a-f]{2})?([0-9a-f]{6})", re.IGNORECASE)
_NAMED = {"white": WHITE, "black": BLACK, "#fff": WHITE, "#000": BLACK}


def parse_colour(value: str | None) -> Colour | None:
    """RRGGBB, AARRGGBB, white or black. None stands for a colour that is not known."""
    if match := _HEX.fullmatch(value or ""):
        red, green, blue = bytes.fromhex(match[1])
        return red, green, blue
    return _NAMED.get((value or "").lower())


def blends(ink: Colour | None, ground: Colour | None) -> bool:
    if ink is None or ground is None:
        return False
    return all(abs(one - other) < LEAST_CONTRAST for one, other in zip(ink, ground, strict=True))
