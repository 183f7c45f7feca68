"""Parsing for the trust and stage files, with errors that name the file and the field."""

import json
import re
from typing import TypeVar

import msgspec

from tamis._errors import ConfigError

Shape = TypeVar("Shape")


def parse_json(data: bytes, label: str) -> object:
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise ConfigError(
            f"{label}: not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}"
        ) from None
    except (ValueError, RecursionError):
        raise ConfigError(f"{label}: not JSON text; save it as UTF-8") from None


def convert(value: object, shape: type[Shape], label: str) -> Shape:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        message = re.sub(r"""(['"]).{25,}\1""", "'…'", str(error), flags=re.DOTALL)  # the file may be a stranger's
        raise ConfigError(f"{label}: {message.replace('`$.', '`')}; correct that field") from None
