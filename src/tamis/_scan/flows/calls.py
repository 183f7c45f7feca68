"""One call in Python or JavaScript, with its arguments resolved."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from tamis._scan.flows.effects import Effects
from tamis._scan.flows.machine import Machine
from tamis._scan.flows.values import UNKNOWN, Value
from tamis._scan.skill import Kind

ENVIRONMENT = ("os.environ", "os.environb", "process.env", "Bun.env")
_GLOBAL_OBJECT = re.compile(r"^(?:(?:globalThis|global|window|builtins|__builtins__|globals)\.)+")


@dataclass
class Call:
    machine: Machine
    kind: Kind
    ref: str  # such as os.path.join; `.strip` for a method of something unnamed
    receiver: Value  # a handler may replace it, as `connect` does
    arguments: list[Value]
    keywords: dict[str, Value]

    def __post_init__(self) -> None:
        self.ref = _GLOBAL_OBJECT.sub("", self.ref)

    @property
    def effects(self) -> Effects:
        return self.machine.effects

    @property
    def method(self) -> str:
        return self.ref.rpartition(".")[2]

    @property
    def given(self) -> list[Value]:
        return [*self.arguments, *self.keywords.values()]

    def argument(self, index: int, *names: str) -> Value:
        if index < len(self.arguments):
            return self.arguments[index]
        return next((self.keywords[name] for name in names if name in self.keywords), UNKNOWN)


Handler = Callable[[Call], Value | None]
