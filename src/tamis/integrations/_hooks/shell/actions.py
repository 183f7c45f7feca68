"""Commands that only a person may run, and commands that install something into an agent."""

import re

from tamis.integrations._hooks.shell.files import only_looks
from tamis.integrations._hooks.shell.options import inline_code
from tamis.integrations._hooks.shell.parse import Command, program_name

_FOR_A_PERSON = re.compile(r"(?:^| )tamis (?:approve|allow|uninstall|sources (?:forget|import))(?: |$)")
_INSTALLER = re.compile(
    r"(?:claude|copilot|codex|gemini|cursor-agent|gh) (?:plugins?|extensions?|skills?|mcp)(?: marketplace)? "
    r"(?:install|add|add-json|link|update)(?: |$)"
    r"|(?:skills|openskills|clawhub) (?:add|install|update)(?: |$)|add-skill |tamis install |tamis scan .*--install"
)


def is_for_a_person(command: Command) -> bool:
    if only_looks(command) or _asks_for_help(command):
        return False
    # A word with spaces in it, such as a commit message, is not a command.
    words = " ".join(program_name(word) if " " not in word or "/" in word else "_" for word in command.words)
    code = " ".join(re.findall(r"[\w-]+", inline_code(command)))
    return bool(_FOR_A_PERSON.search(words) or _FOR_A_PERSON.search(code))


def installs(command: Command) -> bool:
    line = " ".join([command.program, *command.arguments])
    return not _asks_for_help(command) and "--dry-run" not in command.arguments and bool(_INSTALLER.match(line))


def _asks_for_help(command: Command) -> bool:
    return command.arguments[-1:] in (["--help"], ["-h"]) and len(command.arguments) <= 3
