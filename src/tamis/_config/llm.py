"""The [llm] table."""

from tamis._config.section import Section


class LlmSettings(Section, frozen=True):
    pass
