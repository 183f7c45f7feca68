"""Tamis stands between an LLM agent and what it reads: `sanitize` cleans content, `scan` gates skills."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tamis._api.results import DataResult, SanitizeResult
    from tamis._api.sanitizer import Sanitizer, sanitize, sanitize_data, sanitize_file
    from tamis._api.scanner import Scanner, ScanResult, scan, scan_text
    from tamis._errors import ConfigError, InputError, LimitError, TamisError
    from tamis._scan.types import RedFlag, Verdict
    from tamis._types import Finding, Format, PatternClass, Recommendation, Severity, SourceType, Status, Unread

__version__ = "0.1.0"
__all__ = [
    "ConfigError",
    "DataResult",
    "Finding",
    "Format",
    "InputError",
    "LimitError",
    "PatternClass",
    "Recommendation",
    "RedFlag",
    "SanitizeResult",
    "Sanitizer",
    "ScanResult",
    "Scanner",
    "Severity",
    "SourceType",
    "Status",
    "TamisError",
    "Unread",
    "Verdict",
    "sanitize",
    "sanitize_data",
    "sanitize_file",
    "scan",
    "scan_text",
]

# Searched in order and loaded on first use, so that a hook which needs none of them starts at once.
_HOMES = ("_errors", "_types", "_api.results", "_api.sanitizer", "_scan.types", "_api.scanner")


def _load(name: str) -> object:
    if name in __all__:
        for home in _HOMES:
            module = import_module(f"tamis.{home}")
            if hasattr(module, name):
                globals()[name] = getattr(module, name)
                return globals()[name]
    raise AttributeError(f"module 'tamis' has no attribute {name!r}")


if not TYPE_CHECKING:
    __getattr__ = _load
