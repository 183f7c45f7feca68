"""Errors that a user can mend. A message is one line, names the cause and never quotes examined content."""


class TamisError(Exception):
    """The base of every error that Tamis raises on purpose."""


class InputError(TamisError):
    """The input is missing, unreadable or not of a kind that can be examined."""


class LimitError(InputError):
    """The input is past a stated limit."""


class ConfigError(TamisError):
    """A setting, or a file of settings, is wrong."""
