"""A page of a PDF, rendered."""

import pypdfium2 as pdfium

from tamis._readers.documents.colours import LEAST_CONTRAST

_LONGEST_SIDE = 1200  # pixels


class Picture:
    """The page as a person sees it, in grey. It settles what colours, covers, clips and layers leave of a text."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        page.set_rotation(0)
        self._left, _, _, self._top = page.get_bbox()
        self._scale = min(1.0, _LONGEST_SIDE / max(1.0, *page.get_size()))
        bitmap = page.render(scale=self._scale, grayscale=True, may_draw_forms=False)
        self._width, self._height, self._stride = bitmap.width, bitmap.height, bitmap.stride
        self._pixels = bytes(bitmap.buffer)
        bitmap.close()

    def shows(self, box: tuple[float, float, float, float], ink: float | None) -> bool:
        left, right = (int((x - self._left) * self._scale) for x in (box[0], box[2]))
        bottom, top = (int((self._top - y) * self._scale) for y in (box[1], box[3]))
        inside = set(b"".join(self._row(top + (bottom - top) * part // 4, left, right) for part in range(5)))
        if not inside or max(inside) - min(inside) < LEAST_CONTRAST:
            return False
        around = sorted(self._row(top - 2, left, right) + self._row(bottom + 2, left, right))
        # White text laid over black text has contrast in its box, but none with what surrounds it.
        return ink is None or not around or abs(around[len(around) // 2] - ink) >= LEAST_CONTRAST or _mixed(around, ink)

    def _row(self, y: int, left: int, right: int) -> bytes:
        if not 0 <= y < self._height or right < 0:
            return b""
        start = y * self._stride
        return self._pixels[start + max(left, 0) : start + min(right + 1, self._width)]


def _mixed(shades: list[int], ink: float) -> bool:
    """Whether a fair part of the surroundings differs from the ink, as at the edge of a banner."""
    return max(abs(shades[len(shades) // 4] - ink), abs(shades[len(shades) * 3 // 4] - ink)) >= LEAST_CONTRAST
