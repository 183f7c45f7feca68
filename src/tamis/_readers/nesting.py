"""The limit on depth that the structured formats share."""

from tamis._config.settings import Limits
from tamis._errors import LimitError


def check_depth(depth: int, limits: Limits) -> None:
    if depth > limits.nesting:
        raise LimitError(f"nested deeper than the limit of {limits.nesting} levels; raise limits.nesting to read it")
