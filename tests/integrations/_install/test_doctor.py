import json

import pytest

from tamis._config.places import user_state_folder
from tamis.integrations._hooks.hosts import HOSTS
from tests.integrations._hooks.test_client import helper  # noqa: F401


def fake_tamis(folder, script):
    folder.mkdir(exist_ok=True)
    (folder / "tamis").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "tamis").chmod(0o755)
    return folder / "tamis"


@pytest.mark.usefixtures("helper")
def test_every_host_is_tested_and_described(tamis):
    for host in HOSTS:
        tamis("install", host.name)
    tamis("install", "codex", "--scope", "project", "--untrusted-workspace")
    code, output = tamis("doctor")
    assert code == 0, output
    assert output.count("a test attack is cut") == output.count("a hostile skill is denied") == 6
    assert output.count("untrusted workspace") == 1 and all(host.gaps in output for host in HOSTS)
    assert not user_state_folder().exists()


def test_nothing_installed(tamis):
    code, output = tamis("doctor")
    assert code == 1 and "tamis install HOST" in output


@pytest.mark.parametrize(
    ("script", "problem"),
    [("echo '{}'", "not true: a test attack is cut"), ("exit 1", "gave no reply"), (None, "program is not there")],
)
def test_a_command_that_does_not_protect_fails(tamis, tmp_path, script, problem):
    program = fake_tamis(tmp_path / "bin", script) if script else tmp_path / "tamis"
    tamis("install", "claude-code", "--command", program)
    code, output = tamis("doctor")
    assert code == 1 and problem in output


def test_hooks_that_are_switched_off_or_incomplete_are_named(tamis, home, workspace, tmp_path):
    tamis("install", "claude-code", "--command", tmp_path / "tamis")
    settings = json.loads((path := home / ".claude/settings.json").read_text())
    del settings["hooks"]["PreToolUse"]
    path.write_text(json.dumps(settings))
    (workspace / ".claude").mkdir()
    (workspace / ".claude/settings.local.json").write_text('{"disableAllHooks": true}')
    output = tamis("doctor")[1]
    assert "settings.local.json switches hooks off" in output and "missing or changed" in output


@pytest.mark.parametrize("command", ["bin/tamis", "sh bin/tamis", "touch ran; tamis"])
def test_a_command_from_a_projects_settings_is_not_run(tamis, workspace, command):
    fake_tamis(workspace / "bin", f"touch {workspace}/ran")
    tamis("install", "claude-code", "--scope", "project", "--command", command)
    code, output = tamis("doctor")
    assert code == 1 and "not tested" in output and not (workspace / "ran").exists()
