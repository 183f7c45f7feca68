"""The [server] table."""

from tamis._config.section import Section


class ServerSettings(Section, frozen=True):
    pass
