"""The public face of the sanitize job."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar, Unpack

from tamis._api.inputs import read_file
from tamis._api.pipeline import Pipeline
from tamis._api.request import Options, Request, check
from tamis._api.results import DataResult, SanitizeResult
from tamis._config.load import Config, PathLike, config_fingerprint, load_config
from tamis._config.settings import Limits
from tamis._detect.engine import Detector
from tamis._errors import InputError
from tamis._readers.files import read_bytes
from tamis._readers.read import read
from tamis._sanitize.names import Names
from tamis._sanitize.policy import is_blank
from tamis._sanitize.types import Outcome
from tamis._state.sources import History, MarkdownHistory, Snapshot
from tamis._text.document import Document
from tamis._types import Format, SourceType

Llm = Callable[..., Any]
Result = TypeVar("Result")


class Sanitizer:
    """Cuts planted instructions out of content. Make one and share it: it is thread-safe, and reads settings once.

    `workspace` and `config` are as `--workspace` and `--config`; `llm` is your own model for the LLM pass.
    Every call takes the keyword arguments of `tamis.sanitize`.
    """

    def __init__(
        self, *, workspace: PathLike | None = None, config: PathLike | None = None, llm: Llm | None = None
    ) -> None:
        self._set_up(load_config(workspace, config), llm=llm)

    def sanitize(self, text: str, **options: Unpack[Options]) -> SanitizeResult:
        """Sanitize a string. It is never taken for a path."""
        request = check(**options)
        if text is None:
            text, request = "", replace(request, missing="content")
        return self._run(self._read(text, request), request)

    def sanitize_file(self, path: PathLike, **options: Unpack[Options]) -> SanitizeResult:
        """Sanitize one file. The identifier defaults to its path."""
        request, name = check(**options), os.fspath(path)
        if not name.strip():
            return self._run(self._read("", request), replace(request, missing="path"))
        if options.get("source_identifier") is None:
            request = replace(request, identifier=name, is_local_path=True)
        try:
            return self._run(self._read_bytes(read_file(name, self._limits), name, request)[0], request)
        except InputError as error:
            raise type(error)(f"{self._shown(name)}: {error}") from None

    def sanitize_data(self, data: Any, **options: Unpack[Options]) -> DataResult:
        """Sanitize the strings and keys of nested data. The result has the same shape; `data` is not changed."""
        from tamis._sanitize.data import to_json, with_strings_of

        if isinstance(data, str):
            result = self.sanitize(data, **options)
            cleaned = result.content
        else:
            text, unread = to_json(data, self._limits)
            document = read(text, Format.JSON, self._limits)
            document.unread += unread
            result = self._run(document, check(**options))
            cleaned = None if result.content is None else data
            if result.content is not None and result.findings:
                cleaned = with_strings_of(data, text, result.content)
        return DataResult(data=cleaned, **{name: getattr(result, name) for name in Outcome.__dataclass_fields__})

    async def asanitize(self, text: str, **options: Unpack[Options]) -> SanitizeResult:
        """`sanitize`, in a worker thread."""
        return await _in_thread(lambda: self.sanitize(text, **options))

    async def asanitize_file(self, path: PathLike, **options: Unpack[Options]) -> SanitizeResult:
        """`sanitize_file`, in a worker thread."""
        return await _in_thread(lambda: self.sanitize_file(path, **options))

    async def asanitize_data(self, data: Any, **options: Unpack[Options]) -> DataResult:
        """`sanitize_data`, in a worker thread."""
        return await _in_thread(lambda: self.sanitize_data(data, **options))

    # The rest is for Tamis's own commands and integrations.

    @classmethod
    def _build(
        cls, config: Config, *, user_state: bool = False, store: History | None = None, llm: Llm | None = None
    ) -> Sanitizer:
        """`user_state`: the workspace may be a stranger's, as it always may for hooks and proxies."""
        sanitizer = cls.__new__(cls)
        sanitizer._set_up(config, user_state, store, llm)
        return sanitizer

    def _set_up(
        self, config: Config, user_state: bool = False, store: History | None = None, llm: Llm | None = None
    ) -> None:
        self._config = config
        self._detector = Detector(config.settings, llm=llm)
        self._names = Names(self._detector)
        self._use_store(user_state, store)

    def _use_store(self, user_state: bool, store: History | None = None) -> None:
        shared = self._config.settings.history.in_user_state(visiting=user_state)
        if store is None and shared:
            store = MarkdownHistory.of_user()
        elif store is None and self._config.workspace:
            store = MarkdownHistory.of_workspace(self._config.workspace)
        self._pipeline = Pipeline(self._config, self._detector, self._names, store, shared)

    def _for_one_run(self, *, user_state: bool | None = None) -> Sanitizer:
        """A twin that judges every input by the history as it is now."""
        twin = copy.copy(self)
        if user_state is not None:
            twin._use_store(user_state)
        if store := twin._pipeline.store:
            twin._pipeline = replace(twin._pipeline, store=Snapshot(store))
        return twin

    def _sanitize_bytes(self, data: bytes, name: str | None = None, **options: Unpack[Options]) -> SanitizeResult:
        """`name` only helps to tell the format."""
        request = check(**options)
        return self._run(self._read_bytes(data, name, request)[0], request)

    def _sanitize_many(
        self, texts: Sequence[str], name: str | None = None, **options: Unpack[Options]
    ) -> list[SanitizeResult]:
        """One message of several strings: each is judged alone, all make one incident, and empty ones pass."""
        request = check(**options)
        return self._pipeline.run(
            [each if is_blank(each) else self._read(each, request, name) for each in texts], request
        )

    def _shown(self, identifier: str) -> str:
        return self._names.shown(identifier)

    @property
    def _limits(self) -> Limits:
        return self._config.settings.limits

    def _read(self, text: str, request: Request, name: str | None = None) -> Document:
        if not isinstance(text, str):
            raise InputError("the content must be a str; use sanitize_file for a file, or sanitize_data for data")
        if is_blank(text):
            return Document(text, Format.TEXT, [])
        return read(text, request.format, self._limits, name)

    def _read_bytes(self, data: bytes, name: str | None, request: Request) -> tuple[Document, str | None]:
        if not data:
            return Document("", Format.TEXT, []), "utf-8"
        return read_bytes(data, self._limits, name, request.format)

    def _run(self, document: Document, request: Request) -> SanitizeResult:
        return self._pipeline.run([document], request)[0]


