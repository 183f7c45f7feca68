"""Text as a model would understand it, with disguises undone and encoded runs decoded."""

from tamis._text.views.layers import Revealed, reveal
from tamis._text.views.view import ENCODINGS, INVISIBLE

__all__ = ["ENCODINGS", "INVISIBLE", "Revealed", "reveal"]
