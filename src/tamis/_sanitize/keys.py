"""An identifier as it is stored: whole, without its secrets, and unable to pass for anything else."""

import hashlib
import re
from urllib.parse import unquote

from tamis._sanitize.types import Name

_LONGEST_KEY = 2000
_USER_INFO = re.compile(r"(?<=://)(?P<user>[^/?#\s:]*)(?::(?P<password>[^/?#\s]*))?@")
_PARAMETER = re.compile(r"(?<=[?&#;])(?P<name>[^?&#;=\s]*)=(?P<value>[^&#\s]+)")
_SECRET_NAME = re.compile(
    r"token|secret|passw|credential|signature|session|jwt|key$|auth(?!or(?!i))|(?:^|[\W_])(?:sig|pwd|pass|code|sid)$",
    re.IGNORECASE,
)
_TOKEN_SHAPE = re.compile(r"[A-Za-z0-9]{16,}")
_DIGEST = re.compile(r"sha256-[0-9a-f]{8}")
# What Markdown would act on. Characters that cannot be printed are escaped as well.
_MARKUP = re.compile(r"[<>`]|(?<=\])\(|\*(?=\*)|#(?=[#\s])|[^ -~]")
_NOT_YET_ESCAPED = re.compile(r"(%[0-9A-Fa-f]{2})|.", re.DOTALL)


def without_secrets(identifier: str) -> str:
    """Passwords and token-like values become a digest, and so does the end of a very long identifier."""
    masked = _PARAMETER.sub(_mask_parameter, _USER_INFO.sub(_mask_user_info, identifier))
    return masked if len(masked) <= _LONGEST_KEY else f"{masked[: _LONGEST_KEY - 20]}…{digest(masked)}"


def escape(text: str) -> str:
    """One line that stays text in Markdown and at a terminal."""
    return _MARKUP.sub(lambda found: found[0] if _is_plain_letter(found[0]) else _percent(found[0]), text)


def obscure(text: str) -> str:
    """Every character percent-encoded, so that nothing can be read off."""
    return _NOT_YET_ESCAPED.sub(lambda found: found[1] or _percent(found[0]), text)


def identity(key: Name) -> str:
    """What two stored keys share when they name the same thing, whichever parts were escaped or obscured."""
    return f"{unquote(key.text, errors='backslashreplace')} ({key.level})"


def identity_of(name: Name) -> str:
    return identity(Name(escape(without_secrets(name.text)), name.level))


def digest(text: str) -> str:
    # Short on purpose: it tells two values apart, but is too small to confirm a guessed password with certainty.
    return f"sha256-{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:8]}"


def _mask(secret: str) -> str:
    return secret if _DIGEST.fullmatch(secret) else digest(secret)


def _mask_user_info(found: re.Match[str]) -> str:
    user = _mask(found["user"]) if _TOKEN_SHAPE.search(found["user"]) else found["user"]
    return f"{user}@" if found["password"] is None else f"{user}:{_mask(found['password'])}@"


def _mask_parameter(found: re.Match[str]) -> str:
    name, value = found["name"], found["value"]
    random_looking = any(not run.isalpha() and not run.isdigit() for run in _TOKEN_SHAPE.findall(unquote(value)))
    return f"{name}={_mask(value)}" if random_looking or _SECRET_NAME.search(name) else found[0]


def _is_plain_letter(character: str) -> bool:
    variation_selector = "\ufe00" <= character <= "\ufe0f" or character >= "\U000e0000"
    return not character.isascii() and character.isprintable() and not variation_selector


def _percent(text: str) -> str:
    return "".join(f"%{byte:02X}" for byte in text.encode(errors="surrogatepass"))
