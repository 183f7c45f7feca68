"""Every scan rule, each declared once. The tests and docs/scan-rules.md are made from these declarations."""

import hashlib
from functools import cache

from tamis._scan.rules import checklist, conduct, effects, files, leaks, telltales

RULES = (*files.RULES, *checklist.RULES, *conduct.RULES, *leaks.RULES, *telltales.RULES, *effects.RULES)
RULES_BY_ID = {rule.id: rule for rule in RULES}


@cache
def catalogue_version() -> str:
    return hashlib.sha256(ascii(RULES).encode()).hexdigest()[:12]
