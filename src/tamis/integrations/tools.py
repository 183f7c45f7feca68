"""A decorator for any tool function, sync or async."""

import functools
import inspect
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar, overload

from tamis._api.sanitizer import Sanitizer
from tamis.integrations._tool_results import Cleaned, ToolResults

__all__ = ["sanitized"]

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def sanitized(function: Function, *, sanitizer: Sanitizer | None = None) -> Function: ...
@overload
def sanitized(*, sanitizer: Sanitizer | None = None) -> Callable[[Function], Function]: ...
def sanitized(function: Callable[..., Any] | None = None, *, sanitizer: Sanitizer | None = None) -> Any:
    """Clean what a tool function returns. Put it below the framework's own decorator.

    The result keeps its shape. If it is withheld, the function returns a notice, a string, whatever its usual type.
    An argument named `url` or `uri` is the source on record.
    """
    if function is None:
        return functools.partial(sanitized, sanitizer=sanitizer)
    if not callable(function) or inspect.isasyncgenfunction(function) or inspect.isgeneratorfunction(function):
        raise TypeError("@sanitized takes a function that returns its whole result; put it below other decorators")
    results, name = ToolResults(sanitizer), getattr(function, "__name__", "")

    def named(arguments: tuple[Any, ...], options: dict[str, Any]) -> dict[str, Any]:
        with suppress(TypeError, ValueError):
            bound = inspect.signature(function).bind(*arguments, **options)
            bound.apply_defaults()
            return options | bound.arguments
        return options

    async def when_ready(pending: Awaitable[Any], arguments: dict[str, Any]) -> Any:
        result = await pending
        return _given_back(await results.aclean([_whole(result)], name, arguments), result)

    @functools.wraps(function)
    async def awaiting(*arguments: Any, **options: Any) -> Any:
        return await when_ready(function(*arguments, **options), named(arguments, options))

    @functools.wraps(function)
    def calling(*arguments: Any, **options: Any) -> Any:
        result = function(*arguments, **options)
        if inspect.isawaitable(result):
            return when_ready(result, named(arguments, options))
        return _given_back(results.clean([_whole(result)], name, named(arguments, options)), result)

    return awaiting if inspect.iscoroutinefunction(function) else calling


def _whole(result: Any) -> Any:
    """An attack may run over several items, so they are read to the end first."""
    return list(result) if isinstance(result, Iterator) else result


def _given_back(cleaned: Cleaned, result: Any) -> Any:
    if cleaned.withheld:
        return cleaned.withheld
    [value] = cleaned.parts
    return iter(value) if isinstance(result, Iterator) and isinstance(value, list) else value
