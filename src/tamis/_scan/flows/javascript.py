"""JavaScript's grammar. TypeScript's tree differs from it only by the types."""

from tree_sitter import Node

from tamis._scan.flows.evaluator import Evaluator
from tamis._scan.flows.library import module_name
from tamis._scan.flows.values import HOLE, UNKNOWN, Value, derived, either, glued, joined, listed, mapped, unescaped
from tamis._scan.skill import Kind

_DECLARATIONS = ("lexical_declaration", "variable_declaration", "import_statement")


class JavaScript(Evaluator):
    KIND = Kind.JAVASCRIPT
    FUNCTIONS = (
        "function_declaration",
        "function_expression",
        "generator_function_declaration",
        "arrow_function",
        "method_definition",
    )

    def declare_statements(self, node: Node, owner: str = "") -> None:
        for child in node.named_children:
            statement = child.child_by_field_name("declaration") or child
            name = self.unit.text(statement.child_by_field_name("name"))
            if statement.type in self.FUNCTIONS:
                self.define(statement, owner if name == "constructor" else name)
            elif statement.type == "class_declaration" and (body := statement.child_by_field_name("body")):
                self.declare_statements(body, name)
            elif statement.type in _DECLARATIONS or self.unit.text(statement).startswith(
                ("exports.", "module.exports")
            ):
                self.value(statement)

    def parameters(self, function: Node) -> list[tuple[Node, Node | None]]:
        written = function.child_by_field_name("parameters")
        found = written.named_children if written else function.children_by_field_name("parameter")
        return [
            (_first_field(node, "left", "pattern") or node, _first_field(node, "right", "value"))
            for node in found
            if node.type not in ("comment", "ERROR")
        ]

    def bind(self, target: Node, value: Value) -> None:
        match target.type:
            case "identifier":
                self.scope[self.unit.text(target)] = value
            case "member_expression":
                name = self.unit.text(target.child_by_field_name("property"))
                self.store(target.child_by_field_name("object"), name, value)
            case "subscript_expression":
                self.store(target.child_by_field_name("object"), "", value)
            case "shorthand_property_identifier_pattern":
                self.scope[self.unit.text(target)] = self.member(value, Value(self.unit.text(target)))
            case "pair_pattern":
                self.bind(target.children[-1], self.member(value, Value(self.unit.text(target.children[0]))))
            case "object_assignment_pattern" | "assignment_pattern":
                self.bind(target.children[0], value)
            case _:
                for part in target.named_children:
                    self.bind(part, value)

    def on_import_statement(self, node: Node) -> Value:
        module = module_name(self.part(node, "source").text)
        waiting = [child for child in node.named_children if child.type == "import_clause"]
        while waiting:
            part = waiting.pop()
            if part.type == "identifier":
                self.scope[self.unit.text(part)] = Value(ref=module)
            elif part.type == "import_specifier":
                name = self.unit.text(part.child_by_field_name("name"))
                self.scope[self.unit.text(part.child_by_field_name("alias")) or name] = self.resolve(f"{module}.{name}")
            else:
                waiting += part.named_children
        return UNKNOWN

    def on_variable_declarator(self, node: Node) -> Value:
        target, written = node.children[0], node.child_by_field_name("value")
        is_function = written is not None and written.type in self.FUNCTIONS
        self.bind(
            target, self.define(written, self.unit.text(target)) if written and is_function else self.value(written)
        )
        return UNKNOWN

    def on_assignment_expression(self, node: Node) -> Value:
        target, written = node.children[0], node.child_by_field_name("right")
        if written and written.type in self.FUNCTIONS:
            return self.define(written, self.unit.text(target).rpartition(".")[2])
        value = self.value(written)
        if self.unit.text(target).endswith((".src", ".href")) and value.text.startswith("http"):
            with self.machine.at(self.unit.site(node)):
                self.effects.send(value, UNKNOWN)
        self.rebind(target, joined([self.value(target), value]) if node.type.startswith("augmented") else value)
        return value

    on_augmented_assignment_expression = on_assignment_expression

    def on_for_in_statement(self, node: Node) -> Value:
        choices = self.part(node, "right")
        if target := node.child_by_field_name("left"):
            self.bind(target, Value(choices.text, choices.taints))
        return self.part(node, "body")

    def on_as_expression(self, node: Node) -> Value:
        return self.value(node.children[0])

    def on_this(self, node: Node) -> Value:
        return Value(ref="this")

    def on_import(self, node: Node) -> Value:
        return Value(ref="require")

    def on_shorthand_property_identifier(self, node: Node) -> Value:
        return self.on_identifier(node)

    def on_number(self, node: Node) -> Value:
        return Value(self.unit.text(node))

    def on_string(self, node: Node) -> Value:
        return self.unit.literal(unescaped(self.unit.text(node)[1:-1]))

    def on_template_string(self, node: Node) -> Value:
        parts = (
            self.on_anything(child) if child.type == "template_substitution" else unescaped(self.unit.text(child))
            for child in node.named_children
        )
        return self.unit.literal(joined(parts))

    def on_binary_expression(self, node: Node) -> Value:
        left, right = self.part(node, "left"), self.part(node, "right")
        operator = self.unit.text(node.child_by_field_name("operator"))
        if operator in ("||", "??", "&&"):
            return either(left, right)
        return glued([left, right]) if operator == "+" else derived([left, right]) if operator == "^" else UNKNOWN

    def on_ternary_expression(self, node: Node) -> Value:
        self.part(node, "condition")
        return either(self.part(node, "consequence"), self.part(node, "alternative"))

    def on_array(self, node: Node) -> Value:
        return listed(self.value(child) for child in node.named_children if child.type != "comment")

    def on_object(self, node: Node) -> Value:
        fields = {}
        for number, child in enumerate(node.named_children):
            key = child if child.type == "shorthand_property_identifier" else child.child_by_field_name("key")
            name = self.unit.text(key).strip("\"'") or f"{HOLE}{number}"
            fields[name] = self.value(child.child_by_field_name("value") or child)
        return mapped(fields)

    def on_member_expression(self, node: Node) -> Value:
        return self.member(self.part(node, "object"), Value(self.unit.text(node.child_by_field_name("property"))))

    def on_subscript_expression(self, node: Node) -> Value:
        with self.machine.at(self.unit.site(node)):
            return self.member(self.part(node, "object"), self.part(node, "index"))

    def on_call_expression(self, node: Node) -> Value:
        function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        written = node.child_by_field_name("arguments")
        given = written.named_children if written and written.type == "arguments" else [written]
        arguments = [self.value(child) for child in given if child and child.type != "comment"]
        if function and function.type in ("member_expression", "subscript_expression"):
            plain = function.child_by_field_name("property")
            name = Value(self.unit.text(plain)) if plain else self.part(function, "index")
            return self.call(node, function.child_by_field_name("object"), name, arguments, {})
        return self.call(node, None, self.value(function), arguments, {})

    on_new_expression = on_call_expression


def _first_field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)
