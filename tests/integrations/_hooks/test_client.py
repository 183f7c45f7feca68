"""The whole process, as a host runs it."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

import tamis
from tamis._cli.hook import INSTALLED_NAMES
from tamis.integrations._hooks import hosts
from tests.integrations._hooks import hosts_kit as kit
from tests.integrations._hooks.hosts_kit import HONEST, MARKER, PAGE

CLAUDE = "claude-code"


def run(event, *arguments, **environment):
    data = event if isinstance(event, bytes) else json.dumps(event).encode()
    command = [sys.executable, "-P", "-m", "tamis", "hook", *arguments]
    return subprocess.run(command, input=data, capture_output=True, env=os.environ | environment, timeout=60)


def seen(event, *arguments, host=CLAUDE, **environment):
    done = run(event, *arguments, **environment)
    assert done.returncode == 0, done.stderr
    return kit.replacement(host, json.loads(done.stdout))


def until(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


class Helper:
    def __init__(self, base):
        self.folder = Path(base, f"tamis-{os.getuid()}")

    @property
    def pid(self):
        return next((int(path.read_text()) for path in self.folder.glob("*.pid")), None)


@pytest.fixture
def helper(workspace, monkeypatch):
    """Switches the resident helper on, under a path that is short enough for a socket, and ends it afterwards."""
    with tempfile.TemporaryDirectory(prefix="t", dir="/tmp") as base:
        monkeypatch.setenv("XDG_RUNTIME_DIR", base)
        monkeypatch.setenv("TAMIS_HOOKS_RESIDENT", "true")
        monkeypatch.setenv("TAMIS_HISTORY_BUMP", "false")
        yield (helper := Helper(base))
        if helper.pid:
            with suppress(ProcessLookupError):
                os.kill(helper.pid, signal.SIGKILL)


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A copy of Tamis that a test may upgrade or damage."""
    copy = shutil.copytree(Path(tamis.__file__).parent, tmp_path / "site/tamis", ignore=shutil.ignore_patterns("v1"))
    monkeypatch.setenv("PYTHONPATH", str(copy.parent))
    return copy


def test_without_a_helper_and_in_a_hostile_folder(workspace, home):
    (workspace / "json.py").write_text("raise SystemExit(1)")
    assert MARKER in seen(json.dumps(kit.fetched(CLAUDE, PAGE)).encode("utf-8-sig"))
    assert not list(home.glob("tamis-*"))


def test_the_client_imports_next_to_nothing(helper, package):
    run(kit.fetched(CLAUDE, HONEST))
    done = run(kit.fetched(CLAUDE, HONEST), CLAUDE, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert done.stdout == b"{}\n" and "tamis.integrations._hooks.client" in imported
    assert imported.isdisjoint({"json", "socket", "subprocess", "typer", "msgspec", "dataclasses"})
    assert set(INSTALLED_NAMES) == {host.name for host in hosts.HOSTS}


def test_one_helper_serves_each_call_with_its_own_folder_environment_and_settings(helper, package, workspace, tmp_path):
    own = kit.file_read(CLAUDE, workspace / "a.md", PAGE)
    del own["cwd"]
    assert seen(own) is None
    pid = helper.pid
    assert [path.stat().st_mode & 0o777 for path in (helper.folder, *helper.folder.glob("*.sock"))] == [0o700, 0o600]

    assert MARKER in seen(own, "--untrusted-workspace", XDG_STATE_HOME=str(tmp_path / "elsewhere"))
    assert len(list(tmp_path.glob("elsewhere/tamis/withheld/*"))) == 1
    assert MARKER in seen(own, TAMIS_HOOKS_UNTRUSTED_WORKSPACE="true")
    assert seen(own) is None
    (workspace / "tamis.toml").write_text("[hooks]\nuntrusted_workspace = true\n")
    assert seen(own)
    (workspace / "tamis.toml").write_text("[hooks]\nno_such_key = 1\n")
    assert "hooks.no_such_key" in seen(own)
    assert seen(own, TAMIS_HOOKS_ON_ERROR="pass") is None
    os.chdir(package)
    assert "suspected prompt injection" in run(own).stdout.decode()
    assert helper.pid == pid


def test_input_that_is_no_event(helper):
    for data in (b"", b"not json", b"[]", b'{"a": 1}', b"\xff\xfe\xfd"):
        done = run(data)
        assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (2, b"", 1)
    for host in ("gemini-cli", "codex", "cursor", "copilot-cli"):
        assert "not JSON" in seen(b'{"tool_response": "cut off', host, host=host)
    assert run(b"not json", TAMIS_HOOKS_ON_ERROR="pass").stdout == b"{}\n"
    assert b"no such host" in run(b"{}", "emacs").stderr

    deep = json.dumps(kit.mcp_result(CLAUDE, "x")).replace('"x"', "[" * 5000 + "]" * 5000)
    assert "nested too deeply" in seen(deep.encode())


def test_an_idle_helper_leaves(helper):
    run(kit.fetched(CLAUDE, HONEST), TAMIS_HOOKS_IDLE_SECONDS="0.2")
    assert helper.folder.exists()
    assert until(lambda: helper.pid is None) and not list(helper.folder.glob("*.sock"))


def test_an_upgrade_or_a_kill_costs_only_time(helper, package):
    run(kit.fetched(CLAUDE, HONEST))
    pids = [helper.pid]
    notices = package / "integrations/_hooks/notices.py"
    notices.write_text(notices.read_text().replace("The original is unchanged", "The new release speaks"))
    assert b"The new release speaks" in run(kit.fetched(CLAUDE, PAGE)).stdout
    pids.append(helper.pid)
    os.kill(helper.pid, signal.SIGKILL)
    assert MARKER in seen(kit.fetched(CLAUDE, PAGE))
    assert len({*pids, helper.pid} - {None}) == 3


def test_so_does_a_busy_helper(helper):
    run(kit.fetched(CLAUDE, HONEST))
    os.kill(helper.pid, signal.SIGSTOP)
    assert MARKER in seen(kit.fetched(CLAUDE, PAGE))


def test_a_socket_that_others_can_reach_is_not_used(helper):
    from tamis.integrations._hooks.endpoint import socket_path

    helper.folder.mkdir(0o700)
    with socket.socket(socket.AF_UNIX) as planted:
        planted.bind(socket_path())
        planted.listen()
        planted.setblocking(False)
        helper.folder.chmod(0o755)
        assert MARKER in seen(kit.fetched(CLAUDE, PAGE))
        with pytest.raises(BlockingIOError):
            planted.accept()
    assert helper.pid is None


@pytest.mark.parametrize(
    ("damage", "why"),
    [
        ("import time; time.sleep(600)", "deadline of 3 seconds"),
        ("import os; os.kill(os.getpid(), 9)", "ended without an answer"),
        ("import no_such_module", "internal error (ModuleNotFoundError"),
    ],
)
def test_a_hang_a_crash_or_a_broken_installation_withholds(workspace, package, damage, why):
    (package / "_api/sanitizer.py").write_text(damage)
    seconds = "3" if "sleep" in damage else "40"
    assert why in seen(kit.fetched(CLAUDE, HONEST), TAMIS_HOOKS_DEADLINE_SECONDS=seconds)
