"""What the sanitize job returns."""

import json
from dataclasses import dataclass
from typing import Any

from tamis._report.sanitize_json import render_dict
from tamis._sanitize.types import Outcome
from tamis._types import Status


@dataclass(frozen=True, kw_only=True)
class SanitizeResult(Outcome):
    """The content with planted instructions cut out, or None when it is withheld, and what was done to it."""

    content: str | None

    def to_markdown(self) -> str:
        """The content and its report, ready to hand to a model."""
        return _markdown(self, self.content)

    def to_dict(self) -> dict[str, Any]:
        """The attributes as plain JSON values, with `schema_version`."""
        return render_dict(self, content=self.content)


@dataclass(frozen=True, kw_only=True)
class DataResult(Outcome):
    """Nested data in its own shape, or None when it is withheld. Offsets refer to the data written as JSON."""

    data: Any

    def to_markdown(self) -> str:
        """The data, as JSON, and its report."""
        from tamis._sanitize.data import to_json

        return _markdown(self, None if self.status is Status.ABORTED else to_json(self.data).text)

    def to_dict(self) -> dict[str, Any]:
        """The attributes as plain JSON values, with `schema_version`."""
        from tamis._sanitize.data import to_json

        return render_dict(self, data=json.loads(to_json(self.data).text))


def _markdown(outcome: Outcome, content: str | None) -> str:
    from tamis._report.sanitize_markdown import render_markdown  # brings a Markdown parser, which hooks do not need

    return render_markdown(outcome, content)
