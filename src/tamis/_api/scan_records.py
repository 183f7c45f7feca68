"""The operator's files that a scan reads, and the records that it leaves."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tamis._config.load import Config
from tamis._config.places import lies_inside, user_state_folder
from tamis._errors import ConfigError
from tamis._scan.result import ScanResult
from tamis._scan.stages import Stages, read_stages
from tamis._scan.trust import Trust, read_trust
from tamis._scan.types import NextAction
from tamis._state.approvals import now
from tamis._state.briefs import write_brief
from tamis._state.files import cause
from tamis._state.memory_notes import MEMORY_FOLDER, note_scan
from tamis._state.provenance import LOG_NAME, ProvenanceFile, ProvenanceLog, provenance_record
from tamis._state.quarantine import keep_in_quarantine

_RUNTIME_FOLDER = Path(".claude/context/runtime")
_CONFIG_FOLDER = Path(".claude/config")


@contextmanager
def warning_on_failure(warnings: list[str], consequence: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        warnings.append(f"{consequence}: {cause(error)}.")


@dataclass(frozen=True)
class Desk:
    """Where one target's scan finds its operator's files and leaves its records."""

    config: Config
    target: Path | None
    user_state: bool
    log: ProvenanceLog | None

    def trust(self) -> Trust:
        found = self._read(self.config.settings.scan.trusted_sources, "trusted-sources.json")
        return read_trust(*found) if found else Trust()

    def stages(self) -> Stages:
        named = self.config.settings.scan.stages
        found = self._read(named, "security-scan-stages.json")
        return read_stages(*found, trusted=bool(named)) if found else Stages()

    @property
    def memory(self) -> Path | None:
        workspace = self._own_workspace
        return workspace / MEMORY_FOLDER if workspace and (workspace / MEMORY_FOLDER).is_dir() else None

    def record(self, result: ScanResult, fetch_time: str) -> ScanResult:
        workspace, when, warnings = self._own_workspace, now(), list(result.warnings)
        folder = workspace / _RUNTIME_FOLDER if workspace else user_state_folder()
        with warning_on_failure(warnings, "The provenance log could not be written"):
            log = ProvenanceFile(folder / LOG_NAME) if self.log is None else self.log
            log.append(provenance_record(result, fetch_time, when))
            result = replace(result, provenance_logged=True)
        if result.reviewer:
            with warning_on_failure(warnings, "The review brief could not be written"):
                result = replace(
                    result, review_brief=str(write_brief(folder / "reviews", result, result.reviewer, when))
                )
        if result.next_action is NextAction.QUARANTINE and result._bundle:
            with warning_on_failure(warnings, "No copy could be kept in quarantine"):
                copy = keep_in_quarantine(folder / "quarantine", result._bundle, result.content_sha256)
                result = replace(result, quarantine=str(copy))
        if memory := self.memory:
            with warning_on_failure(warnings, "The memory notes could not be written"):
                note_scan(memory, result, when)
        return replace(result, warnings=warnings)

    @property
    def _visiting(self) -> bool:
        return self.user_state or (self.target is not None and lies_inside(self.config.workspace, self.target))

    @property
    def _own_workspace(self) -> Path | None:
        return None if self.config.settings.history.in_user_state(visiting=self._visiting) else self.config.workspace

    def _read(self, named: str | None, usual_name: str) -> tuple[bytes, str] | None:
        if named:
            path, label = Path(named).expanduser(), named
        elif self.config.workspace and not self._visiting:
            path, label = self.config.workspace / _CONFIG_FOLDER / usual_name, (_CONFIG_FOLDER / usual_name).as_posix()
            if not path.is_file() or (self.target and path.is_relative_to(self.target.resolve())):
                return None
        else:
            return None
        try:
            return path.read_bytes(), label
        except OSError as error:
            raise ConfigError(f"{label}: cannot be read ({cause(error)}); check the path") from None
