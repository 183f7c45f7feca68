"""LiteLLM's generic guardrail API. It can be set to go ahead on an error, so every answer here is a 200."""

import json
from collections.abc import Iterator
from typing import Any

from fastapi import APIRouter, Request
from starlette.responses import Response

from tamis._errors import InputError
from tamis._types import Status
from tamis.integrations._service.claude_hook import ANY_OBJECT
from tamis.integrations._service.service import Service, answer

PATH = "/beta/litellm_basic_guardrail_api"
_OPERATOR_ROLES = ("system", "developer")


def routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["agents"])

    @router.post(PATH, openapi_extra=ANY_OBJECT)
    async def litellm_guardrail(request: Request) -> Response:
        """Judges each of `texts`, apart from the operator's own system prompt."""
        body = await request.body()
        try:
            return answer(await service.run(lambda: _reply_to(service, body)))
        except InputError as error:
            return answer(withhold(service, body, str(error)))

    return router


def withhold(service: Service, body: bytes, why: str) -> dict[str, Any]:
    return {"action": "BLOCKED", "blocked_reason": f"Tamis withheld this content: {why}"}


def _reply_to(service: Service, body: bytes) -> dict[str, Any]:
    texts, trusted = _parse(body)
    judged = [text for text in dict.fromkeys(texts) if text not in trusted]
    # No history: a text has no source here, and the whole conversation comes again with every turn.
    results = service.sanitizer._sanitize_many(judged, history=False)
    service.metrics.count(results)
    if aborted := next((result for result in results if result.status is Status.ABORTED), None):
        return withhold(service, body, str(aborted.reason))
    cleaned = {text: result.content for text, result in zip(judged, results, strict=True) if result.findings}
    if not cleaned:
        return {"action": "NONE"}
    return {"action": "GUARDRAIL_INTERVENED", "texts": [cleaned.get(text, text) for text in texts]}


def _parse(body: bytes) -> tuple[list[str], set[str]]:
    """The texts, and those of them that only the operator wrote."""
    try:
        payload = json.loads(body)
    except (ValueError, RecursionError):
        raise InputError("the request is not valid JSON") from None
    if not isinstance(payload, dict) or "texts" not in payload:
        raise InputError("missing required arg: texts")
    texts = [] if payload["texts"] is None else payload["texts"]
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise InputError("`texts` must be a list of strings")
    messages = payload.get("structured_messages")
    own: set[str] = set()
    others: set[str] = set()
    for message in messages if isinstance(messages, list) else ():
        if isinstance(message, dict):
            (own if message.get("role") in _OPERATOR_ROLES else others).update(_texts_of(message.get("content")))
    return texts, own - others


def _texts_of(content: Any) -> Iterator[str]:
    for part in content if isinstance(content, list) else [content]:
        text = part.get("text") if isinstance(part, dict) else part
        if isinstance(text, str):
            yield text
