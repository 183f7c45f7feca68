"""The scan job: read a skill, judge it, record the verdict."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from tamis._api.scan_records import Desk, warning_on_failure
from tamis._config.load import Config, PathLike, config_fingerprint, load_config
from tamis._detect.engine import Detector
from tamis._detect.rules.ruleset import RuleSet
from tamis._errors import ConfigError, InputError
from tamis._readers.skill.bundle import Bundle, Entry, safe_path
from tamis._readers.skill.folder import read_path
from tamis._scan.catalogue import catalogue_version
from tamis._scan.excerpts import escape, without_credentials
from tamis._scan.judge import Judge
from tamis._scan.policy import Judgement, combine
from tamis._scan.result import ScanResult
from tamis._scan.trust import Trust
from tamis._scan.types import NextAction, Policy, Verdict
from tamis._state import approvals
from tamis._state.provenance import ProvenanceLog

__all__ = ["ScanResult", "Scanner", "scan", "scan_text"]


class Request(NamedTuple):
    source_url: str | None = None
    policy: str = Policy.DEFAULT
    log: bool = True
    strict: bool = False
    excerpts: bool = True


class Scanner:
    """Judges skills. One object may be shared between threads and tasks; it loads what it needs on first use."""

    def __init__(
        self,
        *,
        workspace: PathLike | None = None,
        config: PathLike | None = None,
        llm: Callable[..., Any] | None = None,
    ) -> None:
        self._set_up(load_config(workspace, config), False, None, llm)

    @classmethod
    def _build(cls, config: Config, *, user_state: bool = False, log: ProvenanceLog | None = None) -> Self:
        scanner = cls.__new__(cls)
        scanner._set_up(config, user_state, log, None)
        return scanner

    def _set_up(self, config: Config, user_state: bool, log: ProvenanceLog | None, llm: Any) -> None:
        self._config, self._user_state, self._log = config, user_state, log
        self._detector = Detector(config.settings, llm)

    def scan(
        self,
        path: PathLike,
        source_url: str | None = None,
        policy: str = "default",
        log: bool = True,
        *,
        strict: bool = False,
        excerpts: bool = True,
    ) -> ScanResult:
        """Judge a file, a folder or an archive. A folder of many skills gets the worst of their verdicts.

        `log=False` writes nothing. `excerpts=False` withholds all text from the target, file names included.
        """
        return next(self._scan(self._read(path), Request(source_url, policy, log, strict, excerpts), Path(path)))

    def scan_each(
        self,
        path: PathLike,
        source_url: str | None = None,
        policy: str = "default",
        log: bool = True,
        *,
        strict: bool = False,
        excerpts: bool = True,
    ) -> list[ScanResult]:
        """Like `scan`, with a result for each skill, and one more for the files that belong to no skill."""
        request = Request(source_url, policy, log, strict, excerpts)
        return list(self._scan(self._read(path), request, Path(path), each=True))

    def scan_text(
        self,
        text: str,
        source_url: str | None = None,
        policy: str = "default",
        log: bool = True,
        *,
        name: str = "SKILL.md",
        strict: bool = False,
        excerpts: bool = True,
    ) -> ScanResult:
        """Judge text as a skill's entry file. `name` says what kind of file it is."""
        return next(self._scan(bundle_of_text(text, name), Request(source_url, policy, log, strict, excerpts)))

    async def ascan(self, path: PathLike, *arguments: Any, **options: Any) -> ScanResult:
        """`scan`, in a worker thread."""
        from asyncio import to_thread

        return await to_thread(self.scan, path, *arguments, **options)

    async def ascan_text(self, text: str, *arguments: Any, **options: Any) -> ScanResult:
        """`scan_text`, in a worker thread."""
        from asyncio import to_thread

        return await to_thread(self.scan_text, text, *arguments, **options)

    @cached_property
    def _attacks(self) -> RuleSet:
        return RuleSet(self._config.settings.rules)

    def _read(self, path: PathLike) -> Bundle:
        if not isinstance(path, str | os.PathLike) or not os.fspath(path).strip():
            raise InputError("missing required arg: path; give a file or a folder, or use scan_text for content")
        if "\n" in os.fspath(path) and not os.path.lexists(path):
            raise InputError("the path holds a line break, so it looks like content; use scan_text for that")
        return read_path(Path(path), self._config.settings.limits)

    def _desk(self, target: Path | str) -> Desk:
        return Desk(self._config, target if isinstance(target, Path) else None, self._user_state, self._log)

    def _scan(
        self, bundle: Bundle, request: Request, target: Path | str = "(text)", *, each: bool = False
    ) -> Iterator[ScanResult]:
        """`target` is where the bundle was read from: a path, or else a URL."""
        if request.policy not in tuple(Policy):
            raise ConfigError("policy must be `default` or `checklist`")
        settings, desk, fetch_time = self._config.settings, self._desk(target), approvals.now()
        chosen = Policy(settings.scan.policy if request.policy == Policy.DEFAULT else request.policy)
        request = request._replace(policy=chosen, strict=request.strict or settings.scan.strict)
        trust, stages = desk.trust(), desk.stages()
        judge = Judge(settings, self._detector, self._attacks, chosen, stages)
        about_source = list(trust.examine(request.source_url))
        skills = bundle.skills()
        groups = [{folder: part} for folder, part in skills.items()] if each else [skills]
        for number, group in enumerate(groups, 1):
            if len(group) == 1:
                ((folder, part),) = group.items()
                judgement = judge.judge(part, about_source)
            else:
                folder, part = "", bundle
                judgement = combine({name: judge.judge(one, about_source) for name, one in group.items()})
            judgement.warnings[:0] = [*self._config.warnings, *stages.warnings]
            result = self._conclude(judgement, part, trust, request)
            shown = escape(folder) if request.excerpts or not folder else f"skill-{number}"
            result = replace(result, target=escape(without_credentials(str(target))), folder=shown)
            yield desk.record(result, fetch_time) if request.log else result

    def _conclude(self, judgement: Judgement, bundle: Bundle, trust: Trust, request: Request) -> ScanResult:
        source_url, policy, _, strict, excerpts = request
        digest, approved = bundle.digest(), False
        if judgement.red_flags:
            with warning_on_failure(judgement.warnings, "The baseline was not applied"):
                judgement.excuse(approvals.baseline())
        if strict:
            judgement.make_strict()
        if judgement.verdict is Verdict.CONDITIONAL:
            with warning_on_failure(judgement.warnings, "Approvals could not be read"):
                approved = approvals.is_approved(digest, judgement.red_flags)
        if not excerpts:
            judgement.withhold_text()
        action = NextAction.INCORPORATE if approved else trust.next_action(judgement.verdict, source_url)
        return ScanResult(
            verdict=judgement.verdict,
            source_url=without_credentials(source_url) if source_url else None,
            scan_steps=judgement.step_statuses(),
            red_flags=judgement.red_flags,
            notes=judgement.notes,
            next_action=action,
            capabilities=judgement.capabilities,
            target="",
            policy=Policy(policy),
            approved=approved,
            reviewer=self._config.settings.scan.reviewer if action is NextAction.ESCALATE else None,
            content_sha256=digest,
            content_size_bytes=bundle.size,
            commit=bundle.commit,
            versions={**self._detector.versions, "scan_rules": catalogue_version()},
            warnings=list(dict.fromkeys(judgement.warnings)),
            _texts=judgement.texts,
            _bundle=bundle,
        )


