"""The [hooks] table."""

from tamis._config.section import Section


class HooksSettings(Section, frozen=True):
    pass
