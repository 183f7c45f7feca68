"""One format inside another, such as HTML in a feed or Markdown in a notebook."""

from dataclasses import dataclass

from tamis._config.settings import Limits
from tamis._readers.read import read
from tamis._text.document import Role, Segment
from tamis._text.mapped import Mapped
from tamis._types import Format, Span


@dataclass(frozen=True, slots=True, kw_only=True)
class _Chained(Mapped):
    inner: Mapped
    outer: Mapped

    def source(self, start: int, end: int) -> Span:
        return self.outer.source(*self.inner.source(start, end))

    def moved(self, offset: int) -> Mapped:
        return _Chained(self.text, [], inner=self.inner, outer=self.outer.moved(offset))


def read_within(holder: Segment, text: str, format: Format, limits: Limits, name: str | None = None) -> list[Segment]:
    """The segments of `holder`'s text, read in another format and placed in the document's `text`."""
    outer = _mapped(holder, text)

    def placed(segment: Segment) -> Segment:
        return Segment(
            *outer.source(segment.start, segment.end),
            holder.role if holder.role is Role.HIDDEN else segment.role,
            segment.text,
            lambda *_: _Chained(segment.text, [], inner=_mapped(segment, holder.text), outer=outer),
            segment.wrapper and outer.source(*segment.wrapper),
        )

    return [placed(segment) for segment in read(holder.text, format, limits, name).segments if segment.text.strip()]


def _mapped(segment: Segment, text: str) -> Mapped:
    return segment.mapping(segment, text) if segment.mapping else Mapped(segment.text, [], segment.start)
