"""The [rules] table."""

from typing import Annotated

from msgspec import Meta, field

from tamis._config.section import Section
from tamis._types import PatternClass


class CustomRule(Section, frozen=True):
    # The id is shown in reports that a model reads, so it cannot hold a sentence.
    id: Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9._-]{0,47}\Z")]
    pattern: Annotated[str, Meta(min_length=1)]
    pattern_class: PatternClass = field(default=PatternClass.DIRECT_INSTRUCTION, name="class")
    why: str = "A rule from your settings."
    firm: bool = True
    hidden_only: bool = False


class RulesSettings(Section, frozen=True):
    """A workspace can set none of these: even an added rule could cut a warning out, or speak through its id."""

    add: tuple[CustomRule, ...] = ()
    disable: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
