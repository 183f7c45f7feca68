"""What `tamis sanitize` prints. Results go out as they come, so a large folder is never held in memory."""

import json
import sys
from collections import Counter
from dataclasses import asdict

from tamis._api.results import SanitizeResult
from tamis._api.run import Done
from tamis._cli.common import complain, warn
from tamis._report.sanitize_json import SCHEMA_VERSION
from tamis._types import Status, Unread


class Output:
    def __init__(self, single: bool) -> None:
        self._single = single
        self._counts: Counter[str] = Counter()
        self._unread: list[Unread] = []
        self._errors: list[dict[str, str]] = []
        self._warned: set[str] = set()

    def add(self, done: Done) -> None:
        if done.result:
            self._show(done.result, done.shown)
            self._counts[done.result.status] += 1
        if done.unread:
            self._unread.append(done.unread)
        if done.error:
            complain(f"{done.shown}: {done.error}")
            self._errors.append({"source": done.shown, "error": done.error})

    def finish(self) -> None:
        for part in self._unread:
            complain(f"{part.place}: unread: {part.kind}")

    def _show(self, result: SanitizeResult, shown: str) -> None:
        raise NotImplementedError

    def _warn_once(self, result: SanitizeResult) -> None:
        warn(warning for warning in result.warnings if warning not in self._warned)
        self._warned.update(result.warnings)


class MarkdownOutput(Output):
    def _show(self, result: SanitizeResult, shown: str) -> None:
        _write(("\n---\n\n" if self._counts else "") + result.to_markdown())

    def finish(self) -> None:
        if self._unread:
            lines = "".join(f"- {part.place}: {part.kind}\n" for part in self._unread)
            _write(("\n---\n\n" if self._counts else "") + f"## Unread\n\n{lines}")


class ContentOutput(Output):
    def _show(self, result: SanitizeResult, shown: str) -> None:
        self._warn_once(result)
        content = result.content or ""
        _write(content + "\n" if content and not self._single and not content.endswith("\n") else content)
        if result.status is not Status.CLEAN:
            complain(f"{shown}: {_in_brief(result)}")


class SummaryOutput(Output):
    def _show(self, result: SanitizeResult, shown: str) -> None:
        self._warn_once(result)
        if result.status is not Status.CLEAN:
            print(f"{shown}: {_in_brief(result)}")

    def finish(self) -> None:
        for part in self._unread:
            print(f"{part.place}: unread: {part.kind}")
        counts = ", ".join(f"{self._counts[status]} {status}" for status in Status)
        print(f"{counts}, {len(self._unread)} unread, {len(self._errors)} failed")


class JsonOutput(Output):
    """One input gives its result; several, or a folder, give one object that lists them."""

    _OPENING = f'{{"schema_version": {SCHEMA_VERSION}, "results": [\n'

    def _show(self, result: SanitizeResult, shown: str) -> None:
        if self._single:
            _write(json.dumps(result.to_dict(), ensure_ascii=False, indent=2) + "\n")
        else:
            _write((",\n" if self._counts else self._OPENING) + json.dumps(result.to_dict(), ensure_ascii=False))

    def finish(self) -> None:
        if not self._single:
            unread, errors = json.dumps([asdict(part) for part in self._unread]), json.dumps(self._errors)
            _write(("\n" if self._counts else self._OPENING) + f'], "unread": {unread}, "errors": {errors}}}\n')


def _in_brief(result: SanitizeResult) -> str:
    if result.status is Status.ABORTED:
        return f"aborted: {result.reason}"
    unread = "".join(f"; unread: {part.kind} ({part.place})" for part in result.unread)
    return f"sanitized: {len(result.findings)} removed{unread}"


def _write(text: str) -> None:
    """As bytes, so that no platform translates line ends."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()
