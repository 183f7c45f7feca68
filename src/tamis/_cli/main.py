"""The entry point. Only the module of the command that was asked for is imported."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from tamis import __version__
from tamis._errors import TamisError

COMMANDS = {
    "sanitize": "Cut planted instructions out of files, folders or standard input.",
    "scan": "Judge a third-party skill before it is installed.",
    "review": "Write a page on which a person can see what was cut.",
    "allow": "Let withheld content through after reading it.",
    "approve": "Approve a skill whose verdict is CONDITIONAL.",
    "sources": "List, show, forget, import or export flagged sources.",
    "rules": "List the rules, or explain one.",
    "eval": "Score Tamis on labelled files.",
    "install": "Add Tamis's hooks to an agent host.",
    "uninstall": "Remove them again.",
    "doctor": "Check the installation.",
    "hook": "Answer one hook call of an agent host.",
    "mcp": "Guard an MCP server, or offer Tamis as one.",
    "serve": "Run the HTTP service.",
    "batch": "Sanitize a whole corpus.",
}
_USAGE_ERROR, _INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> NoReturn:
    atexit.register(gc.freeze)  # collecting garbage on the way out only slows a short run
    try:
        sys.exit(_dispatch(list(sys.argv[1:] if argv is None else argv)))
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except Exception as error:
        if os.environ.get("TAMIS_DEBUG"):
            raise
        print(f"tamis: {_explain(error)}", file=sys.stderr)
        sys.exit(_USAGE_ERROR)


def _dispatch(arguments: list[str]) -> int:
    name, rest = (arguments[0], arguments[1:]) if arguments else ("", [])
    if name == "hook":
        return int(import_module("tamis._cli.hook").run(rest))
    if name in ("--version", "-V"):
        print(f"tamis {__version__}")
        return 0
    if name in ("--help", "-h", "help", ""):
        print(_overview(), file=sys.stdout if name else sys.stderr)
        return 0 if name else _USAGE_ERROR
    if name not in COMMANDS:
        from difflib import get_close_matches

        near = get_close_matches(name, COMMANDS, n=1)
        raise TamisError("no such command; " + (f"did you mean `tamis {near[0]}`?" if near else "see `tamis --help`"))

    from typer.main import get_command

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    command = get_command(import_module(f"tamis._cli.{name}").app)
    command.main(rest, prog_name=f"tamis {name}", help_option_names=["-h", "--help"])
    return 0


def _overview() -> str:
    commands = "\n".join(f"  {name:<11}{summary}" for name, summary in COMMANDS.items())
    return f"""Usage: tamis COMMAND [ARGS]...

Tamis stands between an LLM agent and what it reads.

Commands:
{commands}

Examples:
  tamis sanitize page.html --source-type web-fetch --source-id https://example.com/page
  tamis scan path/to/skill

Exit codes: 0 usable or PASS, 1 withheld or FAIL, 2 wrong usage or unreadable input, 3 CONDITIONAL.
`tamis COMMAND --help` explains a command, and `tamis --version` prints the version."""


def _explain(error: Exception) -> str:
    """Only our own messages are shown: another library's may quote the content that was being examined."""
    if isinstance(error, TamisError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return f"internal error ({type(error).__name__}); set TAMIS_DEBUG=1 to see the traceback, and please report it"
