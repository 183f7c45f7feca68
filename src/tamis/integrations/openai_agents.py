"""The OpenAI Agents SDK: `@function_tool(tool_output_guardrails=[tamis_guardrail()])`."""

import json
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from tamis._api.sanitizer import Sanitizer
from tamis.integrations._tool_results import File, ToolResults, needs_extra

with needs_extra("openai-agents"):
    from agents import (
        ToolGuardrailFunctionOutput,
        ToolOutputFileContent,
        ToolOutputGuardrail,
        ToolOutputGuardrailData,
        ToolOutputImage,
        ToolOutputText,
    )

__all__ = ["tamis_guardrail"]


def tamis_guardrail(*, sanitizer: Sanitizer | None = None, skip: Collection[str] = ()) -> ToolOutputGuardrail[Any]:
    """An output guardrail for a function tool or an MCP server. `skip` names the tools that you trust.

    The SDK takes only a string in place of an output, so a result with a finding reaches the model as text.
    """
    results = ToolResults(sanitizer, skip)

    async def guard(data: ToolOutputGuardrailData) -> ToolGuardrailFunctionOutput:
        arguments = None
        with suppress(ValueError):
            arguments = json.loads(data.context.tool_arguments)
        parts = _parts(data.output)
        cleaned = await results.aclean(parts, data.context.tool_name, arguments)
        if cleaned.withheld:
            return ToolGuardrailFunctionOutput.reject_content(cleaned.withheld)
        if all(new is old for new, old in zip(cleaned.parts, parts, strict=True)):
            return ToolGuardrailFunctionOutput.allow()
        texts = (str(part) for part in cleaned.parts if not isinstance(part, File))
        return ToolGuardrailFunctionOutput.reject_content("\n\n".join(texts))

    return ToolOutputGuardrail(guard, name="tamis")


def _parts(output: Any) -> list[Any]:
    """The texts and files of an output that is made of the SDK's content blocks, or else the output itself."""
    parts: list[Any] = []
    for item in output if isinstance(output, list | tuple) else [output]:
        is_block = isinstance(item, ToolOutputText | ToolOutputImage | ToolOutputFileContent)
        match item.model_dump(exclude_none=True) if is_block else item:
            case {"type": "text", "text": str(text), **rest}:
                parts += [text, rest] if rest else [text]
            case {"type": "file", "file_data": str(data), **rest}:
                parts += [File(data), rest] if rest else [File(data)]
            case {"type": "image", "image_url": str(), **rest}:
                parts += [rest] if rest else []
            case _:
                return [output]
    return parts
