"""A command's arguments, read the way most programs read them."""

import re

from tamis.integrations._hooks.shell.parse import Command

_INTERPRETER = re.compile(r"python[\d.]*|pypy3?|node|deno|bun|ruby|perl|php|expect")


class Options:
    """Option names are given as one string, with spaces between them. `valued` are those that take a value."""

    def __init__(self, arguments: list[str], valued: str = "") -> None:
        self.operands: list[str] = []
        self._given: list[tuple[str, str]] = []
        takes_value, words = valued.split(), iter(arguments)
        for word in words:
            if word == "--":
                self.operands += words
            elif word in takes_value:
                self._given.append((word, next(words, "")))
            elif word.startswith("--"):
                self._given.append(word.partition("=")[::2])
            elif word.startswith("-") and word != "-":
                for end, letter in enumerate(word[1:], start=2):
                    takes = f"-{letter}" in takes_value
                    self._given.append((f"-{letter}", (word[end:] or next(words, "")) if takes else ""))
                    if takes:
                        break
            else:
                self.operands.append(word)

    def has(self, names: str) -> bool:
        return not {name for name, _ in self._given}.isdisjoint(names.split())

    def values(self, names: str) -> list[str]:
        return [value for name, value in self._given if value and name in names.split()]

    def value(self, names: str) -> str | None:
        return next(reversed(self.values(names)), None)


def inline_code(command: Command) -> str:
    """The program text that an interpreter is given on its command line or in a here-document."""
    if not _INTERPRETER.fullmatch(command.program):
        return ""
    given = Options(command.arguments, "-c -e -E -r --eval").values("-c -e -E -r --eval")
    return "\n".join([*given, command.fed or ""]).strip()


def quoted_words(code: str) -> list[str]:
    """The strings in a piece of code that could be file names."""
    return [match[2] for match in re.finditer(r"""(['"])([^'"\s]{1,400})\1""", code)]
