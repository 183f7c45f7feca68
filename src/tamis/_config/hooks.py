"""The [hooks] table."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from tamis._config.section import Section


class HooksSettings(Section, frozen=True):
    untrusted_workspace: bool = False
    on_error: Literal["withhold", "pass"] = "withhold"
    # Below the 60 seconds that `install` gives the host, which would pass the original on its own time-out.
    deadline_seconds: Annotated[float, Meta(gt=0, le=50)] = 20.0
    resident: bool = True
    idle_seconds: Annotated[float, Meta(gt=0, le=86_400)] = 600.0

    TIGHTENS: ClassVar = {
        "untrusted_workspace": lambda new, old: new >= old,
        "on_error": lambda new, old: new in ("withhold", old),
    }
