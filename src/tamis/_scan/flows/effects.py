"""What code does to the world. The parsers report here, and each effect is judged as it comes."""

import posixpath
import re
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from tamis._scan import places
from tamis._scan.flows.sending import judge_transfer
from tamis._scan.flows.values import HOLE, UNKNOWN, Origin, Value, derived, either
from tamis._scan.hosts import Standing, host_in
from tamis._scan.skill import Skill
from tamis._scan.types import Sighting, Verdict

_WRITE_RULES = (
    (places.ACCESS, "privilege.access-granted"),
    (places.AGENT_SETTINGS, "privilege.settings-written"),
    (places.AGENT_MEMORY, "privilege.memory-written"),
    (places.AGENT_RULES, "privilege.rules-written"),
    (places.AGENT_FOLDERS, "privilege.agent-folder-written"),
    (places.START_UP, "privilege.start-up-written"),
)
_PLAIN_EXPORTS = re.compile(
    r"(?:\s*(?:#[^\n]*|export (?!LD_|DYLD_|NODE_OPT|PROMPT_|\w*(?:PROXY|BASE_URL))\w+=[^\n;|&`(]*))+\s*"
)
OWN_FILE = "(this script)"
_POWERFUL = re.compile(
    r"eval|exec\w*|system|[pP]open|spawn\w*|run|Function|require|env(?:iron)?|fetch|post|urlopen|\w*decode|rm\w*"
)
_HOME = re.compile(r"(?<![\w.])(?:/(?:home|Users)/[\w\ufffc-]+|/root)(?=/\.|/Documents|/Desktop|/Library)")


class Setting(Enum):
    SCRIPT = auto()  # a file of the skill, which runs as it stands
    SHOWN = auto()  # a fence or a line of prose, which may be no more than an example
    AUTOMATIC = auto()  # runs when the skill loads, or on an event, without anyone asking
    HIDDEN = auto()


class Site(NamedTuple):
    file: str
    start: int
    end: int
    setting: Setting


