"""No text is lost: a write may not put our marker where the text that we cut used to be."""

import re
from itertools import pairwise

from tamis._api.sanitizer import Sanitizer
from tamis._state import withheld
from tamis.integrations._hooks.notices import MARKER
from tamis.integrations._hooks.writes import Outcome

WHY = (
    "it would write Tamis's marker in place of text that was cut from your copy only, and that text would be lost. "
    "Edit around the passage, or leave the marker out"
)
_NEIGHBOURS, _FEWEST_TELLING = 40, 12


def replaces_cut_text(change: Outcome, name: str, sanitizer: Sanitizer, *, kept_here: bool) -> bool:
    """Writing about the marker, in a file that loses nothing of what we would cut, is fine."""
    if len(MARKER.findall(change.after)) <= len(MARKER.findall(change.before)):
        return False
    if not change.exact or not kept_here:
        return True
    [old] = sanitizer._sanitize_many([change.before], name, history=False)
    if any(change.before[finding.start : finding.end] not in change.after for finding in old.findings):
        return True
    return _stands_where_we_cut(change)


def _stands_where_we_cut(change: Outcome) -> bool:
    """Whether a marker has the neighbours that it had in a cleaned result: a copy, or a file read in part."""
    copies = [_squeezed(kept.text) for kept in withheld.every_copy()]
    before, after = _squeezed(change.before), _squeezed(change.after)
    if any(copy in before and copy not in after for copy in copies):
        return True
    stretches = [_squeezed(stretch) for stretch in MARKER.split(change.after)]
    for left, right in pairwise(stretches):
        left, right = left[-_NEIGHBOURS:], right[:_NEIGHBOURS]
        if len(left + right) >= _FEWEST_TELLING:
            for copy in copies:
                at = copy.find(left)
                if at >= 0 and copy not in after and copy.find(right, at + len(left) + 1) >= 0:
                    return True
    return False


def _squeezed(text: str) -> str:
    return re.sub(r"\s+", " ", text).strip()
