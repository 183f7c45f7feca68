"""What one worker process holds, and shares between its requests."""

import asyncio
import json
import logging
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.responses import Response

from tamis._api.sanitizer import Sanitizer
from tamis._api.scanner import Scanner
from tamis._config.load import Config
from tamis._state.database_access import open_database
from tamis._state.files import cause
from tamis.integrations._service.metrics import Metrics

Result = TypeVar("Result")
log = logging.getLogger("uvicorn.error")


class Service:
    def __init__(self, config: Config) -> None:
        self.settings = config.settings
        self.database = open_database(self.settings.server.database)
        self.sanitizer = Sanitizer._build(config, store=self.database.history)
        self.scanner = Scanner._build(config, log=self.database.provenance)
        self.scanner._detector = self.sanitizer._detector  # one model in memory
        self.metrics = Metrics()
        self._threads = ThreadPoolExecutor(self.settings.server.threads)

    def start(self) -> None:
        sys.setswitchinterval(0.0005)  # busy threads must not keep the event loop from refusing quickly
        logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it reports bytes of a malformed upload
        self.sanitizer._detector.warm()
        try:
            self.database.check()
        except OSError as error:
            log.warning("Serving without history for now: %s.", cause(error))

    def stop(self) -> None:
        self._threads.shutdown()
        self.database.close()

    @property
    def ready(self) -> bool:
        """Whether every detector that is switched on has loaded."""
        versions = self.sanitizer._detector.versions
        return versions["rules"] != "none" and (versions["model"] != "none" or not self.settings.model.enabled)

    async def run(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)


def answer(body: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    """Escaped to ASCII, so that content with half a surrogate pair goes back as it came."""
    return Response(json.dumps(body), status, headers, "application/json")


def refusal(status: int, message: str, field: str | None = None, headers: dict[str, str] | None = None) -> Response:
    return answer({"error": message, "field": field}, status, headers)
