"""What following Python and following JavaScript have in common: names, functions, members and calls."""

from collections import ChainMap, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar

from tree_sitter import Node

from tamis._scan.flows.calls import ENVIRONMENT, Call
from tamis._scan.flows.effects import OWN_FILE, Setting
from tamis._scan.flows.library import apply_library
from tamis._scan.flows.machine import FILLER, Machine, Unit
from tamis._scan.flows.values import EMPTY, UNKNOWN, Origin, Value, derived, either, listed
from tamis._scan.places import word_set
from tamis._scan.skill import Kind

Scope = ChainMap[str, Value]
_GIVEN = {
    **{name: Value(ref=name).marked(Origin.ENVIRONMENT) for name in ENVIRONMENT},
    **dict.fromkeys(("sys.argv", "process.argv"), UNKNOWN.marked(Origin.INPUT)),
    **dict.fromkeys(("document.cookie", "localStorage"), UNKNOWN.marked(Origin.PERSONAL)),
    **dict.fromkeys(("__file__", "__filename"), Value(OWN_FILE)),
    "sys.executable": Value("python"),
    "process.execPath": Value("node"),
}
_CALLS_OF_A_FUNCTION = 6
_CALL_DEPTH = 12
_MUTATORS = word_set("""
    append extend add update insert push unshift set write setdefault attach writestr
""")


@dataclass
class Function:
    unit: Unit
    node: Node
    scope: Scope
    running: bool = False
    results: dict[object, list[tuple[object, Value]]] = field(default_factory=lambda: defaultdict(list))


