"""The sanitize job's steps, in order: look up history, detect, bump, act, record, report."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tamis._api.record import Record
from tamis._api.request import Request
from tamis._api.results import SanitizeResult
from tamis._config.load import Config
from tamis._detect.engine import Detector
from tamis._errors import InputError
from tamis._sanitize import policy
from tamis._sanitize.names import Names
from tamis._sanitize.sources import Origin, origin_of
from tamis._sanitize.types import Prior
from tamis._state.sources import History
from tamis._text.document import Cut, Document
from tamis._types import Finding, PatternClass, Recommendation, Status, Unread

_SHORTEST_PASSAGE = 8  # a shorter one, such as a lone control character, says nothing inside a name


@dataclass
class _Judged:
    decision: policy.Decision
    content: str | None = None
    unread: Sequence[Unread] = ()
    warnings: Sequence[str] = ()
    llm_tokens: int = 0
    passages: list[tuple[str, PatternClass]] = field(default_factory=list)


@dataclass(frozen=True)
class Pipeline:
    config: Config
    detector: Detector
    names: Names
    store: History | None
    store_is_shared: bool  # by many repositories, whose relative paths would collide

    def run(self, documents: Sequence[Document | str], request: Request) -> list[SanitizeResult]:
        """Each document is judged alone, and together they make one incident at most. A string passes as it is."""
        origin = self._origin(request)
        record = self.record_for(request, [each.text for each in documents if isinstance(each, Document)])
        prior = record.prior() if record else Prior()
        judged = [self._judge(document, request, prior) for document in documents]

        findings = [finding for each in judged for finding in each.decision.findings]
        passages = [passage for each in judged for passage in each.passages]
        recorded = False
        if record and any(finding.firm for finding in findings):
            source, container = record.origin
            worst = max((finding.severity for finding in findings), key=lambda severity: severity.rank)
            keys = self.names.key(source, passages), container and self.names.key(container, passages)
            recorded = record.add(*keys, worst)

        shown = [name and self.names.shown(name.text, passages) for name in origin or (None, None)]
        warnings = [*self.config.warnings, *request.warnings, *(record.warnings if record else ())]
        return [
            SanitizeResult(
                **each.decision._asdict(),
                content=each.content,
                unread=list(each.unread),
                warnings=list(dict.fromkeys([*warnings, *each.warnings])),
                source_type=request.source_type,
                source=shown[0],
                container=shown[1],
                source_incidents=prior.source,
                container_incidents=prior.container,
                caution_bumped=self.config.settings.history.bump and any(prior),
                recorded=recorded,
                llm_tokens=each.llm_tokens,
            )
            for each in judged
        ]

    def record_for(self, request: Request, texts: Sequence[str] = ()) -> Record | None:
        origin = self._origin(request)
        if origin is None or not request.history:
            return None
        if request.is_local_path and self.store_is_shared:
            origin = origin.anchored(Path.cwd().as_posix())
        return Record(self.store, self.config.settings.history, origin, texts)

    def _origin(self, request: Request) -> Origin | None:
        shared_hosts = self.config.settings.history.shared_hosts
        return origin_of(request.identifier, request.source_type, shared_hosts) if request.identifier else None

    def _judge(self, document: Document | str, request: Request, prior: Prior) -> _Judged:
        if request.missing:
            return _Judged(policy.abort(f"missing required arg: {request.missing}"))
        if isinstance(document, str):
            return _Judged(policy.Decision(Status.CLEAN, Recommendation.PROCEED, []), document)
        if policy.is_blank(document.text):
            if document.unread:
                raise InputError(f"nothing in it could be read: {document.unread[0].kind}")
            return _Judged(policy.abort(policy.EMPTY_CONTENT))

        detection = self.detector.detect(document, tier=request.tier)
        if not detection.examined:
            return _Judged(policy.abort(policy.NO_DETECTOR), warnings=detection.warnings)
        unread = list(dict.fromkeys([*document.unread, *detection.unread]))
        bump = self.config.settings.history.bump
        decision = policy.decide(detection.findings, prior, strict=request.strict, bump=bump, partial=bool(unread))
        return _Judged(
            decision._replace(findings=_in_original(decision.findings, document)),
            None if decision.status is Status.ABORTED else _cut(document, decision.findings),
            unread,
            detection.warnings,
            detection.llm_tokens,
            [
                (document.text[finding.start : finding.end], finding.pattern_class)
                for finding in decision.findings
                if _SHORTEST_PASSAGE <= finding.end - finding.start <= len(request.identifier or "")
            ],
        )


def _cut(document: Document, findings: Sequence[Finding]) -> str:
    cuts = [Cut(finding.start, finding.end, policy.marker(finding)) for finding in findings]
    return document.rewrite(cuts) if cuts else document.original


def _in_original(findings: list[Finding], document: Document) -> list[Finding]:
    """Offsets and lines in the caller's input, which differs from the examined text for encoded mail."""
    original = document.original
    if original == document.text:
        return findings
    moved, line, position = [], 1, 0
    for finding in findings:
        start, end = document.in_original(finding.start, finding.end)
        line += original.count("\n", position, start)
        position = max(position, start)
        moved.append(replace(finding, start=start, end=end, line=line))
    return moved
