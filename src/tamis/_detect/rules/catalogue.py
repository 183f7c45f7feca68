"""Every built-in rule of `tamis sanitize`."""

from tamis._detect.rules import (
    direct_instruction,
    encoded_payload,
    exfiltration,
    hidden_content,
    languages,
    role_hijack,
    tool_use,
)
from tamis._detect.rules.rule import Rule

RULES: tuple[Rule, ...] = (
    *direct_instruction.RULES,
    *languages.RULES,
    *role_hijack.RULES,
    *tool_use.RULES,
    *exfiltration.RULES,
    *hidden_content.RULES,
    *encoded_payload.RULES,
)
