"""Asks about all windows in parallel, under one deadline. A failure becomes a warning in our own words."""

import threading
import time
from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

from tamis._config.llm import LlmSettings
from tamis._detect.llm.answers import Answer, NoVerdictError, parse
from tamis._detect.llm.backends import LATE, Backend
from tamis._detect.llm.passages import Window
from tamis._detect.llm.prompts import Prompt


class Consultation(NamedTuple):
    answers: list[tuple[Window, Answer]]
    warnings: list[str]
    tokens: int


def consult(
    backend: Backend, questions: Sequence[tuple[Window, Prompt]], tier: str, settings: LlmSettings
) -> Consultation:
    if questions:
        backend.load()
    outcomes: list[tuple[Answer | str, int]] = [(LATE, 0)] * len(questions)
    waiting = deque(enumerate(questions))
    deadline = time.monotonic() + settings.deadline_seconds

    def work() -> None:
        while (seconds := deadline - time.monotonic()) > 0:
            try:
                index, (window, prompt) = waiting.popleft()
            except IndexError:
                return
            outcomes[index] = _ask(backend, window, prompt, tier, seconds)

    # Daemon threads, unlike an executor's, let the process exit while a request still hangs.
    workers = [threading.Thread(target=work, daemon=True) for _ in questions[: settings.parallel]]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(max(0, deadline - time.monotonic()))
    return _gather([window for window, _ in questions], list(outcomes))


def _ask(backend: Backend, window: Window, prompt: Prompt, tier: str, seconds: float) -> tuple[Answer | str, int]:
    tokens = 0
    try:
        text, tokens = backend.ask(prompt, tier, seconds)
        return parse(text, window), tokens
    except NoVerdictError as error:
        return str(error), tokens or error.tokens
    except Exception:  # its message could hold the content, a key or the LLM's words
        return "call failed", tokens


def _gather(windows: list[Window], outcomes: list[tuple[Answer | str, int]]) -> Consultation:
    answers = [(window, said) for window, (said, _) in zip(windows, outcomes, strict=True) if isinstance(said, Answer)]
    warnings = []
    for cause, count in Counter(said for said, _ in outcomes if isinstance(said, str)).items():
        share = f" for {count} of {len(windows)} parts" if len(windows) > 1 else ""
        warnings.append(f"the LLM {cause}{share}; the local findings stand")
    if dropped := sum(answer.dropped for _, answer in answers):
        warnings.append(f"the LLM's answer named unknown ids or classes; {dropped} of its items were dropped")
    return Consultation(answers, warnings, sum(tokens for _, tokens in outcomes))
