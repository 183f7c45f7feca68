"""The [rules] table."""

from tamis._config.section import Section


class RulesSettings(Section, frozen=True):
    pass
