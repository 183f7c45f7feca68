"""The arguments of a sanitize call, checked."""

from dataclasses import dataclass
from typing import TypedDict

from tamis._errors import InputError
from tamis._types import Format, SourceType

TIERS = ("fast", "balanced", "powerful")


class Options(TypedDict, total=False):
    """The keyword arguments that every sanitize call takes."""

    source_type: SourceType | str | None
    source_identifier: str | None
    model_override: str | None
    strict_mode: bool
    format: Format | str | None
    history: bool


@dataclass(frozen=True, slots=True)
class Request:
    source_type: SourceType = SourceType.OTHER
    identifier: str | None = None
    tier: str | None = None
    strict: bool = False
    format: Format | None = None
    history: bool = True
    missing: str | None = None  # the name of an argument that was left blank
    warnings: tuple[str, ...] = ()
    is_local_path: bool = False


def check(
    *,
    source_type: SourceType | str | None = None,
    source_identifier: str | None = None,
    model_override: str | None = None,
    strict_mode: bool = False,
    format: Format | str | None = None,
    history: bool = True,
) -> Request:
    """No message repeats a value: arguments can come from a model that has read something hostile."""
    if format is not None and format not in tuple(Format):
        raise InputError(f"unknown format; use one of {', '.join(Format)}")
    if model_override is not None and model_override not in TIERS:
        raise InputError(f"unknown model_override; use one of {', '.join(TIERS)}")
    given = {"source_type": source_type, "source_identifier": source_identifier}
    missing = next((name for name, value in given.items() if value is not None and not str(value).strip()), None)
    known = source_type in tuple(SourceType)
    unknown = not known and source_type is not None and missing != "source_type"
    return Request(
        source_type=SourceType(str(source_type)) if known else SourceType.OTHER,
        identifier=None if source_identifier is None else str(source_identifier).strip() or None,
        tier=model_override,
        strict=strict_mode,
        format=None if format is None else Format(format),
        history=history,
        missing=missing,
        warnings=(f"Unknown source_type, counted as other; use one of {', '.join(SourceType)}.",) if unknown else (),
    )