def sanitize(
    text: str,
    source_type: SourceType | str | None = SourceType.OTHER,
    source_identifier: str | None = None,
    model_override: str | None = None,
    strict_mode: bool = False,
    format: Format | str | None = None,
    history: bool = True,
) -> SanitizeResult:
    """Cut planted instructions out of `text`, or withhold it.

    source_type: cloned-repo, web-search, web-fetch, user-supplied or other.
    source_identifier: the URL or path that the text came from. With none there is no history.
    model_override: the tier of the LLM pass, if one is set up: fast, balanced or powerful.
    strict_mode: raise every finding one level.
    format: text, markdown, html, json, yaml, email or code. Left out, it is inferred.
    history: whether earlier incidents are consulted, and a new one recorded.
    """
    return _current().sanitize(
        text,
        source_type=source_type,
        source_identifier=source_identifier,
        model_override=model_override,
        strict_mode=strict_mode,
        format=format,
        history=history,
    )


def sanitize_file(path: PathLike, **options: Unpack[Options]) -> SanitizeResult:
    """As `sanitize`, for a file. Raises InputError if it is missing, binary or past a limit."""
    return _current().sanitize_file(path, **options)


def sanitize_data(data: Any, **options: Unpack[Options]) -> DataResult:
    """As `sanitize`, for nested Python data, which keeps its shape."""
    return _current().sanitize_data(data, **options)


def _current() -> Sanitizer:
    return _sanitizer_for(config_fingerprint())


@lru_cache(maxsize=4)
def _sanitizer_for(fingerprint: Hashable) -> Sanitizer:
    return Sanitizer()


async def _in_thread(call: Callable[[], Result]) -> Result:
    import asyncio  # slow to import, and hooks never need it

    return await asyncio.to_thread(call)
