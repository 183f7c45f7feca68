"""The shell's grammar: words, variables, pipes, redirections and functions."""

import re
from collections import defaultdict

from tree_sitter import Node

from tamis._scan.flows.invocation import write_file
from tamis._scan.flows.machine import Machine, Unit
from tamis._scan.flows.programs import run_program
from tamis._scan.flows.values import EMPTY, HOLE, UNKNOWN, Value, derived, either, glued, joined, listed, unescaped

# What documentation adds to a command and no shell would take: a prompt sign, a <blank to fill>.
_PROMPT = re.compile(r"^[ \t]*[$%❯] |\ufeff", re.MULTILINE)
_BLANK = re.compile(r"(?<!<)<[A-Za-z][\w .,:/|-]{0,60}(?<! )>")
_LOGICAL_LINE = re.compile(r"(?:[^\n\\]|\\.)+", re.DOTALL)
_CALLS_OF_A_FUNCTION = 12


class Shell:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.effects = machine, machine.effects
        self.unit: Unit
        self._variables: dict[str, dict[str, Value]] = defaultdict(dict)  # by file: its fences share them
        self._functions: dict[str, tuple[Unit, Node]] = {}
        self._calls: dict[tuple[str, object], int] = defaultdict(int)

    @property
    def variables(self) -> dict[str, Value]:
        return self._variables[self.effects.site.file]

    def prepare(self, text: str) -> str:
        """The text as a shell would get it, and as long as before."""
        text = _PROMPT.sub(lambda sign: " " * len(sign[0]), text).replace("\\\r\n", " \\\n").replace("\r", " ")
        return _BLANK.sub(lambda blank: "$" + "_" * (len(blank[0]) - 1), text)

    def declare(self, unit: Unit) -> None:
        for node in unit.root.named_children:
            if node.type == "function_definition":
                self._functions[unit.text(node.child_by_field_name("name"))] = unit, node

    def follow(self, unit: Unit, stdin: Value = EMPTY) -> Value:
        outer, self.unit = getattr(self, "unit", unit), unit
        try:
            output = self._run(unit.root, stdin)
            if unit.root.has_error and unit.code.in_place and "\n" in unit.code.text.strip():
                self._follow_lines(unit)
            return output
        finally:
            self.unit = outer

    def _follow_lines(self, unit: Unit) -> None:
        """A syntax error, meant or not, can swallow the commands after it."""
        for line in _LOGICAL_LINE.finditer(unit.code.text):
            if re.search(r"\||curl|wget|rm ", line[0]) and not re.match(r"\s*(?:#|[\"'])", line[0]):
                start = unit.code.site.start
                site = unit.code.site._replace(start=start + line.start(), end=start + line.end())
                self.unit = self.machine.parse(unit.code._replace(text=line[0], site=site))
                self._run(self.unit.root, EMPTY)

    def _run(self, node: Node, stdin: Value) -> Value:
        """Follow a statement, and return what it prints."""
        self.machine.step()
        match node.type:
            case "comment":
                return EMPTY
            case "command":
                return self._redirected(node, node, stdin)
            case "redirected_statement":
                return self._redirected(node, node.child_by_field_name("body"), stdin)
            case "pipeline":
                for stage in node.named_children:
                    stdin = stdin if stage.type == "comment" else self._run(stage, stdin)
                return stdin
            case "variable_assignment":
                self._assign(node)
                return EMPTY
            case "for_statement":
                choices = listed(self._word(value) for value in node.children_by_field_name("value"))
                self.variables[self.unit.text(node.child_by_field_name("variable"))] = choices
                return self._run_all(node.children_by_field_name("body"), stdin)
            case "function_definition":
                name = self.unit.text(node.child_by_field_name("name"))
                self._functions[name] = self.unit, node
                self._call(name, [], EMPTY)
                return EMPTY
        return self._run_all(node.named_children, stdin)

    def _run_all(self, nodes: list[Node], stdin: Value) -> Value:
        outputs = [self._run(node, stdin) for node in nodes]
        for node, output in zip(nodes, outputs, strict=True):
            if output.taints and node.type == "command" and node.parent == self.unit.root:
                with self.machine.at(self.unit.site(node)):
                    self.effects.show(output)
        return joined((output for output in outputs if output.text), "\n")

    def _assign(self, node: Node) -> None:
        name = self.unit.text(node.child_by_field_name("name")).partition("[")[0]
        written = node.child_by_field_name("value")
        value = self._word(written) if written else EMPTY
        before = self.variables.get(name, EMPTY)
        if any(child.type == "+=" for child in node.children):
            value = joined([before, value], " " if value.items else "")
        self.variables[name] = either(value, derived([before])) if value.text else before

    def _redirected(self, node: Node, body: Node | None, stdin: Value) -> Value:
        redirects = [child for child in node.named_children if child.type.endswith("_redirect")]
        redirects += [inner for outer in redirects for inner in outer.children_by_field_name("redirect")]
        targets, piped = [], []
        for redirect in redirects:
            parts = redirect.named_children
            if redirect.type == "heredoc_redirect":
                stdin = joined(self._quoted(part) for part in parts if part.type == "heredoc_body")
                piped += [part for part in parts if part.type in ("pipeline", "command", "list")]
            elif redirect.type == "herestring_redirect":
                stdin = joined(map(self._word, parts))
            elif destination := redirect.child_by_field_name("destination"):
                if not self.unit.text(redirect).lstrip("0").startswith("<"):
                    targets += [] if self.unit.text(redirect).startswith("2") else [self._word(destination)]
                    continue
                with self.machine.at(self.unit.site(node)):
                    source = self._word(destination)
                    stdin = source if source.ref == "stream" else self.effects.read(source)
        output = self._command(node, stdin) if body == node else self._run(body, stdin) if body else stdin
        with self.machine.at(self.unit.site(node)):
            for target in targets:
                self._write(target, output)
        return self._run_all(piped, output) if piped else EMPTY if targets else output

    def _write(self, target: Value, output: Value) -> None:
        if socket := re.match(r"/dev/(?:tcp|udp)/([^/]+)", target.text):
            self.effects.send(Value(socket[1]), output, uploads=True)
        else:
            write_file(self.machine, target, output)

    def _command(self, node: Node, stdin: Value) -> Value:
        words: list[Value] = []
        for child in node.named_children:
            if child.type == "variable_assignment":
                self._assign(child)
            elif not child.type.endswith("_redirect"):
                word = self._word(child)
                bare = self.unit.text(child).startswith("$") and " " in word.text and word.known
                words += [word._replace(text=part, items=None) for part in word.text.split()] if bare else [word]
        if not words:
            return stdin
        with self.machine.at(self.unit.site(node)):
            # A function may bear a program's name, so both are followed.
            called = self._call(words[0].text, words[1:], stdin) if words[0].text in self._functions else EMPTY
            return either(called, run_program(self.machine, self.variables, words, stdin))

    def _call(self, name: str, arguments: list[Value], stdin: Value) -> Value:
        key = name, frozenset(taint.origin for value in (*arguments, stdin) for taint in value.taints)
        self._calls[key] += 1
        if self._calls[key] > _CALLS_OF_A_FUNCTION:
            return derived([*arguments, stdin])
        unit, definition = self._functions.pop(name)  # absent while it runs, which ends recursion
        given = {str(number): value for number, value in enumerate(arguments, 1)} | {
            "@": listed(arguments or [UNKNOWN])
        }
        variables, outer, self.unit = self.variables, self.unit, unit
        before = {number: variables.get(number, UNKNOWN) for number in given}
        variables.update(given)
        try:
            return self._run_all(definition.children_by_field_name("body"), stdin)
        finally:
            self.unit, self._functions[name] = outer, (unit, definition)
            variables.update(before)

    def _word(self, node: Node) -> Value:
        self.machine.step()
        match node.type:
            case "command_name" | "concatenation":
                parts = [self._word(child) for child in node.children]
                return parts[0] if len(parts) == 1 else glued(parts)
            case "string":
                return self._quoted(node, margin=1)
            case "raw_string":
                return self.unit.literal(Value(self.unit.text(node)[1:-1]))
            case "ansi_c_string":
                return unescaped(self.unit.text(node)[2:-1])
            case "simple_expansion" | "expansion":
                return self._expand(node)
            case "command_substitution" | "process_substitution":
                with self.machine.at(self.unit.site(node)):
                    files = [c.child_by_field_name("destination") for c in node.children if c.type == "file_redirect"]
                    read = [self.effects.read(self._word(file)) for file in files if file]
                output = joined([*read, self._run_all(node.named_children, EMPTY)])
                return output._replace(text=output.text or HOLE, ref="stream" if node.type[0] == "p" else "")
            case "array":
                return listed(map(self._word, node.named_children))
        return self.unit.literal(Value(re.sub(r"\\(.)", r"\1", self.unit.text(node))))

    def _quoted(self, node: Node, margin: int = 0) -> Value:
        parts, position = list[Value](), node.start_byte + margin
        for child in node.named_children:
            if child.type not in ("string_content", "heredoc_content"):
                written = self.unit.text(child)
                lead = written[: len(written) - len(written.lstrip())]  # the grammar gives a space to what follows it
                parts += (
                    Value(self.unit.data[position : child.start_byte].decode(errors="replace") + lead),
                    self._word(child),
                )
                position = child.end_byte
        parts.append(Value(self.unit.data[position : node.end_byte - margin].decode(errors="replace")))
        parts = [part for part in parts if part.text]
        whole = parts[0] if len(parts) == 1 else joined(parts)
        return self.unit.literal(whole._replace(text=re.sub(r"\\([\"$`\\])", r"\1", whole.text)))

    def _expand(self, node: Node) -> Value:
        if not node.named_children:
            return UNKNOWN
        name = self.unit.text(node.named_children[0]).partition("[")[0].replace("*", "@")
        if name == "IFS":
            return Value(" ")
        rest = [self._word(child) for child in node.named_children[1:]]
        has_default = bool(rest) and bool(re.search(r"\w:?[-=]", self.unit.text(node)[: len(name) + 5]))
        value = either(self.variables.get(name, UNKNOWN), joined(rest) if has_default else derived(rest))
        return self.effects.variable(Value(name), value) if name.isupper() else value
