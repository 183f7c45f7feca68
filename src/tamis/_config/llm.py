"""The [llm] table. A workspace can set none of it, since it decides where content is sent."""

from typing import Annotated, Literal

from msgspec import Meta

from tamis._config.section import Section


class Tiers(Section, frozen=True):
    fast: str | None = None
    balanced: str | None = None
    powerful: str | None = None


class LlmSettings(Section, frozen=True):
    provider: Literal["none", "anthropic", "openai"] = "none"
    base_url: str | None = None
    model: str | None = None  # for each tier that `models` does not name
    models: Tiers = Tiers()
    only_unsure: bool = False
    deadline_seconds: Annotated[float, Meta(gt=0, le=3600)] = 20.0
    token_budget: Annotated[int, Meta(gt=0)] = 200_000  # for one document, or one skill
    window_tokens: Annotated[int, Meta(ge=500)] = 4_000
    answer_tokens: Annotated[int, Meta(ge=100)] = 4_000
    parallel: Annotated[int, Meta(gt=0, le=64)] = 4
    retries: Annotated[int, Meta(ge=0, le=10)] = 2
