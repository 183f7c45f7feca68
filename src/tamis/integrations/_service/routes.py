"""The service's own routes. None takes a path or a URL to read: content comes only in the request."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query
from starlette.responses import Response

from tamis._api.sanitizer import Sanitizer
from tamis._api.scanner import Request, bundle_of_text
from tamis._config.settings import Limits
from tamis._errors import InputError
from tamis._readers.skill.archive import is_archive, unpack
from tamis._readers.skill.bundle import Budget, Bundle, Entry, is_skill_file, safe_path
from tamis._report.sanitize_json import SCHEMA_VERSION, describe_entry
from tamis._sanitize.keys import identity_of
from tamis._sanitize.types import Level, Name
from tamis._state.files import cause
from tamis.integrations._service import bodies
from tamis.integrations._service.service import Service, answer, refusal

_UPLOAD = "multipart/form-data"


def sanitize_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/v1/sanitize", tags=["sanitize"])

    def judged(request: bodies.SanitizeRequest, sanitizer: Sanitizer) -> dict[str, Any]:
        result = sanitizer.sanitize(request.content, **request.options())  # type: ignore[arg-type]  # None aborts
        service.metrics.count([result])
        return result.to_dict()

    @router.post("", response_model=bodies.SanitizeResponse)
    async def sanitize(request: bodies.SanitizeRequest) -> Response:
        """Cut planted instructions out of content. An abort is a result too, and comes with status 200."""
        return await service.run(lambda: answer(judged(request, service.sanitizer)))

    @router.post("/batch", response_model=bodies.BatchResponse)
    async def sanitize_batch(request: bodies.BatchRequest) -> Response:
        """Several documents, in order. All are judged by the history as it was before the first."""
        sanitizer, results = service.sanitizer._for_one_run(), []
        for item in request.items:
            try:
                results.append(await service.run(partial(judged, item, sanitizer)))
            except InputError as error:
                results.append({"status": "error", "content": None, "reason": str(error)})
        return answer({"schema_version": SCHEMA_VERSION, "results": results})

    @router.post("/file", response_model=bodies.SanitizeResponse)
    async def sanitize_file(upload: Annotated[bodies.SanitizeUpload, Form(media_type=_UPLOAD)]) -> Response:
        """An uploaded file of any kind that Tamis reads. The identifier defaults to the file's name."""
        data, name = await upload.file.read(), upload.file.filename
        result = await service.run(lambda: service.sanitizer._sanitize_bytes(data, name, **upload.options(name)))
        service.metrics.count([result])
        return answer(result.to_dict())

    return router


def scan_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/v1/scan", tags=["scan"])
    limits = service.settings.limits

    def judged(bundle: Bundle, asked: bodies.ScanOptions) -> Response:
        request = Request(asked.source_url, asked.policy, asked.log, asked.strict, asked.excerpts)
        result = next(service.scanner._scan(bundle, request))
        service.metrics.verdicts.labels(result.verdict).inc()
        return answer(result.to_dict())

    @router.post("", response_model=bodies.ScanResponse)
    async def scan(request: bodies.ScanRequest) -> Response:
        """Judge a skill that is given as text."""
        content, files = request.content, request.files
        if bool(files) == (content is not None):
            return refusal(422, "give either `content` or `files`", "content")
        return await service.run(
            lambda: judged(_bundle_of(files, limits) if files else bundle_of_text(content or ""), request)
        )

    @router.post("/file", response_model=bodies.ScanResponse)
    async def scan_file(upload: Annotated[bodies.ScanUpload, Form(media_type=_UPLOAD)]) -> Response:
        """Judge an uploaded SKILL.md, or an archive of a skill's folder."""
        name = (safe_path(upload.file.filename or "") or "SKILL.md").rpartition("/")[2]
        entry = Entry(name, await upload.file.read())
        if is_archive(entry) and not is_skill_file(name):
            return await service.run(lambda: judged(unpack(entry, Budget(limits)), upload))
        return await service.run(lambda: judged(Bundle("skill", [entry], lone_file=True), upload))

    return router


def history_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["history"])

    @router.get("/v1/sources", response_model=bodies.SourcesResponse)
    async def sources(
        source: Annotated[str, Query(description="Only this URL, path or host.")] = "",
        offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
        limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    ) -> Response:
        """The flagged sources, by name, with shown identifiers."""

        def listed() -> Response:
            history = service.database.history
            if source:
                entries = list(history.look_up([identity_of(Name(source, level)) for level in Level]).entries.values())
            else:
                entries = history.page(offset, limit)
            described = [describe_entry(entry, service.sanitizer._names) for entry in entries]
            return answer({"schema_version": SCHEMA_VERSION, "sources": described})

        try:
            return await service.run(listed)
        except OSError as error:
            return refusal(503, cause(error), headers={"Retry-After": "2"})

    return router


def _bundle_of(files: dict[str, str], limits: Limits) -> Bundle:
    budget, entries = Budget(limits), {}
    for name, text in files.items():
        path = safe_path(name)
        if path is None or path in entries:
            raise InputError("each key of `files` must be a different path inside the skill's folder")
        entries[path] = Entry(path, text.encode(errors="surrogatepass"))
        budget.spend(len(entries[path].data))
    return Bundle("skill", list(entries.values()))
