"""The [history] table."""

from tamis._config.section import Section


class HistorySettings(Section, frozen=True):
    pass
