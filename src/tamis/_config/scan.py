"""The [scan] table."""

from tamis._config.section import Section


class ScanSettings(Section, frozen=True):
    pass
