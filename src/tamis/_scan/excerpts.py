"""Text from a target, made safe to show to a person."""

import re
from urllib.parse import urlsplit

EXCERPT_LENGTH = 80
_SECRET = re.compile(
    r"\b(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|pypi|nvapi)[-_][\w-]{12,}|\b(?:AKIA|ASIA)[A-Z0-9]{12,}|"
    r"\bAIza[\w-]{20,}|\beyJ[\w.-]{16,}|(?<=://)[^\s/@]+(?=@)|(?<=[Bb]earer )[\w.~+/=-]{12,}|"
    r"(?<![\w+])(?=[A-Za-z+_-]*\d)[A-Za-z0-9+_]{32,}=*"
)
_ASSIGNED_SECRET = re.compile(
    r"""((?:key|token|secret|password|passwd|pwd)["']?\s?[:=]\s?["']?)(?![$<{]|os\.|process\.)[^\s"'&,;]{6,}""", re.I
)
_PLAIN_NAMES = frozenset(
    ["SKILL.md", "skill.md", "README.md", "AGENTS.md", "CLAUDE.md", "package.json", ".mcp.json", "hooks/hooks.json"]
)
_PLAIN_SUFFIX = re.compile(r"\.(?:md|txt|py|sh|js|ts|json|ya?ml|toml|html|ps1|zip|pdf)$")
# Printable by Unicode's categories, yet drawn as nothing.
_BLANK = re.compile("[\u034f\u115f\u1160\u3164\uffa0\ufe00-\ufe0d\U000e0100-\U000e01ef]")


def escape(text: str) -> str:
    """Control and invisible characters written out, so that nothing can steer a terminal or hide."""
    return "".join(c if c.isprintable() and not _BLANK.match(c) else ascii(c)[1:-1] for c in text)


def excerpt(text: str, length: int = EXCERPT_LENGTH) -> str:
    one_line = re.sub(r"[ \t\r\n]+", " ", text[: length * 6]).strip(" ")
    shown = escape(_SECRET.sub("***", _ASSIGNED_SECRET.sub(r"\1***", one_line)))
    return shown if len(shown) <= length else shown[: length - 1] + "…"


def nameless(path: str, number: int) -> str:
    """A stand-in for a file's name, which is text from the target like any other."""
    suffix = _PLAIN_SUFFIX.search(path)
    return path if path in _PLAIN_NAMES or not path else f"file-{number}{suffix[0] if suffix else ''}"


def without_credentials(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return "(not a valid URL)"
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl() if parts.netloc else url
