"""The switch of the LLM pass. While it is off, nothing else of the pass is imported."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tamis._config.llm import LlmSettings

if TYPE_CHECKING:
    from tamis._detect.llm.opinion import SecondOpinion as SecondOpinion


def build(settings: LlmSettings, llm: Callable[..., Any] | None) -> "SecondOpinion | None":
    """None unless a provider or a callable was chosen. An API key alone switches nothing on."""
    if llm is None and settings.provider == "none":
        return None
    from tamis._detect.llm.backends import OwnCallable, client_for
    from tamis._detect.llm.opinion import SecondOpinion

    return SecondOpinion(settings, client_for(settings) if llm is None else OwnCallable(llm))
