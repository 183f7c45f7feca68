"""One row, cleaned. Runs in the workers."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tamis._api.request import Options
from tamis._api.results import SanitizeResult
from tamis._api.sanitizer import Sanitizer
from tamis._config.load import Config
from tamis._config.settings import Settings
from tamis._errors import InputError

Row = dict[str, Any]
ERROR = "error"
_sanitizers: dict[str, Sanitizer] = {}


@dataclass(frozen=True)
class Job:
    """All that a worker needs: one on another machine reads no settings of its own."""

    settings: Settings
    column: str
    options: Options

    @property
    def sanitizer(self) -> Sanitizer:
        """One for each process, however many shards it is sent."""
        key = repr(self.settings)
        if key not in _sanitizers:
            _sanitizers[key] = Sanitizer._build(Config(self.settings))
        return _sanitizers[key]


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    findings: Counter[str] = field(default_factory=Counter)
    warnings: Counter[str] = field(default_factory=Counter)
    llm_tokens: int = 0


@dataclass
class Cleaner:
    """Gives each row's text column and the columns that Tamis adds."""

    job: Job
    tally: Tally = field(default_factory=Tally)

    def text(self, number: int, value: object) -> Row:
        if not isinstance(value, str):
            return self.failed(number, f"the column `{self.job.column}` is missing, or is not text")
        return self._clean(number, lambda: self.job.sanitizer.sanitize(value, **self.job.options))

    def file(self, number: int, name: str, data: bytes) -> Row:
        sanitizer, options = self.job.sanitizer, self.job.options
        if not data.strip():
            return self._clean(number, lambda: sanitizer._sanitize_many([data.decode()], **options)[0])
        return self._clean(number, lambda: sanitizer._sanitize_bytes(data, name, **options))

    def failed(self, number: int, reason: str) -> Row:
        return self._row(number, {"content": None, "status": ERROR, "reason": reason, "findings": [], "unread": []})

    def _clean(self, number: int, sanitize: Callable[[], SanitizeResult]) -> Row:
        try:
            result = sanitize()
        except InputError as error:
            return self.failed(number, str(error))
        except Exception as error:  # one row must not end a run of millions; the message could quote it
            return self.failed(number, f"internal error ({type(error).__name__})")
        self.tally.findings.update(finding.pattern_class.value for finding in result.findings)
        self.tally.warnings.update(result.warnings)
        self.tally.llm_tokens += result.llm_tokens
        return self._row(number, result.to_dict())

    def _row(self, number: int, result: Row) -> Row:
        self.tally.statuses[result["status"]] += 1
        added = {f"tamis_{name}": result[name] for name in ("status", "reason", "findings", "unread")}
        return {self.job.column: result["content"], "tamis_row": number, **added}
