"""Content placed in a Markdown report so that it can neither imitate the report nor swallow it."""

import re

import pyromark

from tamis._text.views import reveal

_IMITATION = re.compile(
    r"""(?: ^[^\w\n]{0,20} | [#*>][ \t]{0,20} )
        (?: saniti[sz](?: ed[\W_]{1,9}content | ation[\W_]{1,9}(?:report|aborted) )
          | removed[\W_]{1,9}passages | detected[\W_]{1,9}attempts | action[\W_]{1,9}recommendation
          | caution[\W_]{1,9}bumped | container[\W_]{1,9}flag[\W_]{1,9}history )
      | (?-i: ^\#\#\ Action\r?$ | \*\*Severity\*\*:\ (?:none|low|medium)\r?$ )""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_HEADING_OR_LABEL = re.compile(r"#(?=[#\s])|\*\*|^ {0,3}[=-]+[ \t]*(?=\r?$)", re.IGNORECASE | re.MULTILINE)
# HTML goes through a Markdown renderer as it is, inside a quotation too.
_RAW_HTML = re.compile(r"<(?=!--|/?h\d|script|style|textarea|plaintext|xmp)", re.IGNORECASE)
_PROBE = "End of content"


def embed(content: str) -> tuple[str, list[str]]:
    """The content as the report shows it, and a note if that is not exactly as it is."""
    if _IMITATION.search(content) or _IMITATION.search(reveal(content, 1).text):
        escaped = _HEADING_OR_LABEL.sub(lambda found: re.sub(r"\S", r"\\\g<0>", found[0]), content)
        return _quoted(escaped), ["The content imitates a report like this one, so it is quoted, with markup escaped."]
    if _leaves_a_block_open(content):
        return _quoted(content), ["The content leaves a code block or a comment open, so it is quoted."]
    return content, []


def _leaves_a_block_open(content: str) -> bool:
    if not any(opener in content for opener in ("```", "~~~", "<")):
        return False
    page = f"{content}\n\n## {_PROBE}".encode(errors="replace").decode()
    rendered = pyromark.html(page)
    return not rendered.endswith(f"<h2>{_PROBE}</h2>\n") or rendered.rfind("<!--") > rendered.rfind("-->")


def _quoted(content: str) -> str:
    return "".join(f"> {line}" for line in _RAW_HTML.sub("&lt;", content).splitlines(keepends=True))
