"""Starts uvicorn."""

import os
import signal
import tempfile
from contextlib import ExitStack

import uvicorn

from tamis._config.load import Config
from tamis._errors import ConfigError
from tamis.integrations._service.access import is_loopback
from tamis.integrations._service.app import create_app
from tamis.integrations._service.metrics import SHARED_FOLDER_VARIABLE

_DRAIN_SECONDS = 120


def launch(config: Config) -> None:
    """Returns when told to stop, once the requests in flight are answered. Workers read their settings afresh."""
    server = config.settings.server
    if not server.token and not is_loopback(server.host):
        raise ConfigError("an address other than loopback needs a bearer token; set TAMIS_SERVER_TOKEN")
    app = create_app(config)  # here too with several workers, so that a wrong setting is one line and no crash loop
    with ExitStack() as stack:
        if server.workers > 1 and not os.environ.get(SHARED_FOLDER_VARIABLE):
            os.environ[SHARED_FOLDER_VARIABLE] = stack.enter_context(tempfile.TemporaryDirectory())
        # Having drained, uvicorn raises the signal again; an orderly stop should exit with 0.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            uvicorn.run(
                app if server.workers == 1 else f"{create_app.__module__}:{create_app.__name__}",
                factory=server.workers > 1,
                host=server.host,
                port=server.port,
                workers=server.workers,
                access_log=False,  # it would repeat paths and queries
                server_header=False,
                ws="none",
                timeout_graceful_shutdown=_DRAIN_SECONDS,
            )
        except SystemExit:
            raise ConfigError(
                "the service could not start; check that --host is this machine's and --port is free"
            ) from None
