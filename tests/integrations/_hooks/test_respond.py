import json
import os
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tamis._detect.engine import Detector
from tamis.integrations._hooks.respond import withhold
from tests.integrations._hooks import hosts_kit as kit
from tests.integrations._hooks.hosts_kit import HONEST, HOSTS, MARKER, OVERRIDE, PAGE, URL

CLAUDE = "claude-code"


@pytest.fixture
def broken(monkeypatch):
    def fail(self, document, **options):
        raise RuntimeError(document.text)

    monkeypatch.setattr(Detector, "detect", fail)


@pytest.mark.parametrize("host", HOSTS)
def test_an_internal_error_withholds_and_says_why_without_the_content(hook, broken, host):
    reply = hook(kit.mcp_result(host, HONEST))
    assert "internal error (RuntimeError" in kit.replacement(host, reply)
    assert HONEST not in json.dumps(reply)


@pytest.mark.parametrize("host", HOSTS)
def test_only_the_users_setting_lets_a_failure_pass(hook, broken, workspace, monkeypatch, host):
    (workspace / "tamis.toml").write_text('[hooks]\non_error = "pass"\n')
    assert kit.replacement(host, hook(kit.mcp_result(host, HONEST)))
    monkeypatch.setenv("TAMIS_HOOKS_ON_ERROR", "pass")
    reply = hook(kit.mcp_result(host, HONEST))
    assert kit.replacement(host, reply) is None and "could not be checked" in json.dumps(reply)


@pytest.mark.parametrize("host", HOSTS)
def test_an_unknown_event_is_withheld_or_stopped(hook, host):
    renamed = {"hook_event_name": "AfterSomethingNew"}
    assert "does not know the event" in kit.replacement(host, hook(kit.mcp_result(host, HONEST) | renamed))
    assert kit.decision(host, withhold(kit.file_write(host, "a.md", HONEST), "it broke")) == "deny"


def test_an_unknown_event_with_nothing_to_withhold_blocks_nothing(hook):
    assert list(hook(kit.envelope(CLAUDE, "Stop", None, None))) == ["systemMessage"]


def test_a_result_past_the_limit_is_withheld(hook, monkeypatch):
    monkeypatch.setenv("TAMIS_LIMITS_DOCUMENT_BYTES", "20")
    assert "limits.document_bytes" in kit.replacement(CLAUDE, hook(kit.fetched(CLAUDE, HONEST)))


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "a\0b", "{", "~nobody/x", "\ud800", "http://["]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["command", "file_path", "content", "type", "url", "llmContent"]), inner)
    ),
    max_leaves=4,
)


@settings(max_examples=120)
@given(st.sampled_from(HOSTS), st.sampled_from([kit.mcp_result, kit.shell_call]), st.data())
def test_any_payload_gets_a_reply(hook, host, event, data):
    payload = event(host, "ls")
    payload[data.draw(st.sampled_from(sorted(payload)))] = data.draw(JUNK)
    assert isinstance(json.loads(json.dumps(hook(payload))), dict)
    assert withhold(payload, "it broke")


@pytest.fixture
def touched(monkeypatch):
    """Every path with `secret` in it that the process opens, lists or looks up."""
    paths, watching = [], [True]

    def note(path):
        if watching and "secret" in str(path):
            paths.append(str(path))

    sys.addaudithook(lambda name, arguments: name in ("open", "os.scandir", "os.listdir") and note(arguments[0]))
    for name in ("stat", "lstat"):
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda path, *a, real=real, **k: note(path) or real(path, *a, **k))
    yield paths
    watching.clear()


def test_with_no_file_system_no_path_of_a_request_is_touched(hook, touched, home):
    pages = {"type": "parts", "file": {"filePath": "/secret/a.pdf", "originalSize": 1, "count": 1, "outputDir": "/o"}}
    cases = [
        (kit.file_read(CLAUDE, "/secret/a.md", PAGE), MARKER),
        (kit.file_read(CLAUDE, "/secret/project/node_modules/a.md", PAGE), MARKER),
        (kit.file_read(CLAUDE, "/secret/project/a.md", PAGE), "{}"),
        (kit.file_read(CLAUDE, "/home/secret/.claude/a.md", PAGE), "{}"),
        (kit.after(CLAUDE, "Read", {"file_path": "/secret/a.pdf"}, pages), "could not be examined"),
        (kit.shell_result(CLAUDE, f"curl -o /secret/project/b {URL}; cat /secret/*", PAGE), MARKER),
        (kit.shell_result(CLAUDE, "grep -r shop .", f"node_modules/secret.md:1:{OVERRIDE}"), MARKER),
        (kit.file_edit(CLAUDE, "/secret/CLAUDE.md", "a", OVERRIDE), "gives FAIL"),
        (kit.file_edit(CLAUDE, "/secret/CLAUDE.md", "Use tabs.", "Use spaces."), "{}"),
        (kit.file_write(CLAUDE, "/secret/a.md", MARKER), "would be lost"),
        (kit.file_write(CLAUDE, "/home/secret/.config/tamis/a", "a"), "only the user"),
        (kit.shell_call(CLAUDE, "cp -r /secret/skill .claude/skills"), "must decide"),
    ]
    for event, expected in cases:
        reply = json.dumps(hook(event | {"cwd": "/secret/project"}, file_system=False), ensure_ascii=False)
        assert (reply == "{}" if expected == "{}" else expected in reply) and "tamis allow" not in reply, reply
    assert touched == []
    hook(cases[0][0])
    assert touched  # the control: the watch does see a local call
