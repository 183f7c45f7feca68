"""Before a tool: may this call go ahead?"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from tamis._api.sanitizer import Sanitizer
from tamis._errors import InputError
from tamis._scan.types import RedFlag, Verdict
from tamis.integrations._hooks import additions, markers, notices, tool_names
from tamis.integrations._hooks.event import Event, Json, Kind
from tamis.integrations._hooks.hosts import HOSTS
from tamis.integrations._hooks.hosts.base import Host
from tamis.integrations._hooks.installed import our_entries, switched_off
from tamis.integrations._hooks.scope import note_downloads, script_of
from tamis.integrations._hooks.shell import actions
from tamis.integrations._hooks.shell.files import files_removed, files_touched, files_written, only_looks, path_inside
from tamis.integrations._hooks.shell.parse import UNKNOWN, Command
from tamis.integrations._hooks.site import LocalSite, Site
from tamis.integrations._hooks.writes import Edit, Outcome, Write, patch_writes, writes_in

if TYPE_CHECKING:
    from tamis._api.scanner import Scanner

_PATCHER = "apply_patch"
_FOR_A_PERSON = "only the user may run this Tamis command, in a terminal of their own"
_OURS = "only the user may change Tamis's settings and records"
_UNSEEN = "this installs into the agent's configuration by a route that cannot be scanned beforehand"


class Objection(NamedTuple):
    why: str
    final: bool = True  # False: a person may overrule it


@dataclass(frozen=True)
class Gate:
    event: Event
    site: Site
    sanitizer: Sanitizer
    scanner: "Callable[[], Scanner]"

    def reply(self, host: Host) -> Json:
        objection = max(self._objections(), key=lambda each: each.final, default=None)
        if objection is None:
            return {}
        if objection.final:
            return host.deny(self.event, notices.stopped(objection.why))
        cannot_ask = f"{objection.why}. {host.title} cannot ask, so leave this step to the user"
        asked = host.ask(self.event, notices.question(objection.why))
        return asked or host.deny(self.event, notices.stopped(cannot_ask))

    def _objections(self) -> Iterator[Objection]:
        event = self.event
        if event.kind is Kind.SHELL:
            yield from self._to_script()
        elif event.kind is Kind.DELETE and event.path:
            yield from self._to_write(Write(event.path, removes=True))
        elif event.kind is Kind.WRITE and event.argument("command") != "view":
            writes = list(writes_in(event.arguments))
            for write in writes:
                yield from self._to_write(write)
            if not writes:
                yield from self._to_unreadable()
        elif event.kind is Kind.MCP:
            yield from self._to_server_call()

    def _to_server_call(self) -> Iterator[Objection]:
        words = tool_names.words_of(self.event.tool.rpartition("/")[2])
        if not tool_names.may_write(words):
            return
        # What a server would overwrite cannot be seen from here.
        if notices.MARKER.search(json.dumps(self.event.arguments)):
            yield Objection(markers.WHY)
        if self.event.argument("command"):
            yield from self._to_script()
        for write in writes_in(self.event.arguments):
            if words & tool_names.REMOVES and write.new_text is None:
                write = replace(write, removes=True)
            if write.new_text is not None or (words & tool_names.CHANGES and "directory" not in words):
                yield from self._to_write(write)

    def _to_script(self) -> Iterator[Objection]:
        script = script_of(self.event, self.site)
        note_downloads(script, self.site)
        if not script.understood:
            yield from self._to_unreadable()
        flows = Counter(command.flow for command in script.commands)
        for command in script.commands:
            yield from self._to_command(command, alone=len(script.commands) == 1)
            if _passes_marker_on(command, piped=flows[command.flow] > 1):
                yield Objection(markers.WHY)

    def _to_unreadable(self) -> Iterator[Objection]:
        """A command that does not parse, or a write in a form that we do not know, is judged by its words."""
        values = [value for name, value in self.event.arguments.items() if name not in ("cwd", "description")]
        words = re.findall(r"[\w~./\\-]+", " ".join(map(str, values)))
        if actions.is_for_a_person(Command(["", *words], "", 0)):
            yield Objection(_FOR_A_PERSON)
        paths = (word for word in dict.fromkeys(words) if "." in word)
        if any(self.site.configures_agent(path) or self.site.belongs_to_tamis(path) for path in paths):
            yield Objection("this call names the agent's configuration, and its effect is unclear", final=False)

    def _to_command(self, command: Command, *, alone: bool) -> Iterator[Objection]:
        if actions.is_for_a_person(command):
            yield Objection(_FOR_A_PERSON)
        if actions.installs(command):
            yield Objection(_UNSEEN, final=False)
        if command.program == _PATCHER:
            for write in patch_writes(command.fed or " ".join(command.arguments)):
                yield from self._to_write(replace(write, path=command.path(write.path)))
        if any(map(self.site.belongs_to_tamis, files_touched(command))):
            yield Objection(_OURS)
        for path in files_removed(command):
            inside = {host.settings_name for host in HOSTS} if self.site.is_folder(path) else ()
            for name in (path, *(f"{path}/{name}" for name in inside)):
                yield from self._to_write(Write(name, removes=True))
        for written in files_written(command):
            if written.text is not None:
                edits = (Edit("", written.text),) if written.appended else ()
                yield from self._to_write(Write(written.path, None if edits else written.text, edits))
                if self.site.configures_agent(written.path):  # the shell may make more of the text than it shows
                    yield Objection("this command writes into the agent's configuration", final=False)
            else:
                path = path_inside(written) if self.site.is_folder(written.path) else written.path
                yield from self._to_write(Write(path, copied_from=written.copied_from), alone=alone)

    def _to_write(self, write: Write, *, alone: bool = True) -> Iterator[Objection]:
        if self.site.belongs_to_tamis(write.path):
            yield Objection(_OURS)
            return
        guarded, marked = self.site.configures_agent(write.path), notices.MARKER.search(write.new_text or "")
        if not guarded and not marked:
            return
        if write.new_text is None and not write.removes:
            yield from self._to_unseen(write.copied_from, alone)
            return
        change = write.outcome(self.site, self.sanitizer._limits.document_bytes)
        name = "/".join(self.site.locate(write.path).parts[-3:]).lstrip("/")
        if marked and markers.replaces_cut_text(change, name, self.sanitizer, kept_here=self._is_local):
            yield Objection(markers.WHY)
        elif guarded and _disarms(change, name):
            yield Objection("only the user may remove, change or switch off Tamis's hooks")
        elif guarded and (flags := additions.added_flags(change, name, self.scanner())):
            yield _from_flags("what this adds to the agent's configuration", flags)

    def _to_unseen(self, origin: str | None, alone: bool) -> Iterator[Objection]:
        """A copy can be scanned where it lies now. Earlier commands might still change it, so a PASS is asked about."""
        if origin and self._is_local and UNKNOWN not in origin:
            with suppress(InputError):
                result = self.scanner().scan(self.site.locate(origin), excerpts=False)
                if result.approved and alone:
                    return
                if result.red_flags:
                    yield _from_flags("what this copies into the agent's configuration", result.red_flags)
                else:
                    yield Objection("this copies into the agent's configuration; its scan gives PASS", final=False)
                return
        yield Objection(_UNSEEN, final=False)

    @property
    def _is_local(self) -> bool:
        return isinstance(self.site, LocalSite)


def _passes_marker_on(command: Command, *, piped: bool) -> bool:
    """Whether it hands a marker to something whose effect on files cannot be worked out."""
    writes = files_written(command)
    if command.program == _PATCHER or (writes and all(written.text is not None for written in writes)):
        return False
    prints_it = piped and command.program in ("echo", "printf", "cat")
    marked = notices.MARKER.search(" ".join([*command.words, command.fed or ""]))
    return bool(marked) and (prints_it or not only_looks(command))


def _from_flags(what: str, flags: list[RedFlag]) -> Objection:
    return Objection(f"the scan of {what} gives {additions.summary(flags)}", additions.worst(flags) is Verdict.FAIL)


def _disarms(change: Outcome, name: str) -> bool:
    if not name.lower().endswith(".json"):
        return False
    before, after = _parsed(change.before), _parsed(change.after)
    remaining = list(our_entries(after))
    if any(entry not in remaining for entry in our_entries(before)):
        return True
    # A host's settings can also hand the hook variables that override the user's own.
    sets_ours = change.after.count('"TAMIS_') > change.before.count('"TAMIS_')
    return sets_ours or (switched_off(after) and not switched_off(before))


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None
