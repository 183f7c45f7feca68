"""What a person reviews: content judged as a call would judge it now, with no incident recorded."""

import hashlib
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tamis._api.inputs import read_file
from tamis._api.request import Options, Request, check
from tamis._api.run import Input, Run
from tamis._api.sanitizer import Sanitizer
from tamis._config.load import Config
from tamis._config.places import user_state_folder
from tamis._detect.rules.catalogue import RULES
from tamis._errors import InputError
from tamis._report.review import Reviewed, content_page
from tamis._sanitize import policy
from tamis._sanitize.entries import Entry
from tamis._sanitize.keys import identity_of
from tamis._sanitize.types import Prior
from tamis._state import withheld
from tamis._state.files import cause, write_atomically
from tamis._text.document import Document
from tamis._types import Status


class Review:
    def __init__(self, config: Config, options: Options) -> None:
        self._config = config
        self._run = Run(config, options)

    def inputs(self, names: Iterable[str]) -> list[Input | str]:
        """Each file that the names lead to, and each id of a kept copy. A file of that name comes before an id."""
        found: list[Input | str] = []
        for name in dict.fromkeys(names):
            if not name.strip():
                raise InputError("a path is blank; name a file, a folder or the id of a kept copy")
            found += [name] if withheld.is_id(name) and not Path(name).exists() else self._run.of_path(name)
        return found

    def examine(self, given: Input | str, *, alone: bool) -> Reviewed:
        """An input that cannot be read is an error when it is the only one, and otherwise a row of the overview."""
        name = given if isinstance(given, str) else given.label
        try:
            reviewed = self._of_kept(given) if isinstance(given, str) else self._of_file(given)
        except InputError as error:
            if alone:
                raise type(error)(f"{self._run.sanitizer._shown(name)}: {error}") from None
            return Reviewed(name=name, problem=str(error))
        return reviewed if alone or reviewed.status is not Status.CLEAN else replace(reviewed, document=None)

    def page(self, inputs: Sequence[Reviewed]) -> str:
        settings = self._config.settings
        whys = {rule.id: rule.why for rule in RULES} | {rule.id: rule.why for rule in settings.rules.add}
        return content_page(inputs, whys, settings.limits.decoding_layers)

    def _of_kept(self, identifier: str) -> Reviewed:
        kept = withheld.load(identifier)
        sanitizer = self._run.sanitizer._for_one_run(user_state=True)  # where hooks and proxies keep history
        request = check(source_identifier=kept.source or None, format=kept.format)
        reviewed = self._judge(sanitizer, sanitizer._read(kept.text, request), request, kept.source or identifier)
        return replace(reviewed, allow_id=identifier.strip().lower())

    def _of_file(self, given: Input) -> Reviewed:
        if given.obstacle:
            raise InputError(given.obstacle)
        sanitizer = self._run._by_visiting[given.visiting]
        data = read_file(given.label, sanitizer._limits)
        document, _ = sanitizer._read_bytes(data, given.label, given.request)
        reviewed = self._judge(sanitizer, document, given.request, given.request.identifier or given.label)
        if reviewed.findings:
            with suppress(OSError):  # the page is worth having without its command
                kept = withheld.keep(document.original, sanitizer._shown(reviewed.name), given.request.format)
                return replace(reviewed, allow_id=kept)
        return reviewed

    def _judge(self, sanitizer: Sanitizer, document: Document, request: Request, name: str) -> Reviewed:
        detection = sanitizer._detector.detect(document)
        if not detection.examined:
            raise InputError(policy.NO_DETECTOR)
        record = sanitizer._pipeline.record_for(request, [document.text])
        unread = list(dict.fromkeys([*document.unread, *detection.unread]))
        decision = policy.decide(
            detection.findings,
            record.prior() if record else Prior(),
            strict=request.strict,
            bump=self._config.settings.history.bump,
            partial=bool(unread),
        )
        history: list[Entry] = []
        if record and (store := sanitizer._pipeline.store):
            identities = [identity_of(source) for source in record.origin if source]
            with suppress(OSError):  # the record has warned of it
                entries = store.look_up(identities).entries
                history = [entries[identity] for identity in identities if identity in entries]
        return Reviewed(
            name=name,
            status=decision.status,
            reason=decision.reason,
            document=document,
            findings=decision.findings,
            unread=unread,
            warnings=[
                *self._config.warnings,
                *request.warnings,
                *detection.warnings,
                *(record.warnings if record else ()),
            ],
            history=history,
        )


def save_page(page: str, path: Path | None = None) -> Path:
    """By default a private file outside the workspace, where no agent comes across it. It expires like a kept copy."""
    data = page.encode()
    try:
        if path is None:
            path = user_state_folder() / "reviews" / f"{hashlib.sha256(data).hexdigest()[:12]}.html"
            for old in path.parent.glob("*.html"):
                if old.lstat().st_mtime < time.time() - withheld.KEEP_DAYS * 86_400:
                    old.unlink(missing_ok=True)
        write_atomically(path, data, private=True)
    except OSError as error:
        raise InputError(f"the page could not be written: {cause(error)}; name another file with --out") from None
    return path.absolute()
