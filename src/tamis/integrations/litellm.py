"""LiteLLM: the guardrail `tamis.integrations.litellm.TamisGuardrail`."""

import asyncio
from typing import Any, Literal

from tamis._api.sanitizer import Sanitizer
from tamis.integrations._tool_results import ToolResults, needs_extra

with needs_extra("litellm"):
    from litellm.integrations.custom_guardrail import CustomGuardrail
    from litellm.types.guardrails import GuardrailEventHooks
    from litellm.types.utils import GenericGuardrailAPIInputs

__all__ = ["TamisGuardrail"]

_ON_BY_DEFAULT = ("scan_only_tool_results", "skip_system_message_in_guardrail")


class TamisGuardrail(CustomGuardrail):  # type: ignore[misc]
    """Cleans the tool results in a request (mode `pre_call`) or an MCP result (mode `post_mcp_call`).

    It takes LiteLLM's usual guardrail settings. With `scan_only_tool_results=False` it reads the user's and the
    assistant's messages too.
    """

    def __init__(self, *, sanitizer: Sanitizer | None = None, **settings: Any) -> None:
        modes = [GuardrailEventHooks.pre_call, GuardrailEventHooks.post_mcp_call]
        defaults: dict[str, Any] = {"guardrail_name": "tamis", "event_hook": modes[0], "default_on": True}
        settings["supported_event_hooks"] = modes
        super().__init__(**defaults | settings)
        self._results = ToolResults(sanitizer)
        for name in _ON_BY_DEFAULT:
            setattr(self, name, settings.get(name))

    # LiteLLM's proxy sets those two after construction, to None where its settings file is silent.
    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, True if name in _ON_BY_DEFAULT and value is None else value)

    async def apply_guardrail(
        self,
        inputs: GenericGuardrailAPIInputs,
        request_data: dict[str, Any],
        input_type: Literal["request", "response"],
        logging_obj: Any = None,
    ) -> GenericGuardrailAPIInputs:
        inputs["texts"] = await asyncio.to_thread(lambda: [self._cleaned(text) for text in inputs.get("texts", [])])
        return inputs

    def _cleaned(self, text: str) -> str:
        """Each text alone: the conversation comes again with every turn, so one bad result must not end it."""
        cleaned = self._results.clean([text])
        return cleaned.withheld or str(cleaned.parts[0])
