"""Who answers: the official Anthropic or OpenAI client, or the user's own callable."""

import json
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import deepcopy
from importlib import import_module
from importlib.util import find_spec
from inspect import iscoroutinefunction
from typing import Any, ClassVar, NamedTuple

from tamis._config.llm import LlmSettings, Tiers
from tamis._detect.llm.answers import SCHEMA, NoVerdictError
from tamis._detect.llm.passages import estimate_tokens
from tamis._detect.llm.prompts import Prompt
from tamis._errors import ConfigError

TIERS = Tiers.__struct_fields__
LATE = "did not answer in time"
_REFUSED = "refused to answer"
_CUT_OFF = "was cut off before the end of its answer"
_BY_STATUS = {
    400: "did not accept the request (HTTP 400)",
    401: "did not accept the API key (HTTP 401)",
    403: "denied access (HTTP 403)",
    404: "does not know the model or the address (HTTP 404)",
    429: "is over its quota or rate limit (HTTP 429)",
}


class Reply(NamedTuple):
    text: str
    tokens: int


class Backend(ABC):
    def load(self) -> None:  # noqa: B027
        """Do what is slow the first time, so that it does not count against the deadline."""

    @abstractmethod
    def ask(self, prompt: Prompt, tier: str, seconds: float) -> Reply: ...


class OwnCallable(Backend):
    def __init__(self, llm: Callable[..., Any]) -> None:
        if not callable(llm) or iscoroutinefunction(llm):
            raise ConfigError("llm must be a plain, not async, function of (instructions, material, schema, tier)")
        self._llm = llm

    def ask(self, prompt: Prompt, tier: str, seconds: float) -> Reply:
        answer = self._llm(prompt.instructions, prompt.material, deepcopy(SCHEMA), tier)
        text = answer if isinstance(answer, str) else json.dumps(answer)
        return Reply(text, estimate_tokens("".join([*prompt, text])))


class _Client(Backend):
    PACKAGE: ClassVar[str]
    CLIENT: ClassVar[str]
    KEY_VARIABLES: ClassVar[tuple[str, ...]]
    MODELS: ClassVar[Tiers]

    def __init__(self, settings: LlmSettings) -> None:
        if not find_spec(self.PACKAGE):
            raise ConfigError(f"the LLM pass needs the {self.PACKAGE} package: pip install 'tamis[llm]'")
        self._settings = settings
        self._client: Any = None
        self._loading = threading.Lock()

    def load(self) -> None:
        settings, has_key = self._settings, any(map(os.environ.get, self.KEY_VARIABLES))
        with self._loading:
            if self._client is None and (has_key or settings.base_url):
                # A local server wants no key, but the clients insist on one.
                key = {} if has_key else {"api_key": "none"}
                client = getattr(import_module(self.PACKAGE), self.CLIENT)
                try:
                    self._client = client(base_url=settings.base_url, max_retries=settings.retries, **key)
                except Exception:
                    raise ConfigError("the LLM's client cannot start: check base_url and any proxy variables") from None

    def ask(self, prompt: Prompt, tier: str, seconds: float) -> Reply:
        if self._client is None:
            raise NoVerdictError(f"was not asked, since {self.KEY_VARIABLES[0]} is not set")
        model = getattr(self._settings.models, tier) or self._settings.model or getattr(self.MODELS, tier)
        package = import_module(self.PACKAGE)
        try:
            return self._request(prompt, model, seconds)
        except package.APITimeoutError:
            raise NoVerdictError(LATE) from None
        except package.APIConnectionError:
            raise NoVerdictError("could not be reached") from None
        except package.APIStatusError as error:
            status = int(error.status_code)
            raise NoVerdictError(_BY_STATUS.get(status, f"server failed (HTTP {status})")) from None

    @abstractmethod
    def _request(self, prompt: Prompt, model: str, seconds: float) -> Reply: ...


class _Anthropic(_Client):
    PACKAGE, CLIENT = "anthropic", "Anthropic"
    KEY_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
    MODELS = Tiers(fast="claude-haiku-5-5", balanced="claude-sonnet-5-6", powerful="claude-opus-5-6")

    def _request(self, prompt: Prompt, model: str, seconds: float) -> Reply:
        message = self._client.messages.create(
            model=model,
            max_tokens=self._settings.answer_tokens,
            system=prompt.instructions,
            messages=[{"role": "user", "content": prompt.material}],
            output_config={"format": {"type": "json_schema", "schema": SCHEMA}},
            timeout=seconds,
        )
        tokens = _tokens(message, "input_tokens", "output_tokens")
        if message.stop_reason != "end_turn":
            raise NoVerdictError(_REFUSED if message.stop_reason == "refusal" else _CUT_OFF, tokens)
        return Reply("".join(block.text for block in message.content if block.type == "text"), tokens)


class _OpenAi(_Client):
    PACKAGE, CLIENT = "openai", "OpenAI"
    KEY_VARIABLES = ("OPENAI_API_KEY",)
    MODELS = Tiers(fast="gpt-6-luna", balanced="gpt-6.2-sol", powerful="gpt-6.3-astra")

    def _request(self, prompt: Prompt, model: str, seconds: float) -> Reply:
        # OpenAI refuses the older name, and not every compatible server knows the newer one.
        is_openai = self._client.base_url.host.endswith((".openai.com", ".azure.com"))
        completion = self._client.chat.completions.create(
            model=model,
            messages=[{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.material}],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "review", "strict": True, "schema": SCHEMA},
            },
            timeout=seconds,
            **{"max_completion_tokens" if is_openai else "max_tokens": self._settings.answer_tokens},
        )
        tokens, choice = _tokens(completion, "prompt_tokens", "completion_tokens"), completion.choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise NoVerdictError(_REFUSED, tokens)
        if choice.finish_reason == "length":
            raise NoVerdictError(_CUT_OFF, tokens)
        return Reply(choice.message.content or "", tokens)


def client_for(settings: LlmSettings) -> Backend:
    if settings.base_url is not None and not settings.base_url.lower().startswith(("http://", "https://")):
        raise ConfigError("[llm] base_url (or TAMIS_LLM_BASE_URL) must begin with http:// or https://")
    return _Anthropic(settings) if settings.provider == "anthropic" else _OpenAi(settings)


def _tokens(response: Any, *fields: str) -> int:
    """The clients do not validate a response, and a count is the one thing from it that is shown."""
    counts = (getattr(response.usage, field, None) for field in fields)
    return sum(count for count in counts if isinstance(count, int) and 0 < count < 10**9)
