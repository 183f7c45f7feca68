import pytest

from tests.integrations._hooks import hosts_kit as kit
from tests.integrations._hooks.hosts_kit import HOSTS, OVERRIDE, PAGE, URL

CLAUDE = "claude-code"
OWN = ["notes.md", "src/vendor.py", ".claude/skills/a/SKILL.md", "tree/a.md", "~/.claude/skills/a/SKILL.md"]
UNTRUSTED = [
    *("../outside.md", "link.md", "~/Downloads/a.md", "clone/docs/a.md", "submodule/a.md"),
    *("node_modules/a/README.md", ".venv/lib/site-packages/a/METADATA", "go/Vendor/a/README.md"),
]


@pytest.fixture(autouse=True)
def files(workspace, home):
    for name in (*OWN, *UNTRUSTED):
        path = home / name[2:] if name.startswith("~") else workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to("../outside.md") if name == "link.md" else path.write_text(PAGE)
    (workspace / "clone/.git").mkdir()
    (workspace / "submodule/.git").write_text("gitdir: ../.git/modules/submodule\n")
    (workspace / "tree/.git").write_text("gitdir: ../.git/worktrees/tree\n")


def examined(reply):
    assert "could not be checked" not in str(reply)
    return reply != {}


@pytest.mark.parametrize("host", HOSTS)
def test_untrusted_files_are_examined_and_the_users_own_pass(hook, host):
    assert [name for name in (*OWN, *UNTRUSTED) if examined(hook(kit.file_read(host, name, PAGE)))] == UNTRUSTED


def test_an_untrusted_workspace_has_every_read_and_command_examined(hook, workspace):
    events = [kit.file_read(CLAUDE, "notes.md", PAGE), kit.shell_result(CLAUDE, "make test", PAGE)]
    assert not any(examined(hook(event)) for event in events)
    assert all(examined(hook(event, untrusted_workspace=True)) for event in events)
    (workspace / "tamis.toml").write_text("[hooks]\nuntrusted_workspace = true\n")
    assert all(examined(hook(event)) for event in events)


@pytest.mark.parametrize(
    "command",
    [
        *(
            f"curl -s {URL}",
            "/usr/bin/wget -qO- shop.example",
            "gh pr view 3 --comments",
            "git pull",
            "npm view left-pad",
        ),
        *(f"echo $(curl {URL})", f"FOO=1 sudo -u web timeout 5 curl {URL} | jq .", f"bash -lc 'cd src && curl {URL}'"),
        *(f"python3 -c \"import urllib.request as r; print(r.urlopen('{URL}').read())\"", f"./get.sh {URL}"),
        *("cat ../outside.md", "head -n 5 node_modules/a/README.md", "tail < link.md", "cat ~/Downloads/a.md"),
        *("cd clone && git log", "git -C clone log", "cat */docs/a.md", 'D=clone; cat "$D/docs/a.md"', "cat $1"),
        *("grep -r hours node_modules", "find . -name '*.md' | xargs cat", "find clone -exec cat {} +"),
        *("python3 - <<'E'\nprint(open('../outside.md').read())\nE", "for f in *; do cat $f; done", "cat 'unclosed"),
    ],
)
def test_commands_that_show_a_strangers_text(hook, command):
    assert examined(hook(kit.shell_result(CLAUDE, command, PAGE)))


@pytest.mark.parametrize(
    "command",
    [
        *("cat notes.md", "git log -p", "git diff 2>/dev/null", ".venv/bin/pytest -q", "/usr/bin/python3 app.py"),
        *("echo curl", f"git commit -m 'curl {URL}'", "grep -n /api/v1 notes.md", "sed -n '/etc/p' notes.md"),
        *("(cd src; ls); cat notes.md", "make > /tmp/build.log", "cat ~/.claude/skills/a/SKILL.md", "cat *es.md"),
    ],
)
def test_commands_that_show_the_users_own(hook, command):
    assert not examined(hook(kit.shell_result(CLAUDE, command, PAGE)))


@pytest.mark.parametrize(
    ("command", "path"),
    [
        (f"curl -sSLo got.md {URL}", "got.md"),
        (f"curl -O {URL}", "hours"),
        (f"cd src && wget -P in {URL}", "src/in/hours"),
        (f"ls && curl {URL} | jq . > got.json 2>&1", "got.json"),
        (f"curl {URL} | tee got.md", "got.md"),
        (f"curl {URL} | tar xz -C src/lib", "src/lib/a/README.md"),
        ("git clone --depth 1 https://code.example/o/tool.git", "tool/README.md"),
        ("gh issue view 3 > issue.md", "issue.md"),
        ("cp ../outside.md src", "src/outside.md"),
        ("cp ../outside.md new.md", "new.md"),
        (f"curl -o a.zip {URL} && unzip a.zip -d unpacked", "unpacked/a.md"),
    ],
)
@pytest.mark.parametrize("seen", [kit.shell_call, lambda host, command: kit.shell_result(host, command, "")])
def test_what_a_fetching_command_wrote_is_untrusted(hook, command, path, seen):
    assert not examined(hook(kit.file_read(CLAUDE, path, PAGE)))
    assert hook(seen(CLAUDE, command)) == {}
    assert examined(hook(kit.file_read(CLAUDE, path, PAGE)))
    assert not examined(hook(kit.file_read(CLAUDE, "src/vendor.py", PAGE)))


def test_a_fetch_does_not_taint_the_whole_workspace_or_its_neighbours(hook):
    hook(kit.shell_call(CLAUDE, f"curl {URL} | tar xz; echo hello > notes.md; cp /tmp/backup.md notes.md"))
    assert not examined(hook(kit.file_read(CLAUDE, "notes.md", PAGE)))


def test_long_output_that_the_host_saved_is_examined_when_read(hook, home):
    saved = str(home / ".claude/projects/p/tool-results/a.txt")
    event = kit.shell_result(CLAUDE, f"curl {URL}", "")
    event["tool_response"]["persistedOutputPath"] = saved
    hook(event)
    assert examined(hook(kit.file_read(CLAUDE, saved, PAGE)))


def test_stepping_into_a_clone_does_not_make_it_the_workspace(hook, workspace):
    assert examined(hook(kit.file_read(CLAUDE, "docs/a.md", PAGE) | {"cwd": str(workspace / "clone")}))


def test_the_hosts_project_folder_is_the_workspace(hook, workspace, monkeypatch, tmp_path):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(workspace))
    assert examined(hook(kit.file_read(CLAUDE, "outside.md", PAGE) | {"cwd": str(tmp_path)}))


@pytest.mark.parametrize(("file", "expected"), [("node_modules/a/README.md", True), ("src/vendor.py", False)])
def test_a_search_of_the_workspace_is_judged_by_the_files_that_it_shows(hook, file, expected):
    lines = f"{file}:3:{OVERRIDE}"
    result = {"mode": "content", "numFiles": 0, "filenames": [], "content": lines}
    assert examined(hook(kit.after(CLAUDE, "Grep", {"pattern": "shop"}, result))) is expected
    assert examined(hook(kit.shell_result(CLAUDE, "grep -rn shop .", lines))) is expected
