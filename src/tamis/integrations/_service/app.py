"""The ASGI application."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse, Response

from tamis import __version__
from tamis._config.load import Config, load_config
from tamis._errors import InputError, LimitError
from tamis.integrations._service import claude_hook, guardrail
from tamis.integrations._service.bodies import Refusal
from tamis.integrations._service.gate import Gate
from tamis.integrations._service.routes import history_routes, sanitize_routes, scan_routes
from tamis.integrations._service.service import Service, answer, refusal

_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in {
        400: "The body cannot be parsed.",
        401: "The token is missing or wrong.",
        403: "The Host or Origin header is not loopback's.",
        413: "Past a limit.",
        422: "A field is malformed, or the content cannot be read.",
        503: "Overloaded; see Retry-After.",
    }.items()
}


def create_app(config: Config | None = None) -> FastAPI:
    service = Service(config or load_config())

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        service.start()
        yield
        service.stop()

    # No /docs page: it would load scripts from elsewhere.
    app = FastAPI(title="Tamis", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None)
    # Only describes the token, which the gate checks.
    token = [Depends(HTTPBearer(auto_error=False))] if service.settings.server.token else []
    own_routers = sanitize_routes(service), scan_routes(service), history_routes(service)
    for router in own_routers:
        app.include_router(router, responses=_REFUSALS, dependencies=token)
    callers = claude_hook, guardrail
    for caller in callers:
        app.include_router(caller.routes(service), dependencies=token)

    @app.get("/healthz", tags=["operations"], responses={503: {"description": "A detector could not be loaded."}})
    async def health() -> Response:
        """Ready once the rules and the model are loaded. A database that is down does not change that."""
        body = {"status": "ready" if service.ready else "not ready", **service.sanitizer._detector.versions}
        return answer(body, 200 if service.ready else 503)

    @app.get("/metrics", tags=["operations"], response_class=PlainTextResponse, dependencies=token)
    async def metrics() -> Response:
        """In Prometheus's text format."""
        return Response(service.metrics.render(), media_type=CONTENT_TYPE_LATEST)

    for kind in (RequestValidationError, InputError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    failing_closed = {caller.PATH: partial(caller.withhold, service) for caller in callers}
    app.add_middleware(Gate, service, set(app.openapi()["paths"]), failing_closed)
    return app


async def _refuse(_: Request, error: Exception) -> Response:
    """The default handler would send the offending value back."""
    if isinstance(error, HTTPException):
        message = "the body cannot be parsed" if error.status_code == 400 else error.detail.lower()
        return refusal(
            error.status_code, message, "body" if error.status_code == 400 else None, dict(error.headers or {})
        )
    if not isinstance(error, RequestValidationError):
        return refusal(413 if isinstance(error, LimitError) else 422, str(error), "content")
    first = error.errors()[0]
    if first["type"] == "json_invalid" or len(first["loc"]) == 1:
        return refusal(422, "the body must be one JSON object, sent as application/json", "body")
    # The keys of `files` and the names of unknown fields are the caller's text.
    path = first["loc"][1:2] if first["loc"][1] == "files" else first["loc"][1:]
    field = ".".join(str(part) if re.fullmatch(r"\w{1,20}", str(part), re.ASCII) else "?" for part in path)
    return refusal(422, f"{field}: {'not valid' if first['type'] == 'value_error' else first['msg']}", field)