class Evaluator:
    """Walks a tree once, entering a function again only when its arguments tell something new."""

    KIND: ClassVar[Kind]
    FUNCTIONS: ClassVar[tuple[str, ...]]

    def __init__(self, machine: Machine) -> None:
        self.machine, self.effects = machine, machine.effects
        self.unit: Unit
        self.scope: Scope = ChainMap()
        self.returned: list[Value] = []
        self._modules: dict[str, dict[str, Value]] = defaultdict(dict)
        self._attributes = machine.effects.attributes
        self._exported: dict[str, Value] = {}
        self._named: dict[str, list[Function]] = defaultdict(list)
        self._functions: dict[tuple[int, int], Function] = {}
        self._handlers: dict[str, Callable[[Node], Value]] = {}
        self._depth = 0

    def prepare(self, text: str) -> str:
        return text.replace("\ufeff", " ")

    def declare(self, unit: Unit) -> None:
        """Learn a script's functions and constants first, so that any file can use any other's."""
        self.unit, self.scope = unit, self._module_scope(unit)
        with self.machine.at(unit.code.site):
            self.declare_statements(unit.root)
        self._exported.update((name, value) for name, value in self.scope.items() if value.taints or value.known)

    def follow(self, unit: Unit, stdin: Value = EMPTY) -> Value:
        before = getattr(self, "unit", unit), self.scope, self.returned
        known = len(self._functions)
        self.unit, self.scope, self.returned = unit, self._module_scope(unit), []
        try:
            if unit.code.site.setting is not Setting.SCRIPT or not unit.code.in_place:
                self.declare_statements(unit.root)
            else:
                known = 0
            output = derived([self.value(statement) for statement in unit.root.named_children])
            for function in list(self._functions.values())[known:]:
                if function.unit is unit and not function.results:
                    self.enter(function, [_GIVEN["sys.argv"]] * 4, {})  # whoever calls it supplies the arguments
            return output
        finally:
            self.unit, self.scope, self.returned = before

    def declare_statements(self, node: Node) -> None:
        raise NotImplementedError

    def parameters(self, function: Node) -> list[tuple[Node, Node | None]]:
        """Each parameter's name or pattern, and its default."""
        raise NotImplementedError

    def bind(self, target: Node, value: Value) -> None:
        raise NotImplementedError

    def value(self, node: Node | None) -> Value:
        if node is None:
            return UNKNOWN
        self.machine.step()
        kind = node.type
        if kind not in self._handlers:
            fallback = self.define if kind in self.FUNCTIONS else self.on_anything
            self._handlers[kind] = getattr(self, f"on_{kind}", fallback)
        return self._handlers[kind](node)

    def part(self, node: Node, name: str) -> Value:
        return self.value(node.child_by_field_name(name))

    def on_anything(self, node: Node) -> Value:
        values = [self.value(child) for child in node.named_children if child.type != "comment"]
        return values[0] if len(values) == 1 else derived(values)

    def on_identifier(self, node: Node) -> Value:
        name = self.unit.text(node)
        if name == FILLER:
            return derived([self.unit.holes])
        value = self.scope.get(name) or Value(ref=name)
        return self.resolve(value.ref) if value.ref and value == Value(ref=value.ref) else value

    def on_return_statement(self, node: Node) -> Value:
        self.returned.append(self.on_anything(node))
        return UNKNOWN

    def resolve(self, ref: str) -> Value:
        """A name from outside the file: a module, a built-in, or another script's constant."""
        if ref in _GIVEN:
            return _GIVEN[ref]
        exported = self._exported.get(ref.rpartition(".")[2]) if "." in ref and self._is_own(ref) else None
        return exported or Value(ref=ref[:120])

    def member(self, owner: Value, name: Value) -> Value:
        if owner.ref in ENVIRONMENT or (owner.has(Origin.ENVIRONMENT) and name.text.isupper() and name.known):
            return self.effects.variable(name)
        self.effects.disguise(name)
        if owner.ref == "file" and name.text == "name":
            return Value(owner.text)
        if found := owner.field(name.text):
            return found
        if owner.items and name.text.isdecimal() and len(name.text) < 6 and int(name.text) < len(owner.items):
            return owner.items[int(name.text)]
        if stored := self._attributes.get((self.unit.code.site.file, name.text)):
            return stored
        if name.known and owner.ref and not owner.taints and owner.text == UNKNOWN.text:
            return self.resolve(f"{owner.ref}.{name.text}")
        return owner._replace(ref="", fields=None) if not name.known else derived([owner])

    def store(self, owner: Node | None, name: str, value: Value) -> None:
        """`owner.name = value`, or a change to a container, which then carries what was put in."""
        holder = self.unit.text(owner)
        if name and holder in ("self", "this", "cls", ""):
            key = self.unit.code.site.file, name
            self._attributes[key] = either(value, self._attributes.get(key, UNKNOWN))
        elif owner is not None and value.taints:
            before = self.value(owner)
            if before.ref not in ENVIRONMENT:
                fields = {**before.fields, name: value} if name and before.fields is not None else None
                self.rebind(owner, either(before, derived([value]))._replace(fields=fields, items=None))

    def rebind(self, target: Node, value: Value) -> None:
        if target.type == "identifier":
            name = self.unit.text(target)
            next((names for names in self.scope.maps if name in names), self.scope)[name] = value
        elif target.type in ("attribute", "member_expression", "subscript", "subscript_expression"):
            self.bind(target, value)

    def define(self, node: Node, name: str = "") -> Value:
        key = id(self.unit), node.id
        if key not in self._functions:
            self._functions[key] = Function(self.unit, node, self.scope)
            if name := name or self.unit.text(node.child_by_field_name("name")):
                self._named[name].append(self._functions[key])
        self._functions[key].scope = self.scope
        return Value(ref=f"function {key[0]} {key[1]}")

    def call(
        self, node: Node, owner: Node | None, name: Value, arguments: list[Value], keywords: dict[str, Value]
    ) -> Value:
        """`owner.name(...)`, or with no owner a call of the value `name`."""
        receiver = self.value(owner) if owner else UNKNOWN
        with self.machine.at(self.unit.site(node)):
            self.effects.disguise(name)
            ref = f"{receiver.ref}.{name.text}" if owner else name.ref
            call = Call(self.machine, self.KIND, ref, receiver, arguments, keywords)
            result = apply_library(call)
            if call.method in ("then", "map") and call.argument(0).ref:  # a library function, passed by name
                passed_on = Call(self.machine, self.KIND, arguments[0].ref, UNKNOWN, arguments[1:] or [receiver], {})
                result = apply_library(passed_on)
            if owner and call.receiver is not receiver:
                self.rebind(owner, call.receiver)
        own = [self.enter(function, arguments, keywords) for function in self._callees(call, has_owner=bool(owner))]
        given = [value for value in (*arguments, *keywords.values()) if not value.ref.startswith("function ")]
        if result is None and own:
            result = either(own[0], derived(own))._replace(ref=own[0].ref or "object")
        elif result is None:
            result = derived([receiver, *given])._replace(ref=ref[:120] if ref[:1] != "." else "")
            if owner and call.method in _MUTATORS:
                self.store(owner, "", derived(given))
            elif call.method == "add_argument" and "default" in keywords and arguments:
                self.store(None, arguments[-1].text.lstrip("-").replace("-", "_"), keywords["default"])
        for callback in filter(None, map(self._function_of, (*arguments, *keywords.values()))):
            fed = receiver if receiver.items or call.method in ("then", "on") else either(result, derived(given))
            passed = keywords["args"].items if "args" in keywords else None
            result = either(self.enter(callback, list(passed or [fed._replace(items=None)] * 2), {}), result)
        return result

    def enter(self, function: Function, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        given = [*arguments, *keywords.values()]
        earlier = function.results[frozenset(taint.origin for value in given for taint in value.taints)]
        signature = [(value.text, value.taints, value.ref) for value in given]
        if repeated := next((result for other, result in earlier if other == signature), None):
            return repeated
        if function.running or self._depth == _CALL_DEPTH or len(earlier) == _CALLS_OF_A_FUNCTION:
            return derived([*given, *(result for _, result in earlier)])
        before = self.unit, self.scope, self.returned
        self.unit, self.scope, self.returned = function.unit, function.scope.new_child(), []
        function.running, self._depth = True, self._depth + 1
        try:
            for index, (target, default) in enumerate(self.parameters(function.node)):
                if "splat" in target.type or target.type == "rest_pattern":
                    self.bind(target, listed([*arguments[index:], *keywords.values()]))
                else:
                    passed = arguments[index] if index < len(arguments) else keywords.get(self.unit.text(target))
                    self.bind(target, either(passed or UNKNOWN, self.value(default)))
            body = function.node.child_by_field_name("body")
            last = self.value(body)
            results = self.returned if body and body.type.endswith("block") else [last]
            result = max(results, key=lambda value: (bool(value.ref), len(value.text)), default=UNKNOWN)
            result = either(result, derived(results))
        finally:
            self.unit, self.scope, self.returned = before
            function.running, self._depth = False, self._depth - 1
        earlier.append((signature, result))
        return result

    def _callees(self, call: Call, *, has_owner: bool) -> list[Function]:
        if function := self._function_of(Value(ref=call.ref)):
            return [function]
        if has_owner and call.receiver.ref not in ("", "object", "self", "this") and not self._is_own(call.ref):
            return []
        named = self._named.get(call.method, [])
        here = [function for function in named if function.unit.code.site.file == self.unit.code.site.file]
        if has_owner and not call.receiver.ref:  # a method of a string or a list may share a function's name
            return []
        return (here or named)[-3:]

    def _function_of(self, value: Value) -> Function | None:
        words = value.ref.split()
        if len(words) == 3 and words[0] == "function" and words[2].isdecimal():
            return self._functions.get((int(words[1]), int(words[2])))
        return self._named[value.ref][-1] if value.ref in self._named else None

    def _is_own(self, ref: str) -> bool:
        return any(part in self.effects.skill.module_names or part in self._named for part in ref.split(".")[:-1])

    def _module_scope(self, unit: Unit) -> Scope:
        return ChainMap(self._modules[unit.code.site.file])
