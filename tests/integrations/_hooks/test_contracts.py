"""Events, replies and settings against what each host publishes. `.ci/setup/host-schemas.sh` fetches that."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest

from tamis.integrations._hooks.hosts import host_named, host_of
from tamis.integrations._hooks.installed import our_entries
from tamis.integrations._hooks.respond import withhold
from tests.integrations._hooks import hosts_kit as kit
from tests.integrations._hooks.hosts_kit import HONEST, HOSTS, OVERRIDE, PAGE, TAKEOVER, URL

CACHE = Path(__file__).parents[3] / ".hosts_cache"
published = pytest.mark.skipif(
    not ((CACHE / "stamp").exists() and shutil.which("node")), reason="needs node and .ci/setup/host-schemas.sh"
)
CLAUDE = "claude-code"
CLAUDE_OUTPUTS = {
    "WebFetch": "WebFetchOutput",
    "WebSearch": "WebSearchOutput",
    "Read": "FileReadOutput",
    "Grep": "GrepOutput",
    "Bash": "BashOutput",
    "ReadMcpResourceTool": "ReadMcpResourceOutput",
    "ListMcpResourcesTool": "ListMcpResourcesOutput",
}
CLAUDE_INPUTS = {"Write": "FileWriteInput", "Edit": "FileEditInput", "Bash": "BashInput", "WebFetch": "WebFetchInput"}


def events(host):
    for text in (PAGE, TAKEOVER):
        yield kit.mcp_result(host, text)
        yield kit.file_read(host, "/srv/a.txt", text)
        yield kit.shell_result(host, f"curl {URL}", text)
        if host not in ("codex", "cursor"):
            yield kit.fetched(host, text)
        if host == CLAUDE:
            yield from claude_only(text)
    yield kit.file_write(host, "AGENTS.md", OVERRIDE)
    yield kit.shell_call(host, f"wget -P .agents/skills {URL}")


def claude_only(text):
    hit = {"title": "A", "url": URL, "snippet": text}
    results = {
        "WebSearch": {"query": "q", "durationSeconds": 1, "results": [{"tool_use_id": "u", "content": [hit]}, text]},
        "Read": {"type": "notebook", "file": {"filePath": "/srv/a", "cells": [{"cellType": "code", "source": text}]}},
        "Grep": {"mode": "content", "numFiles": 1, "filenames": ["/srv/a"], "content": text},
        "ReadMcpResourceTool": {"contents": [{"uri": "note://a", "text": text}]},
        "ListMcpResourcesTool": [{"uri": "note://a", "name": "a", "description": text, "server": "notes"}],
    }
    yield from (kit.after(CLAUDE, tool, {"path": "/srv/a.ipynb"}, result) for tool, result in results.items())
    yield kit.envelope(CLAUDE, "PostToolUseFailure", "Bash", {"command": f"curl {URL}"}, error=text)


@pytest.fixture
def exchanges(hook):
    """Each event with each kind of reply: the usual one, the one that withholds, and the one that lets pass."""

    def of(host):
        for event in events(host):
            reply = hook(event)
            assert reply and "could not be checked" not in str(reply)
            for each in (reply, withhold(event, "it broke"), withhold(event, "it broke", let_pass=True)):
                yield event, each

    return of


def type_errors(folder, imports, typed):
    """The indexes of the (type, value) pairs that TypeScript rejects."""
    header = " ".join(
        f"import type * as {name} from {json.dumps(str(CACHE / path))};" for name, path in imports.items()
    )
    lines = [f"export const v{number}: {kind} = {json.dumps(value)};" for number, (kind, value) in enumerate(typed)]
    (folder / "check.ts").write_text("\n".join([header, *lines]))
    options = ["--noEmit", "--strict", "--skipLibCheck", "--lib", "es2022", "--module", "preserve"]
    done = subprocess.run(
        [CACHE / "node_modules/.bin/tsc", *options, "check.ts"], cwd=folder, capture_output=True, text=True
    )
    return {int(line) - 2: message for line, message in re.findall(r"check\.ts\((\d+),\d+\): (.*)", done.stdout)}


def assert_typed(folder, imports, typed, controls):
    errors = type_errors(folder, imports, [*controls, *typed])
    assert sorted(errors) == list(range(len(controls))), errors


@published
def test_claude_code(exchanges, tmp_path):
    typed = [("sdk.Settings", host_named(CLAUDE).settings("tamis hook"))]
    for event, reply in exchanges(CLAUDE):
        tool, specific = event["tool_name"], reply["hookSpecificOutput"]
        typed += [(f"sdk.{event['hook_event_name']}HookInput", event), ("sdk.SyncHookJSONOutput", reply)]
        assert specific["hookEventName"] == event["hook_event_name"]
        outputs = [event.get("tool_response"), specific.get("updatedToolOutput")]
        typed += [(f"tools.{CLAUDE_OUTPUTS.get(tool, 'McpOutput')}", value) for value in outputs if value]
        typed += [(f"tools.{CLAUDE_INPUTS[tool]}", event["tool_input"])] if tool in CLAUDE_INPUTS else []
    controls = [("tools.BashOutput", {"stdout": ""}), ("sdk.SyncHookJSONOutput", {"decision": "deny"})]
    assert_typed(tmp_path, {"sdk": "claude/sdk", "tools": "claude/sdk-tools"}, typed, controls)


@published
def test_gemini_cli(exchanges, tmp_path):
    # The handler's `type` is an enum, which no JSON literal can be.
    handler = "Omit<gemini.CommandHookConfig, 'type'> & {type: `${gemini.HookType.Command}`}"
    group = f"Omit<gemini.HookDefinition, 'hooks'> & {{hooks: ({handler})[]}}"
    hooks = host_named("gemini").settings("tamis hook")["hooks"]
    typed = [(f"Partial<Record<`${{gemini.HookEventName}}`, ({group})[]>>", hooks)]
    for event, reply in exchanges("gemini-cli"):
        typed += [
            (f"gemini.{event['hook_event_name']}{side}", value) for side, value in (("Input", event), ("Output", reply))
        ]
    controls = [("gemini.AfterToolOutput", {"updatedToolOutput": ""})]
    assert_typed(tmp_path, {"gemini": "gemini/dist/src/hooks/types"}, typed, controls)


@published
def test_copilot_cli(exchanges, tmp_path):
    typed = []
    for event, reply in exchanges("copilot-cli"):
        name = "copilot.PostToolUseHook" if "toolResult" in event else "copilot.PreToolUseHook"
        # The SDK turns two fields of the wire format into richer ones.
        wire = f"Omit<{name}Input, 'timestamp' | 'workingDirectory'> & {{timestamp: number, cwd: string}}"
        typed += [(wire, event), (f"{name}Output", reply)]
    controls = [("copilot.PostToolUseHookOutput", {"modifiedResult": {"textResultForLlm": ""}})]
    assert_typed(tmp_path, {"copilot": "copilot/dist/types"}, typed, controls)


@published
def test_codex(exchanges):
    def validator(stage, side):
        return jsonschema.Draft7Validator(
            json.loads((CACHE / f"codex/{stage}-tool-use.command.{side}.json").read_text())
        )

    for event, reply in exchanges("codex"):
        stage = "post" if "tool_response" in event else "pre"
        validator(stage, "input").validate(event)
        validator(stage, "output").validate(reply)
        assert '"ask"' not in json.dumps(reply) and "updatedMCPToolOutput" not in json.dumps(
            reply
        )  # valid, but ignored
    assert not validator("post", "output").is_valid(withhold(kit.mcp_result(CLAUDE, HONEST), "it broke"))


@published
def test_cursor(exchanges):
    replies = [["beforeReadFile", {"permission": "ask"}]]  # the control
    replies += [[event["hook_event_name"], reply] for event, reply in exchanges("cursor")]
    script = """const cursor = require(process.argv[1]);
        const [settings, replies] = JSON.parse(require("fs").readFileSync(0));
        const results = [cursor.settings(settings), ...replies.map(([step, reply]) => cursor.reply[step](reply))];
        console.log(JSON.stringify(results.map(result => result.isValid)))"""
    given = json.dumps([host_named("cursor").settings("tamis hook"), replies])
    done = subprocess.run(
        ["node", "-e", script, CACHE / "cursor/validators.cjs"], input=given, capture_output=True, text=True
    )
    assert json.loads(done.stdout) == [True, False] + [True] * (len(replies) - 1)


@pytest.mark.parametrize("host", HOSTS)
def test_the_payload_tells_the_host_and_the_installed_matchers_select_it(host):
    entries = list(our_entries(host_named(host).settings("tamis hook")))
    for event in events(host):
        assert host_of(event).name == host_of(event, host_named(CLAUDE)).name == host
        name, tool = host_of(event).event(event).name, event.get("tool_name", "")
        assert any(entry.event == name and re.fullmatch(entry.matcher or ".*", tool) for entry in entries)