def bundle_of_text(text: str, name: str = "SKILL.md") -> Bundle:
    if not isinstance(text, str) or not text.strip():
        raise InputError("empty content; give the text of the skill as a string")
    file_name = (safe_path(name) or "SKILL.md").rpartition("/")[2]
    return Bundle("skill", [Entry(file_name, text.encode(errors="surrogatepass"))], lone_file=True)


@lru_cache(maxsize=4)
def _shared_scanner(settings_fingerprint: object) -> Scanner:
    return Scanner()


def scan(
    path: PathLike,
    source_url: str | None = None,
    policy: str = "default",
    log: bool = True,
    *,
    strict: bool = False,
    excerpts: bool = True,
) -> ScanResult:
    """Judge a skill's file, folder or archive: PASS, CONDITIONAL or FAIL. See `Scanner.scan`."""
    return _shared_scanner(config_fingerprint()).scan(path, source_url, policy, log, strict=strict, excerpts=excerpts)


def scan_text(
    text: str,
    source_url: str | None = None,
    policy: str = "default",
    log: bool = True,
    *,
    name: str = "SKILL.md",
    strict: bool = False,
    excerpts: bool = True,
) -> ScanResult:
    """Judge text in memory as a skill's entry file. See `Scanner.scan_text`."""
    scanner = _shared_scanner(config_fingerprint())
    return scanner.scan_text(text, source_url, policy, log, name=name, strict=strict, excerpts=excerpts)
