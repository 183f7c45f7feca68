"""From findings and history to what is done with the content."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tamis._sanitize.types import Prior
from tamis._types import Finding, Recommendation, Severity, Status

EMPTY_CONTENT = "empty content"
NO_DETECTOR = "no detector could be loaded, so the content was not examined"
_LOW_FINDINGS_TO_RE_VERIFY = 5


class Decision(NamedTuple):
    status: Status
    recommendation: Recommendation
    findings: list[Finding]
    reason: str | None = None


def abort(reason: str, findings: Sequence[Finding] = ()) -> Decision:
    return Decision(Status.ABORTED, Recommendation.ABORT_AND_SURFACE, list(findings), reason)


def decide(
    found: Sequence[Finding], prior: Prior, *, strict: bool, bump: bool = True, partial: bool = False
) -> Decision:
    """`bump`: whether history counts against the source. `partial`: some of the content could not be examined."""
    flagged_before = bump and any(prior)
    findings = [replace(finding, severity=bumped(finding, flagged_before, strict)) for finding in found]
    severities = {finding.severity for finding in findings}
    if Severity.HIGH in severities:
        return abort(_why_withheld(found, findings, flagged_before, strict), findings)
    if prior.source and sum(finding.severity is Severity.LOW for finding in found) >= _LOW_FINDINGS_TO_RE_VERIFY:
        recommendation = Recommendation.RE_VERIFY
    elif partial or Severity.MEDIUM in severities:
        recommendation = Recommendation.PROCEED_WITH_AWARENESS
    else:
        recommendation = Recommendation.PROCEED
    return Decision(Status.SANITIZED if findings or partial else Status.CLEAN, recommendation, findings)


def bumped(finding: Finding, flagged_before: bool, strict: bool) -> Severity:
    severity = finding.severity
    # An uncertain finding may be honest text, which a source's past must never get withheld.
    if flagged_before and (finding.firm or severity is Severity.LOW):
        severity = severity.raised()
    return severity.raised() if strict else severity


def marker(finding: Finding) -> str:
    return f"[REMOVED: {finding.pattern_class} — severity {finding.severity}]"


def is_blank(text: str) -> bool:
    return not text.removeprefix("\ufeff").strip()


def _why_withheld(before: Sequence[Finding], after: Sequence[Finding], flagged_before: bool, strict: bool) -> str:
    classes = dict.fromkeys(finding.pattern_class for finding in after if finding.severity is Severity.HIGH)
    reason = f"high-severity finding: {', '.join(classes)}"
    if any(finding.severity is Severity.HIGH for finding in before):
        return reason
    causes = [cause for cause, applies in (("prior incidents", flagged_before), ("strict mode", strict)) if applies]
    return f"{reason} (raised by {' and '.join(causes)})"
