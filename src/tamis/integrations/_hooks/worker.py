"""The process that does a hook call's work. Having answered one, it may stay on as the resident helper."""

import json
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from tamis._config.hooks import HooksSettings
from tamis._config.load import Config, load_config
from tamis._config.places import user_state_folder
from tamis._errors import ConfigError, InputError
from tamis.integrations._hooks.endpoint import frame, read_frame
from tamis.integrations._hooks.failure import Answer, explain, give_up
from tamis.integrations._hooks.hosts import host_named, host_of
from tamis.integrations._hooks.hosts.base import Host
from tamis.integrations._hooks.resident import Resident, package_stamp
from tamis.integrations._hooks.site import LocalSite

if TYPE_CHECKING:
    from tamis._api.sanitizer import Sanitizer
    from tamis._api.scanner import Scanner

_MOST_ENGINES = 3
_GRACE_SECONDS = 2


class Worker:
    """One call at a time, since each brings its own current folder and environment."""

    def __init__(self) -> None:
        self.settings = HooksSettings()
        self._engines: dict[str, tuple[Sanitizer, Callable[[], Scanner]]] = {}

    def answer(self, request: Any, send: Callable[[bytes], object]) -> Answer:
        data, host, untrusted_workspace, folder, environment = request
        named = host_named(host) if host else None
        os.environ.clear()
        os.environ.update(environment)
        with suppress(OSError):
            os.chdir(folder)
        try:
            try:
                payload = _payload(data, named)
                config = _config(payload, named)
                self.settings = config.settings.hooks
            except Exception:
                self.settings = _own_settings()
                raise
            finally:
                _end_after(self.settings.deadline_seconds + _GRACE_SECONDS)
                send(frame((self.settings.deadline_seconds, self.settings.on_error == "pass")))
            from tamis.integrations._hooks.respond import respond

            engines = self._engines_for(config)
            reply = respond(payload, *engines, untrusted_workspace=untrusted_workspace, named=named)
            return Answer(json.dumps(reply), "\n".join(f"tamis: warning: {warning}" for warning in config.warnings))
        except Exception as error:
            return give_up(data, explain(error), named=named, let_pass=self.settings.on_error == "pass")
        finally:
            _end_after(0)
            os.chdir(os.sep)

    def _engines_for(self, config: Config) -> "tuple[Sanitizer, Callable[[], Scanner]]":
        from tamis._api.sanitizer import Sanitizer

        # A slow LLM must cost only its opinion, not the whole result.
        llm, most = config.settings.llm, config.settings.hooks.deadline_seconds / 2
        settings = replace(config.settings, llm=replace(llm, deadline_seconds=min(llm.deadline_seconds, most)))
        workspace = None if settings.history.in_user_state(visiting=True) else config.workspace
        # An LLM client holds on to the key and proxy of the environment in which it was made.
        environment = sorted(os.environ.items()) if llm.provider != "none" else None
        model = settings.model.folder and Path(settings.model.folder).expanduser().absolute()
        key = repr((settings, workspace, user_state_folder(), environment, model))
        if key not in self._engines:
            sanitizer = Sanitizer._build(Config(settings, workspace), user_state=True)
            scanner = cache(partial(_scanner_beside, sanitizer))
            self._engines = dict(list(self._engines.items())[1 - _MOST_ENGINES :]) | {key: (sanitizer, scanner)}
        return self._engines[key]


def _scanner_beside(sanitizer: "Sanitizer") -> "Scanner":
    from tamis._api.scanner import Scanner

    scanner = Scanner._build(sanitizer._config, user_state=True)
    scanner._detector = sanitizer._detector  # one model in memory
    return scanner


def _payload(data: bytes, named: Host | None) -> dict[str, Any]:
    try:
        payload = json.loads(data)
    except ValueError:
        raise InputError("the input is not JSON; a host runs `tamis hook` with one event on standard input") from None
    if not isinstance(payload, dict) or not host_of(payload, named):
        raise InputError("the input is no event of a host that Tamis knows")
    return payload


def _config(payload: dict[str, Any], named: Host | None) -> Config:
    host = host_of(payload, named)
    assert host
    return load_config(LocalSite.of(host.event(payload)).roots[0])


def _own_settings() -> HooksSettings:
    """The user's choice still stands when it is the payload or the workspace's file that is broken."""
    try:
        return load_config(os.devnull).settings.hooks
    except ConfigError:
        return HooksSettings()


def _end_after(seconds: float) -> None:
    """Past the deadline nobody is waiting. The signal's default action ends even a hang in native code."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_REAL, seconds)


def main() -> None:
    stamp, worker = package_stamp(), Worker()
    with os.fdopen(os.dup(1), "wb") as pipe:
        os.dup2(2, 1)  # nothing that a library prints may reach the client

        def send(data: bytes) -> None:
            pipe.write(data)
            pipe.flush()

        answer = worker.answer(read_frame(sys.stdin.buffer.read), send)
        resident = Resident.claim(stamp) if worker.settings.resident else None
        send(frame(tuple(answer)))
    if resident:
        resident.serve(worker.answer, lambda: worker.settings)


if __name__ == "__main__":
    main()
