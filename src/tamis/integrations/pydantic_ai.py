"""Pydantic AI: `Agent(model, capabilities=[TamisCapability()])`."""

from collections.abc import Awaitable, Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from tamis._api.sanitizer import Sanitizer
from tamis.integrations._tool_results import Cleaned, File, ToolResults, needs_extra

with needs_extra("pydantic-ai"):
    from pydantic_ai import BinaryContent, ModelRetry, RunContext, ToolCallPart, ToolDefinition, ToolReturn
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.exceptions import ToolFailed, ToolFailedError, ToolRetryError

__all__ = ["TamisCapability"]


@dataclass(kw_only=True)
class TamisCapability(AbstractCapability[Any]):
    """Cleans every tool's result, and its error text, before the model reads it. `skip` names tools that you trust."""

    sanitizer: Sanitizer | None = None
    skip: Collection[str] = ()

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: Callable[[dict[str, Any]], Awaitable[Any]],
    ) -> Any:
        async def clean(parts: list[Any]) -> Cleaned:
            return await ToolResults(self.sanitizer, self.skip).aclean(parts, call.tool_name, args)

        try:
            result = await handler(args)
        except (ModelRetry, ToolFailed) as error:
            cleaned = await clean([error.message])
            error.message = cleaned.withheld or cleaned.parts[0]
            raise
        except (ToolRetryError, ToolFailedError) as error:
            part: Any = error.tool_retry if isinstance(error, ToolRetryError) else error.tool_failed
            cleaned = await clean([part.content])
            part.content = cleaned.withheld or cleaned.parts[0]
            raise
        cleaned = await clean(list(_parts(result)))
        return cleaned.withheld or _rebuilt(result, iter(cleaned.parts))


def _parts(result: Any) -> Iterator[Any]:
    if isinstance(result, ToolReturn):
        yield from _parts(result.return_value)
        yield from _parts(result.content)
    elif _holds_files(result):
        for item in result:
            yield from _parts(item)
    elif isinstance(result, BinaryContent):
        yield None if result.is_image or result.is_audio or result.is_video else File(result.data)
    else:
        yield result


def _rebuilt(result: Any, cleaned: Iterator[Any]) -> Any:
    if isinstance(result, ToolReturn):
        value = _rebuilt(result.return_value, cleaned)
        return replace(result, return_value=value, content=_rebuilt(result.content, cleaned))
    if _holds_files(result):
        return [_rebuilt(item, cleaned) for item in result]
    part = next(cleaned)
    return result if isinstance(result, BinaryContent) and not isinstance(part, str) else part


def _holds_files(value: Any) -> bool:
    return isinstance(value, list | tuple) and any(isinstance(item, BinaryContent) for item in value)
