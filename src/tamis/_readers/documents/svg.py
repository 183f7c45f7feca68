"""Whether a person sees the text of an SVG element."""

from collections.abc import Mapping

from tamis._readers.css import Look, Styles

_SHAPES = ("rect", "path", "circle", "ellipse", "polygon", "image", "use")
_PRESENTATION = ("display", "visibility", "opacity", "font-size", "fill", "fill-opacity", "stroke", "x", "y")
_WHITE = ("white", "#fff", "#ffffff", "none")


class Canvas:
    """Follows a drawing in order: white text is unseen until something that is not white has been drawn."""

    def __init__(self) -> None:
        self._styles = Styles()
        self._blank = True

    def add_sheet(self, source: str) -> None:
        self._styles.add_sheet(_as_css(source))

    def look(self, name: str, attributes: Mapping[str, str], inherited: Look) -> Look:
        style = {key: attributes[key].strip().lower() for key in _PRESENTATION if key in attributes}
        style = {_as_css(key): value for key, value in style.items()}
        style |= self._styles.selected(name, attributes)
        style |= self._styles.inline(_as_css(attributes.get("style", "")))
        if name in _SHAPES:
            self._blank = self._blank and style.get("color") in _WHITE
            return inherited
        if style.get("color") == "none" and style.get("stroke", "none") == "none":
            style["color"] = "transparent"
        style |= {side: style[axis] for axis, side in (("x", "left"), ("y", "top")) if axis in style}
        look = inherited.styled(style)
        return look if self._blank else look._replace(background=None)


def _as_css(source: str) -> str:
    """SVG's names for a text's colour and opacity, as HTML has them."""
    return source.replace("fill-opacity", "opacity").replace("fill", "color")
