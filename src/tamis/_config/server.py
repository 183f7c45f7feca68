"""The [server] table. A workspace can set none of it."""

from typing import Annotated

from msgspec import Meta

from tamis._config.section import Section

Positive = Annotated[int, Meta(gt=0)]


class ServerSettings(Section, frozen=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8765
    workers: Positive = 1
    threads: Positive = 4  # requests that one worker examines at once
    queue: Annotated[int, Meta(ge=0)] = 128  # requests that may wait for a thread
    request_bytes: Positive | None = None  # by default, a little over limits.document_bytes
    token: Annotated[str, Meta(min_length=1)] | None = None
    database: str | None = None
    access_log: bool = False
