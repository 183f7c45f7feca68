"""Prometheus metrics. Every label value is a word of our own."""

import os
from collections.abc import Iterable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from tamis._sanitize.types import Outcome

SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"


class Metrics:
    def __init__(self) -> None:
        own = CollectorRegistry()
        self.requests = Counter("tamis_requests", "Requests answered.", ["route", "code"], registry=own)
        self.seconds = Histogram("tamis_request_seconds", "Time to answer, waiting included.", ["route"], registry=own)
        self.in_flight = Gauge(
            "tamis_in_flight", "Requests running or waiting.", multiprocess_mode="livesum", registry=own
        )
        self.refused = Counter("tamis_refused", "Requests turned away unexamined.", ["cause"], registry=own)
        self.verdicts = Counter("tamis_scans", "Skills scanned.", ["verdict"], registry=own)
        self._results = Counter("tamis_results", "Documents sanitized.", ["status"], registry=own)
        self._findings = Counter("tamis_findings", "Passages found.", ["pattern_class", "severity"], registry=own)
        self._warned = Counter("tamis_results_with_warnings", "Results that carried a warning.", registry=own)
        if os.environ.get(SHARED_FOLDER_VARIABLE):  # several workers, of which a scrape reaches only one
            self._exposed = CollectorRegistry()
            MultiProcessCollector(self._exposed)  # type: ignore[no-untyped-call]
        else:
            self._exposed = own
            ProcessCollector(registry=own)

    def count(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            self._results.labels(outcome.status).inc()
            self._warned.inc(bool(outcome.warnings))
            for finding in outcome.findings:
                self._findings.labels(finding.pattern_class, finding.severity).inc()

    def render(self) -> bytes:
        return generate_latest(self._exposed)
