"""The [history] table."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from tamis._config.section import Section


class HistorySettings(Section, frozen=True):
    # Where flagged sources, the provenance log and memory notes go. With "auto" that is the workspace, except for
    # hooks, proxies and a workspace inside the target.
    location: Literal["auto", "workspace", "user"] = "auto"
    expire_after_days: Annotated[int, Meta(gt=0)] | None = None
    shared_hosts: tuple[str, ...] = ()
    count_repeats: bool = True
    bump: bool = True

    TIGHTENS: ClassVar = {
        "bump": lambda new, old: new >= old,
        "count_repeats": lambda new, old: new >= old,
    }

    def in_user_state(self, *, visiting: bool) -> bool:
        """Whether state goes in the user's folder. `visiting`: the workspace may be a stranger's."""
        return visiting if self.location == "auto" else self.location == "user"
