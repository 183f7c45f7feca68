"""What the history holds on one source or container, and how an incident changes it."""

from dataclasses import dataclass, replace
from datetime import date

from tamis._sanitize.types import Name
from tamis._types import Severity

_MOST_AFFECTED = 20
_MOST_SEVERITIES = 1000
_MOST_DIGESTS = 50


@dataclass(frozen=True, slots=True)
class Entry:
    key: Name
    first: date | None = None
    last: date | None = None
    count: int = 0
    severities: tuple[str, ...] = ()
    affected: tuple[str, ...] = ()
    digests: tuple[str, ...] = ()  # of flagged contents, kept only where repeats do not count
    notes: str = ""  # what people added, as Markdown

    def counted(self, today: date, expire_after_days: int | None) -> int:
        expired = expire_after_days and self.last and (today - self.last).days > expire_after_days
        return 0 if expired else self.count


@dataclass(frozen=True, slots=True)
class Incident:
    source: Name
    container: Name | None
    severity: Severity
    day: date
    digest: str | None = None

    @property
    def keys(self) -> list[Name]:
        return [self.source, self.container] if self.container else [self.source]

    def applied_to(self, entry: Entry) -> Entry:
        if self.digest in entry.digests:
            return replace(entry, last=self.day)
        affected = entry.affected
        if self.container and entry.key.level is self.container.level and self.source.text not in affected:
            affected = (*affected, self.source.text)[-_MOST_AFFECTED:]
        return replace(
            entry,
            first=entry.first or self.day,
            last=self.day,
            count=entry.count + 1,
            severities=(*entry.severities, self.severity.value)[-_MOST_SEVERITIES:],
            affected=affected,
            digests=(*entry.digests, self.digest)[-_MOST_DIGESTS:] if self.digest else entry.digests,
        )
