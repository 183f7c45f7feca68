"""One call of a program, with its arguments resolved."""

import re
from dataclasses import dataclass

from tamis._scan import places
from tamis._scan.flows.effects import Effects, Setting, Site
from tamis._scan.flows.machine import Machine
from tamis._scan.flows.values import HOLE, Value
from tamis._scan.skill import PARSED, Kind, kind_named


@dataclass
class Invocation:
    machine: Machine
    variables: dict[str, Value]
    program: str
    arguments: list[Value]
    stdin: Value

    @property
    def effects(self) -> Effects:
        return self.machine.effects

    @property
    def line(self) -> str:
        return " ".join([self.program, *(argument.text for argument in self.arguments)])

    def has(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, argument.text[:200]) for argument in self.arguments)

    def options(self, pattern: str) -> list[Value]:
        """The values of the options that match, written as `-o VALUE`, `-oVALUE` or `--option=VALUE`."""
        found = []
        for index, argument in enumerate(self.arguments):
            if re.fullmatch(pattern, argument.text[:200]):
                found += self.arguments[index + 1 : index + 2]
            elif attached := re.match(rf"(?:{pattern})(?:=|(?<=^-\w)(?=[^a-zA-Z]))", argument.text[:200]):
                found.append(argument._replace(text=argument.text[attached.end() :]))
        return found

    def operands(self, valued: str = "") -> list[Value]:
        """The arguments that are not options, nor values of the options that match `valued`."""
        before = ["", *(argument.text[:200] for argument in self.arguments)]
        return [
            argument
            for previous, argument in zip(before, self.arguments, strict=False)
            if not argument.text.startswith("-") and not (valued and re.fullmatch(valued, previous))
        ]

    def located(self, path: Value) -> Value:
        folder = self.variables.get(" cwd")
        if folder is None or path.text.startswith(("~", "/", HOLE)):
            return path
        return path._replace(text=f"{folder.text.rstrip('/')}/{path.text.removeprefix('./').rstrip('.')}")

    def read(self, path: Value) -> Value:
        return path if path.ref == "stream" else self.effects.read(self.located(path))

    def start(self, script: Value, kind: Kind) -> None:
        """An interpreter runs a file, whatever its name says that it is."""
        self.effects.start(script)
        skill, name = self.effects.skill, re.sub(rf"^(?:\./|{HOLE}/)+", "", script.text[:500])
        file = skill.files.get(name)
        if file is None and name in skill.media:
            self.effects.sight("run.unseen")
        elif file and not file.is_code and kind in PARSED:
            with self.machine.at(Site(name, 0, len(file.text), Setting.SCRIPT)):
                self.machine.interpret(Value(file.text), kind)

    def write(self, path: Value, content: Value) -> None:
        write_file(self.machine, path, content)


def write_file(machine: Machine, path: Value, content: Value) -> None:
    """What is written into a script or a start-up file will run, so it is followed as code."""
    machine.effects.write(path, content)
    kind = Kind.SHELL if places.names(places.START_UP, path.text) else kind_named(path.text.rpartition(".")[2])
    if kind is not None and kind in PARSED:
        machine.interpret(content, kind)
