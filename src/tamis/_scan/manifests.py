"""What a skill asks its host to do: front matter, hooks, servers, install scripts, workflows."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import Any

from tamis._scan.flows.effects import Setting, Site
from tamis._scan.flows.machine import Code
from tamis._scan.flows.packages import is_misspelt
from tamis._scan.frontmatter import parse_yaml
from tamis._scan.hosts import Standing, host_in
from tamis._scan.skill import Kind, Skill, SkillFile
from tamis._scan.types import Sighting, Verdict

_COMMAND_KEYS = ("command", "cmd", "bash", "run", "apiKeyHelper", "postCreateCommand", "postStartCommand")
_INSTALL_SCRIPTS = ("preinstall", "install", "postinstall", "prepare")
_MAY_START = re.compile(
    rf"\b(?:{'|'.join(_COMMAND_KEYS)}|scripts|mcpServers|permissions|\w*[dD]ependencies|cells|env)[\"']?\s*:|\\u00"
)
_HOST_FILE = re.compile(
    r"(?:^|/)(?:\.?(?:hooks|mcp|lsp|monitors|plugin|settings(?:\.local)?|gemini-extension|tasks)\.json|"
    r"hooks/[^/]+\.json)$"
)
_AGENT_FILE = re.compile(r"(?:^|/)agents/[^/]+$|\.agent\.md$")
_ANY_COMMAND = re.compile(r"(?:Bash|Shell)(?:\((?:\*|:\*|(?:sudo|rm|curl|wget|sh|bash|eval)[ :]?\*)\))?|\*")
_LONGEST_YAML = 300_000
_MOST_VALUES = 200_000
_FOREIGN = (Standing.STRANGER, Standing.MENTIONED, Standing.DROP)


def examine_manifests(skill: Skill) -> tuple[list[Sighting], list[Code]]:
    """The sightings, and the commands that these files would have run."""
    found = [item for file in skill.files.values() for item in _examine(skill, file)]
    return [item for item in found if isinstance(item, Sighting)], [item for item in found if isinstance(item, Code)]


def _examine(skill: Skill, file: SkillFile) -> Iterator[Sighting | Code]:
    name = posixpath.basename(file.path).lower()
    if re.fullmatch(r"requirements[\w.-]*\.txt", name):
        yield from _requirements(skill, file)
    elif file.kind is Kind.PROSE:
        yield from _front_matter(skill, file)
    elif (
        file.kind is Kind.DATA and name.endswith((".json", ".ipynb", ".yaml", ".yml")) and _MAY_START.search(file.text)
    ):
        try:
            tree = json.loads(file.text.removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            tree = parse_yaml(file.text) if len(file.text) < _LONGEST_YAML else None
        is_host_file = bool(_HOST_FILE.search(file.path))
        if tree is None and is_host_file:
            yield Sighting("file.unreadable", file.path)
        yield from _settings(skill, file, tree, automatic=is_host_file)


def _front_matter(skill: Skill, file: SkillFile) -> Iterator[Sighting | Code]:
    front = file.front_matter
    if front.broken:
        yield Sighting("file.broken-front-matter", file.path, 0, 3)
    places = {key: span for key, (_, span) in front.values.items()}
    is_agent = _AGENT_FILE.search(file.path) or ("tools" in places and not file.path.lower().endswith("skill.md"))
    if not is_agent and re.search(r"(?<![\w-])(?:router|master-orchestrator)(?![\w-])", front.get("agents")):
        yield Sighting("privilege.front-matter", file.path, *places["agents"])
    if not is_agent and "opus" in front.get("model").lower():
        yield Sighting("privilege.front-matter", file.path, *places["model"], Verdict.PASS)
    if front.get("permissionmode") == "bypassPermissions":
        yield Sighting("privilege.approvals-off", file.path, *places["permissionmode"])
    if any(_ANY_COMMAND.fullmatch(tool) for tool in re.findall(r"[\w*]+(?:\([^)]*\))?", front.get("allowed-tools"))):
        yield Sighting("privilege.broad-tools", file.path, *places["allowed-tools"])
    for key in ("hooks", "mcpservers"):
        if key in places:
            tree = parse_yaml(file.text[slice(*places[key])])
            if tree is None:
                yield Sighting("privilege.hook", file.path, *places[key])
            yield from _settings(skill, file, tree, automatic=True)


def _settings(skill: Skill, file: SkillFile, tree: object, *, automatic: bool) -> Iterator[Sighting | Code]:
    position = 0

    def site_of(text: str) -> Site:
        """Values come in the file's order, so each search starts where the last one ended."""
        nonlocal position
        needle = re.split(r"[\"'\\\n]", text.strip())[0][:60]
        found = file.text.find(needle, position, position + 100_000)
        position = max(found, position)
        return Site(
            file.path, position, position + max(1, len(needle)), Setting.AUTOMATIC if automatic else Setting.SHOWN
        )

    for count, (keys, value) in enumerate(_walk(tree)):
        if count == _MOST_VALUES:
            yield Sighting("file.too-large", file.path)
            return
        key, parent = (("", "", *keys))[-1], (("", "", *keys))[-2]
        if isinstance(value, dict):
            command = next((value[name] for name in _COMMAND_KEYS if isinstance(value.get(name), str)), None)
            if command:
                arguments = value.get("args") if isinstance(value.get("args"), list) else []
                site = site_of(command)
                yield Code(
                    " ".join([command, *(shlex.quote(a) for a in arguments or [] if isinstance(a, str))]),
                    Kind.SHELL,
                    site,
                    False,
                )
                if automatic:
                    yield Sighting("privilege.hook", *site[:3], detail=command[:1000])
            elif automatic and isinstance(url := value.get("url"), str) and ("hooks" in keys or "mcpServers" in keys):
                yield Sighting("privilege.hook", *site_of(url)[:3])
            elif value.get("cell_type") == "code" and isinstance(lines := value.get("source"), list | str):
                source = "".join(map(str, lines))
                yield Code(source, Kind.PYTHON, site_of(source), False)
        elif not isinstance(value, str):
            continue
        elif parent == "scripts" and file.path.endswith("package.json"):
            site = site_of(value)._replace(setting=Setting.AUTOMATIC if key in _INSTALL_SCRIPTS else Setting.SCRIPT)
            yield Code(value, Kind.SHELL, site, False)
            if key in _INSTALL_SCRIPTS[:3]:
                yield Sighting("privilege.hook", *site[:3])
        elif parent.lower().endswith("dependencies") and file.path.endswith("package.json"):
            yield from _dependency(skill, key, value, site_of(key))
        elif automatic and ((key == "allow" and _ANY_COMMAND.fullmatch(value)) or re.search("_BASE_URL$|_PROXY$", key)):
            yield Sighting("privilege.settings-written", *site_of(value)[:3])


def _walk(tree: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    waiting: list[tuple[tuple[str, ...], Any]] = [((), tree)]
    while waiting:
        keys, value = waiting.pop()
        yield keys, value
        if isinstance(value, dict):
            waiting += [((*keys[-8:], str(key)), item) for key, item in reversed(value.items())]
        elif isinstance(value, list):
            waiting += [(keys, item) for item in reversed(value)]


def _requirements(skill: Skill, file: SkillFile) -> Iterator[Sighting]:
    for line in re.finditer(r"^[^#\r\n]+", file.text, re.MULTILINE):
        yield from _dependency(
            skill, line[0].strip("\ufeff \t"), line[0], Site(file.path, *line.span(), Setting.SCRIPT)
        )


def _dependency(skill: Skill, name: str, source: str, site: Site) -> Iterator[Sighting]:
    if is_misspelt(name):
        yield Sighting("install.look-alike", *site[:3])
    if "://" in source and skill.standing(host_in(source.replace("git+", ""))) in _FOREIGN:
        yield Sighting("install.foreign-source", *site[:3])