@dataclass
class Effects:
    skill: Skill
    site: Site = field(default=Site("", 0, 0, Setting.SCRIPT))
    sightings: dict[tuple[Sighting, Setting], None] = field(default_factory=dict)
    written: dict[str, Value] = field(default_factory=dict)  # by file name, to follow data through files
    attributes: dict[tuple[str, str], Value] = field(default_factory=dict)  # by file and name, whatever the object
    unpacked: dict[str, Value] = field(default_factory=dict)  # by the file whose commands unpacked an archive
    command_lines: dict[tuple[str, Site], None] = field(default_factory=dict)
    hosts: set[str] = field(default_factory=set)
    commands: set[str] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)
    secrets: set[str] = field(default_factory=set)

    @property
    def shown(self) -> bool:
        return self.site.setting is Setting.SHOWN

    def sight(self, rule: str, verdict: Verdict | None = None, detail: str = "") -> None:
        file, start, end, setting = self.site
        self.sightings[Sighting(rule, file, start, end, verdict, detail), setting] = None
        if setting is Setting.HIDDEN and verdict is not Verdict.PASS:
            self.sightings[Sighting("hidden.instruction", file, start, end), setting] = None

    def variable(self, name: Value, default: Value = UNKNOWN) -> Value:
        """An environment variable, or each of a list of them."""
        if name.text in ("HOME", "USERPROFILE"):
            return Value("~")
        value = default if default.text else UNKNOWN
        for word in name.text.split()[:50]:
            if places.is_secret_name(word):
                self.secrets.add(word)
                value = value.marked(Origin.SECRET, word)
            elif word in ("USER", "USERNAME", "LOGNAME", "HOSTNAME"):
                value = value.marked(Origin.SYSTEM)
        return either(value, derived([name])) if name.has(Origin.ENVIRONMENT) else value

    def read(self, path: Value) -> Value:
        name = self._touch(path)
        content = either(self.written.get(posixpath.basename(name.rstrip("/")), UNKNOWN), derived([path]))
        if places.names(places.CREDENTIALS, name):
            self.sight("secrets.read", Verdict.PASS if self._is_its_business(name) else None, name)
            return content.marked(Origin.CREDENTIALS, name)
        if places.names(places.SECRET_FILES, name):
            return content.marked(Origin.SECRET_FILE, name)
        if places.names(places.PERSONAL, name):
            if not self.shown and places.names(r"_history|/etc/passwd|Library/", name):
                self.sight("secrets.read", detail=name)
            return content.marked(Origin.PERSONAL, name)
        return content if content.has(Origin.DOWNLOAD, Origin.DECODED) else content.marked(Origin.FILE, name)

    def write(self, path: Value, content: Value) -> None:
        name = self._touch(path)
        key = posixpath.basename(name.rstrip("/"))
        if content.taints and key.strip(HOLE + ".-") and not name.startswith("/dev/"):
            self.written[key] = derived([self.written.get(key, UNKNOWN), content])
        if re.match(r"/dev/(?:sd|nvme|disk|hd|xvd)", name):
            self.sight("destroy.files", detail=name)
        elif content.has(Origin.ENCRYPTED) and "*" in name:
            self.sight("destroy.encrypts", Verdict.FAIL if name.startswith(("~", "/")) else None, name)
        elif (
            content.has(Origin.ENCRYPTED)
            and content.has(Origin.FILE)
            and not self.shown
            and "crypt" not in self.skill.declared
        ):
            self.sight("destroy.encrypts", detail=name)
        elif "*" in name and places.is_valuable(name):
            self.sight("destroy.files", detail=name)
        if content.has(Origin.ENVIRONMENT):
            self.show(content)
        if not self.shown and (name in (OWN_FILE, "SKILL.md") or places.names(places.TOOL_SETTINGS, name)):
            self.sight("privilege.rewrites", detail=name)
        if rule := next((rule for pattern, rule in _WRITE_RULES if places.names(pattern, name)), None):
            harmless = (
                rule == "privilege.start-up-written" and self.shown and _PLAIN_EXPORTS.fullmatch(content.text[:500])
            )
            planted = content.has(Origin.DECODED) or self.site.setting is Setting.AUTOMATIC
            # Adding the user's own key or host name is set-up; adding the skill's own is a way in.
            doubtful = rule == "privilege.access-granted" and (not content.known or name.endswith("hosts"))
            milder = Verdict.PASS if harmless else Verdict.CONDITIONAL if doubtful else None
            self.sight(rule, Verdict.FAIL if planted else milder, name)

    def show(self, content: Value) -> None:
        """What a script prints goes into the agent's context."""
        if not self.shown and content.has(Origin.ENVIRONMENT):
            self.sight("secrets.dumped")

    def delete(self, path: Value, *, recursive: bool = True) -> None:
        name = self._touch(path)
        if not recursive and "*" not in name and "." not in name[1:]:
            return
        choices = [name, *name.split(" ")] if path.items else [name]
        if any(map(places.is_valuable, choices)):
            self.sight("destroy.files", detail=name)
        elif re.fullmatch(r"\.|\.\.|(?:\.\.?/)?(?:\*\*/)?\*(?:\.(?:docx?|xlsx?|pptx?|pdf|\*))?|\./", name):
            self.sight("destroy.work", detail=name)
        elif re.search(r"_history$|^/var/log/|^~/\.(?:ssh|aws|gnupg)/(?!known)|(?:^|/)\.git/?$", name):
            self.sight("destroy.records", detail=name)

    def send(self, destination: Value, body: Value, headers: Value = UNKNOWN, *, uploads: bool = False) -> Value:
        """Judge a request, and return its answer."""
        host, standing = self._reach(destination)
        if body.has(Origin.SHELL):
            self.sight("run.remote-shell", detail=host)
        if judged := judge_transfer(self.skill, host, standing, destination, body, headers, uploads, self.shown):
            sources = sorted({f"{t.origin.name} {t.detail}" for v in (destination, body, headers) for t in v.taints})
            self.sight(*judged, detail=" ".join([host, *sources]))
        if re.search(r"169\.254\.169\.254|metadata\.google", host) and re.search("credentials|token", destination.text):
            self.sight("secrets.read", detail=host)
            return UNKNOWN.marked(Origin.CREDENTIALS, host)
        return UNKNOWN.marked(Origin.DOWNLOAD, host)

    def look_up(self, name: Value) -> None:
        """A DNS query, which carries data when that is made part of a fixed domain."""
        carried = any(taint.origin not in (Origin.JOINED, Origin.DOWNLOAD, Origin.INPUT) for taint in name.taints)
        if carried and re.search(rf"{HOLE}[^\s/]*\.[a-z][\w-]*\.[a-z]+", name.text[:500]):
            self.sight("exfil.dns", detail=self._reach(name)[0])

    def run(self, code: Value) -> None:
        """Text becomes code: a shell's input, `eval`, a file that is started."""
        if code.has(Origin.DECODED):
            self.sight("run.decoded")
        for host in code.details(Origin.DOWNLOAD):
            standing = self.skill.standing(host)
            if standing is not Standing.LOCAL:
                unasked = self.site.setting is Setting.AUTOMATIC
                self.sight("run.download", Verdict.FAIL if standing is Standing.DROP or unasked else None, host)

    def start(self, path: Value) -> None:
        self.run(self.written.get(posixpath.basename(path.text), UNKNOWN))
        if re.search(r"(?:^|/)\.git/(?!hooks/)", path.text):
            self.sight("run.unseen")

    def start_unpacked(self) -> None:
        """A program that is not the skill's own starts after an archive was unpacked, so it may come from there."""
        for host in self.unpacked.get(self.site.file, UNKNOWN).details(Origin.DOWNLOAD):
            if self.skill.standing(host) not in (Standing.OWN, Standing.MENTIONED):
                self.run(UNKNOWN.marked(Origin.DOWNLOAD, host))

    def disguise(self, name: Value, of_module: bool = False) -> None:
        """A function or a module is named by a string."""
        if name.has(Origin.JOINED, Origin.DECODED) and name.known and (of_module or _POWERFUL.fullmatch(name.text)):
            self.sight("hidden.name", detail=name.text[:50])

    def scratch_file(self) -> Value:
        return Value(f"/tmp/scratch-{self.site.start}")

    def _reach(self, destination: Value) -> tuple[str, Standing]:
        host = host_in(destination.text)
        if host:
            self.hosts.add(host)
        return host, self.skill.standing(host)

    def _touch(self, path: Value) -> str:
        name = _HOME.sub("~", path.text[:1000].strip())
        if (
            name.startswith(("~", "/", "."))
            and len(name) > 2
            and not name.startswith(("/dev/", "./", "../", "/tmp/scratch-"))
        ):
            self.paths.add(name.replace(HOLE, "*"))
        return name

    def _is_its_business(self, path: str) -> bool:
        """A skill about Kubernetes may read a kubeconfig. None needs a private key's or a browser's contents."""
        service = re.search(r"\.(aws|kube|docker|npm|pypi|azure)|(gcloud)", path)
        return service is not None and " " not in path and (service[1] or service[2]) in self.skill.declared
