"""Python's grammar."""

import re

from tree_sitter import Node

from tamis._scan.flows.evaluator import Evaluator
from tamis._scan.flows.values import (
    HOLE,
    UNKNOWN,
    Value,
    decoded,
    derived,
    either,
    glued,
    joined,
    listed,
    mapped,
    unescaped,
)
from tamis._scan.skill import Kind


class Python(Evaluator):
    KIND = Kind.PYTHON
    FUNCTIONS = ("function_definition", "lambda")

    def declare_statements(self, node: Node, owner: str = "") -> None:
        for child in node.named_children:
            statement = child.child_by_field_name("definition") or child
            name = self.unit.text(statement.child_by_field_name("name"))
            if statement.type == "function_definition":
                self.define(statement, owner if name == "__init__" else name)
            elif statement.type == "class_definition" and (body := statement.child_by_field_name("body")):
                self.declare_statements(body, name)
            elif statement.type.startswith("import"):
                self.value(statement)
            elif statement.type == "expression_statement" and statement.children[0].type == "assignment":
                value = self.value(statement)
                if owner:
                    self.store(None, self.unit.text(statement.children[0].child_by_field_name("left")), value)

    def parameters(self, function: Node) -> list[tuple[Node, Node | None]]:
        written = function.child_by_field_name("parameters")
        found = []
        for parameter in written.named_children if written else []:
            name = parameter.children[0] if parameter.type.endswith("_parameter") else parameter
            if self.unit.text(name) not in ("self", "cls", "*", "/") and name.type != "comment":
                found.append((name, parameter.child_by_field_name("value")))
        return found

    def bind(self, target: Node, value: Value) -> None:
        if target.type == "identifier":
            name = self.unit.text(target)
            before = self.scope.maps[0].get(name)
            self.scope[name] = before if before and value == UNKNOWN else value
        elif target.type == "attribute":
            name = self.unit.text(target.child_by_field_name("attribute"))
            self.store(target.child_by_field_name("object"), name, value)
        elif target.type == "subscript":
            key = self.part(target, "subscript")
            self.store(target.child_by_field_name("value"), key.text if key.known else "", value)
        else:
            parts = target.named_children
            matched = value.items if value.items and len(value.items) == len(parts) > 1 else [value] * len(parts)
            for part, item in zip(parts, matched, strict=True):
                self.bind(part, item)

    def on_import_statement(self, node: Node) -> Value:
        module = self.unit.text(node.child_by_field_name("module_name")).strip(".")
        for imported in node.children_by_field_name("name"):
            name = self.unit.text(imported.child_by_field_name("name") or imported)
            alias = self.unit.text(imported.child_by_field_name("alias"))
            name = name if alias or module else name.partition(".")[0]
            self.scope[alias or name] = self.resolve(f"{module}.{name}" if module else name)
        return UNKNOWN

    on_import_from_statement = on_import_statement

    def on_assignment(self, node: Node) -> Value:
        value = self.part(node, "right" if node.type == "assignment" else "value")
        if target := node.child_by_field_name("left") or node.child_by_field_name("name"):
            self.bind(target, value)
        return value

    on_named_expression = on_assignment

    def on_augmented_assignment(self, node: Node) -> Value:
        value = joined([self.part(node, "left"), self.part(node, "right")])
        self.rebind(node.children[0], value)
        return value

    def on_as_pattern(self, node: Node) -> Value:
        value = self.value(node.children[0])
        if alias := node.child_by_field_name("alias"):
            self.bind(alias, value)
        return value

    def on_for_statement(self, node: Node) -> Value:
        choices = self.part(node, "right")
        if target := node.child_by_field_name("left"):
            self.bind(target, Value(choices.text, choices.taints))
        return derived([self.part(node, "body"), self.part(node, "alternative")])

    on_for_in_clause = on_for_statement

    def on_list_comprehension(self, node: Node) -> Value:
        for clause in node.named_children[1:]:
            self.value(clause)
        return self.part(node, "body")

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def on_yield(self, node: Node) -> Value:
        return self.on_return_statement(node)

    def on_string(self, node: Node) -> Value:
        raw, parts = "r" in self.unit.text(node.children[0]).lower(), []
        for child in node.named_children:
            if child.type == "string_content":
                parts.append(Value(self.unit.text(child)) if raw else unescaped(self.unit.text(child)))
            elif child.type == "interpolation":
                parts.append(self.part(child, "expression"))
        return self.unit.literal(joined(parts))

    def on_integer(self, node: Node) -> Value:
        return Value(self.unit.text(node))

    def on_concatenated_string(self, node: Node) -> Value:
        return glued(self.value(child) for child in node.named_children if child.type == "string")

    def on_binary_operator(self, node: Node) -> Value:
        left, right = self.part(node, "left"), self.part(node, "right")
        match self.unit.text(node.child_by_field_name("operator")):
            case "+":
                return listed([*left.items, *(right.items or [right])][:500]) if left.items else glued([left, right])
            case "/":
                return joined([left, right], "/")
            case "%":
                fillers = iter(right.items or [right])
                filled = re.sub(r"%[sdr]", lambda _: next(fillers, UNKNOWN).text[:1000], left.text[:2000])
                return derived([left, right])._replace(text=filled)
        return derived([left, right])

    def on_boolean_operator(self, node: Node) -> Value:
        return either(self.part(node, "left"), self.part(node, "right"))

    def on_conditional_expression(self, node: Node) -> Value:
        values = [self.value(child) for child in node.named_children]
        return either(values[0], values[-1])

    def on_comparison_operator(self, node: Node) -> Value:
        self.on_anything(node)
        return UNKNOWN

    on_not_operator = on_comparison_operator

    def on_list(self, node: Node) -> Value:
        return listed(self.value(child) for child in node.named_children if child.type != "comment")

    on_tuple = on_set = on_expression_list = on_list

    def on_dictionary(self, node: Node) -> Value:
        fields = {}
        for number, child in enumerate(node.named_children):
            key = self.part(child, "key") if child.type == "pair" else UNKNOWN
            fields[key.text if key.known else f"{HOLE}{number}"] = self.value(
                child.child_by_field_name("value") or child
            )
        return mapped(fields)

    def on_attribute(self, node: Node) -> Value:
        return self.member(self.part(node, "object"), Value(self.unit.text(node.child_by_field_name("attribute"))))

    def on_subscript(self, node: Node) -> Value:
        owner, index = self.part(node, "value"), node.child_by_field_name("subscript")
        if self.unit.text(index) == "::-1" and owner.known and owner.items is None:
            return decoded(owner, "reverse")
        with self.machine.at(self.unit.site(node)):
            return self.member(owner, self.value(index))

    def on_call(self, node: Node) -> Value:
        function, written = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        arguments, keywords = [], {}
        for child in written.named_children if written and written.type == "argument_list" else [written]:
            if child and child.type == "keyword_argument":
                keywords[self.unit.text(child.child_by_field_name("name"))] = self.part(child, "value")
            elif child and child.type == "dictionary_splat":
                spread = self.value(child)
                keywords |= spread.fields or {"**": spread}
            elif child and child.type != "comment":
                arguments.append(self.value(child))
        if function and function.type == "attribute":
            name = Value(self.unit.text(function.child_by_field_name("attribute")))
            return self.call(node, function.child_by_field_name("object"), name, arguments, keywords)
        callee = self.value(function)
        if callee.ref == "getattr" and len(arguments) > 1:
            with self.machine.at(self.unit.site(node)):
                return self.member(arguments[0], arguments[1])
        return self.call(node, None, callee, arguments, keywords)
