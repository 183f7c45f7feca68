"""What the routes take and give, for validation and for the OpenAPI description."""

from typing import Annotated, Any, Literal

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field

from tamis._api.request import Options
from tamis._types import Finding, Format, Recommendation, Severity, SourceType, Status, Unread

_MOST_ITEMS = 1000
_REQUIRED = "Required: without it the result is an abort."


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", protected_namespaces=())


class SanitizeOptions(Body):
    source_type: Annotated[str | None, Field(description=f"One of {', '.join(SourceType)}. {_REQUIRED}")] = None
    source_identifier: Annotated[str | None, Field(description=f"A URL or a path, never opened. {_REQUIRED}")] = None
    model_override: Literal["fast", "balanced", "powerful"] | None = None
    strict_mode: bool = False
    format: Format | None = None
    history: bool = True

    def options(self, default_identifier: str | None = None) -> Options:
        """An absent argument becomes a blank one, which aborts."""
        return Options(
            source_type=self.source_type or "",
            source_identifier=self.source_identifier or default_identifier or "",
            model_override=self.model_override,
            strict_mode=self.strict_mode,
            format=self.format,
            history=self.history,
        )


class SanitizeRequest(SanitizeOptions):
    content: Annotated[str | None, Field(description=_REQUIRED)] = None


class SanitizeUpload(SanitizeOptions):
    file: UploadFile


class BatchRequest(Body):
    items: Annotated[list[SanitizeRequest], Field(max_length=_MOST_ITEMS)]


class ScanOptions(Body):
    source_url: Annotated[str | None, Field(description="Where the skill came from. It is never fetched.")] = None
    policy: Literal["default", "checklist"] = "default"
    strict: bool = False
    excerpts: Annotated[bool, Field(description="Pass false if a model will read the result.")] = True
    log: bool = True


class ScanRequest(ScanOptions):
    content: Annotated[str | None, Field(description="The text of SKILL.md. Give this or `files`.")] = None
    files: Annotated[dict[str, str] | None, Field(description="A skill's files, by relative path.")] = None


class ScanUpload(ScanOptions):
    file: UploadFile


class Refusal(BaseModel):
    error: str
    field: str | None


class SanitizeResponse(BaseModel):
    schema_version: int
    status: Status
    content: str | None
    recommendation: Recommendation
    severity: Severity | None
    findings: list[Finding]
    unread: list[Unread]
    reason: str | None
    warnings: list[str]
    source_type: SourceType
    source: str | None
    container: str | None
    source_incidents: int
    container_incidents: int
    caution_bumped: bool
    recorded: bool
    llm_tokens: int


class FailedItem(BaseModel):
    status: Literal["error"]
    content: None
    reason: str


class BatchResponse(BaseModel):
    schema_version: int
    results: list[SanitizeResponse | FailedItem]


class ScanResponse(BaseModel):
    """The object that `tamis scan --json` prints."""

    model_config = ConfigDict(extra="allow")
    schema_version: int
    verdict: Literal["PASS", "CONDITIONAL", "FAIL"]
    red_flags: list[dict[str, Any]]
    next_action: str
    provenance_logged: bool


class FlaggedSource(BaseModel):
    source: str
    level: Literal["file", "url", "container", "domain"]
    first_flagged: str | None
    last_flagged: str | None
    incident_count: int
    severity_history: list[Severity]
    affected: list[str]


class SourcesResponse(BaseModel):
    schema_version: int
    sources: list[FlaggedSource]
