"""One call's dealings with the history. Trouble with the store becomes a warning, never a lost result."""

import hashlib
from collections.abc import Iterable
from datetime import UTC, datetime

from tamis._config.history import HistorySettings
from tamis._sanitize.entries import Incident
from tamis._sanitize.keys import identity_of
from tamis._sanitize.sources import Origin
from tamis._sanitize.types import Name, Prior
from tamis._state.files import cause
from tamis._state.sources import History
from tamis._types import Severity

_NO_WORKSPACE = (
    "No workspace was found, so the source's history was neither read nor written. "
    "Name one with --workspace or TAMIS_WORKSPACE, or switch history off."
)


class Record:
    def __init__(self, store: History | None, settings: HistorySettings, origin: Origin, texts: Iterable[str]) -> None:
        self.origin = origin
        self.warnings: list[str] = []
        self._store, self._settings = store, settings
        self._today = datetime.now(UTC).date()
        self._digest = None if settings.count_repeats else _digest([identity_of(origin.source), *texts])

    def prior(self) -> Prior:
        if self._store is None:
            self.warnings.append(_NO_WORKSPACE)
            return Prior()
        identities = [identity_of(name) for name in self.origin if name]
        try:
            entries, warnings, _ = self._store.look_up(identities)
        except OSError as error:
            self.warnings.append(f"The flagged sources could not be read ({cause(error)}); no history was used.")
            return Prior()
        self.warnings += warnings
        return Prior(
            *(
                # The same content again is the same incident, not one before it.
                max(0, entry.counted(self._today, self._settings.expire_after_days) - (self._digest in entry.digests))
                if (entry := entries.get(name))
                else 0
                for name in identities
            )
        )

    def add(self, source: Name, container: Name | None, severity: Severity) -> bool:
        """Record one incident under these stored keys. Returns whether that worked."""
        if self._store is None:
            return False
        incident = Incident(source, container, severity, self._today, self._digest)
        try:
            self._store.update(incident.keys, incident.applied_to)
        except OSError as error:
            self.warnings.append(f"The flagged sources could not be written ({cause(error)}); nothing was recorded.")
            return False
        return True


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()[:16]
