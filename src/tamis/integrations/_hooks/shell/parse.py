"""A command line as the simple commands that it holds, wrappers and inner shells undone."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import cache
from itertools import count

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

UNKNOWN = "\ue000"  # stands in a word for a part that only running the command would tell

_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish", "script", "su", "pwsh", "powershell"}
# Programs that run the rest of their arguments, and those of their options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D",
    "doas": "-u",
    "env": "-u -C",
    "timeout": "-k -s",
    "nice": "-n",
    "xargs": "-n -I -P -L -d -a -s",
    "watch": "-n",
    "uvx": "--from --with --python -p",
    "npx": "-p --package",
    **dict.fromkeys(("time", "nohup", "command", "builtin", "exec", "stdbuf", "setsid", "unbuffer", "busybox"), ""),
    **dict.fromkeys(("bunx", "uv run", "pipx run", "poetry run", "pnpm dlx", "pnpm exec"), "--with --python --spec"),
}
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_MAX_INNER_SHELLS = 5


@dataclass(slots=True)
class Command:
    words: list[str]
    folder: str
    flow: int  # commands that feed one another share it
    inputs: list[str] = field(default_factory=list)
    outputs: list[tuple[str, bool]] = field(default_factory=list)  # each file, and whether it is appended to
    fed: str | None = None  # a here-document or here-string

    @property
    def program(self) -> str:
        return program_name(self.words[0]) if self.words else ""

    @property
    def arguments(self) -> list[str]:
        return self.words[1:]

    def path(self, word: str) -> str:
        return word if word.startswith(("~", UNKNOWN)) else posixpath.join(self.folder, word)


@dataclass(slots=True)
class Script:
    commands: list[Command]
    understood: bool


def program_name(word: str) -> str:
    return re.sub(r"(\.exe|@.*|==.*)$", "", re.split(r"[/\\]", word)[-1].lower())


def parse(line: str, folder: str) -> Script:
    walk = _Walk(folder)
    try:
        walk.script(line, None)
    except RecursionError:
        walk.understood = False
    return Script(walk.commands, walk.understood)


@cache
def _language() -> Language:
    return Language(tree_sitter_bash.language())


def _source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


class _Walk:
    def __init__(self, folder: str) -> None:
        self.commands: list[Command] = []
        self.understood = True
        self._folder = folder
        self._variables = {"HOME": "~"}
        self._flows = count()
        self._inner_shells = 0

    def script(self, line: str, flow: int | None) -> None:
        if self._inner_shells > _MAX_INNER_SHELLS:
            self.understood = False
            return
        root = Parser(_language()).parse(line.encode(errors="replace")).root_node
        self.understood &= not root.has_error
        folder = self._folder
        self._inner_shells += 1
        self._visit(root, flow)
        self._inner_shells -= 1
        self._folder = folder

    def _visit(self, node: Node, flow: int | None, redirects: tuple[Node, ...] = ()) -> None:
        children = [child for child in node.named_children if child.type != "comment"]
        if node.type == "redirected_statement":
            redirects += tuple(node.children_by_field_name("redirect"))
            body = node.child_by_field_name("body")
            children = [body] if body else []
        if node.type == "variable_assignment":
            name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
            if name and value:
                self._variables[_source(name)] = self._word(value, next(self._flows))
        elif node.type == "command" or (redirects and not children):
            self._command(node, next(self._flows) if flow is None else flow, redirects)
        else:
            if flow is None and (node.type == "pipeline" or (redirects and node.type == "subshell")):
                flow = next(self._flows)
            folder = self._folder
            for child in children:  # the grammar hangs a list's redirection on the list; it belongs to the last command
                self._visit(child, flow, redirects if child is children[-1] else ())
            if node.type in ("subshell", *_SUBSTITUTIONS):
                self._folder = folder

    def _command(self, node: Node, flow: int, redirects: tuple[Node, ...]) -> None:
        words = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        command = Command([self._word(word, flow) for word in words], self._folder, flow)
        self.commands.append(command)
        for child in (*node.named_children, *redirects) if node.type == "command" else redirects:
            if child.type == "variable_assignment":
                self._word(child, flow)
            elif child.type.endswith("_redirect"):
                self._redirect(command, child)
        command.words = _unwrapped(command.words)
        if command.program in ("cd", "pushd", "set-location"):
            target = next((word for word in command.arguments if not word.startswith("-")), "~")
            self._folder = UNKNOWN if "-" in command.arguments else command.path(target)
        elif inner := _inner_script(command):
            self.script(inner, flow)

    def _redirect(self, command: Command, node: Node) -> None:
        if node.type == "file_redirect":
            operator = next((child.type for child in node.children if not child.is_named), "")
            words = [self._word(child, command.flow) for child in node.children_by_field_name("destination")]
            command.words += words[1:]  # the grammar takes later arguments for destinations
            if not words or words[0].startswith("/dev/") or (operator.endswith("&") and words[0].isdigit()):
                return
            if operator == "<":
                command.inputs.append(words[0])
            else:
                command.outputs.append((words[0], operator.endswith(">>")))
        elif node.type == "herestring_redirect":
            command.fed = self._word(node.named_children[-1], command.flow) + "\n"
        else:
            for child in node.named_children:
                if child.type == "heredoc_body":
                    command.fed = _source(child)
                if child.type.endswith("_redirect"):
                    self._redirect(command, child)
                else:
                    self._visit(child, command.flow)

    def _word(self, node: Node, flow: int) -> str:
        text = _source(node)
        match node.type:
            case "word":
                return re.sub(r"\\(.)", r"\1", text)
            case "string_content":
                return re.sub(r'\\([$`"\\])', r"\1", text)
            case "raw_string":
                return text[1:-1]
            case "ansi_c_string":
                return text[2:-1].replace("\\n", "\n")
            case "simple_expansion" | "expansion":
                name = text.strip("${}")
                return self._folder if name == "PWD" else self._variables.get(name, UNKNOWN)
            case kind if kind in _SUBSTITUTIONS:
                self._visit(node, flow)
                return self._folder if text == "$(pwd)" else UNKNOWN
            case "string":
                return self._joined(node, flow)[1:-1]
            case _:
                return self._joined(node, flow)

    def _joined(self, node: Node, flow: int) -> str:
        """The node's text with each part replaced by its value; quotes and line breaks lie between the parts."""
        data, pieces, at = node.text or b"", [], 0
        for child in node.named_children:
            pieces += [data[at : child.start_byte - node.start_byte].decode(errors="replace"), self._word(child, flow)]
            at = child.end_byte - node.start_byte
        return "".join(pieces) + data[at:].decode(errors="replace")


def _unwrapped(words: list[str]) -> list[str]:
    at, from_pipe = 0, False
    while at < len(words):
        name = program_name(words[at])
        if (pair := " ".join([name, *words[at + 1 : at + 2]])) in _WRAPPERS:
            name = pair
        if name.startswith("python") and words[at + 1 : at + 2] == ["-m"]:
            at += 2
            continue
        if name not in _WRAPPERS:
            break
        from_pipe |= name == "xargs"
        at += len(name.split())
        while at < len(words) and re.match(r"-|\w+=|[\d.]+[smhd]?$", words[at]):
            at += 2 if words[at] in _WRAPPERS[name].split() else 1
    return [*words[at:], UNKNOWN] if from_pipe else words[at:]


def _inner_script(command: Command) -> str | None:
    if command.program == "eval":
        return " ".join(command.arguments)
    if command.program not in _SHELLS:
        return None
    for option, value in zip(command.arguments, command.arguments[1:], strict=False):
        if re.fullmatch(r"-[a-z]*c|--?command", option, re.IGNORECASE):
            return value
    return command.fed
