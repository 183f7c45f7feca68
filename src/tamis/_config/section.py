"""The base of every table in tamis.toml."""

from collections.abc import Callable
from typing import Any, ClassVar

import msgspec


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """An unknown key is an error that names it."""

    # A workspace may be a stranger's clone: it can set only these keys, and only when `test(new, old)` holds.
    TIGHTENS: ClassVar[dict[str, Callable[[Any, Any], bool]]] = {}
