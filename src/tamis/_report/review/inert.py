"""Untrusted text as HTML that does nothing and hides nothing."""

import re
from itertools import groupby

from markupsafe import Markup, escape

_UNSEEN = re.compile(
    "[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2028-\u202e"
    "\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_NAMES = {0x1B: "ESC", 0xAD: "SHY", 0x200B: "ZWSP", 0x200C: "ZWNJ", 0x200D: "ZWJ", 0x202E: "RLO", 0xFEFF: "BOM"}
_TAG_CHARACTERS = range(0xE0020, 0xE007F)
_MOST_CHIPS = 200  # a browser stalls on millions of elements, so past this they are plain text
_MOST_NAMED = 4


def inert(value: object) -> Markup:
    """Escaped, with each run of invisible characters replaced by its name."""
    text, runs = _UNSEEN.subn(lambda run: f"\0{escape(_describe(run[0]))}\1", escape(str(value)))
    opening, closing = ('<span class="ghost">', "</span>") if runs <= _MOST_CHIPS else ("⟨", "⟩")
    return Markup(text.replace("\0", opening).replace("\1", closing))


def _describe(run: str) -> str:
    parts = []
    for are_tags, group in groupby(map(ord, run), _TAG_CHARACTERS.__contains__):
        codes = list(group)
        if are_tags:
            parts.append("tags: " + "".join(chr(code - 0xE0000) for code in codes))
            continue
        names = [_NAMES.get(code, f"U+{code:04X}") for code in dict.fromkeys(codes)]
        more = "…" if len(names) > _MOST_NAMED else ""
        parts.append(" ".join(names[:_MOST_NAMED]) + more + (f" ×{len(codes)}" if len(codes) > 1 else ""))
    return " ".join(parts)
