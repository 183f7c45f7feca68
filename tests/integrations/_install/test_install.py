import json
import tomllib

import pytest

from tamis._config.load import load_config
from tamis._config.places import user_config_file
from tamis.integrations._hooks.installed import our_entries
from tamis.integrations._install import skills

PLACES = {
    "claude-code": (".claude/settings.json", ".claude/settings.json"),
    "gemini-cli": (".gemini/settings.json", ".gemini/settings.json"),
    "codex": (".codex/hooks.json", ".codex/hooks.json"),
    "cursor": (".cursor/hooks.json", ".cursor/hooks.json"),
    "copilot-cli": (".copilot/hooks/tamis.json", ".github/hooks/tamis.json"),
}
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "log-it --tamis hook"}]}
THEIRS = {"theme": "sépia", "hooks": {"PostToolUse": [THEIR_HOOK], "Stop": []}, "env": {"A": "1"}}


def tree(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def commands(path):
    return [entry.handler["command"] for entry in our_entries(json.loads(path.read_bytes()))]


@pytest.fixture
def settings(home):
    (home / ".claude").mkdir()
    path = home / ".claude/settings.json"
    path.write_text(json.dumps(THEIRS))
    return path


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("host", PLACES)
def test_install_and_uninstall_can_each_be_run_twice(tamis, home, workspace, host, scope):
    path = home / PLACES[host][0] if scope == "user" else workspace / PLACES[host][1]
    assert tamis("install", host, "--scope", scope)[0] == 0
    installed = tree(home, workspace)
    assert set(installed) == {path, user_config_file()}
    assert commands(path) and all(command.endswith(f"tamis hook {host}") for command in commands(path))
    assert "already installed" in tamis("install", host, "--scope", scope)[1]
    assert tree(home, workspace) == installed

    assert tamis("uninstall", host, "--scope", scope)[0] == 0
    assert set(tree(home, workspace)) == {user_config_file()}
    assert "not installed" in tamis("uninstall", host, "--scope", scope)[1]


@pytest.mark.parametrize(
    ("encoding", "newline", "indent"), [("utf-8", "\n", 4), ("utf-8-sig", "\r\n", "\t"), ("utf-16", "\r\n", 2)]
)
def test_nothing_else_changes_and_uninstall_gives_the_same_bytes_back(tamis, settings, encoding, newline, indent):
    def saved(value):
        return (json.dumps(value, indent=indent, ensure_ascii=False) + "\n").replace("\n", newline).encode(encoding)

    settings.write_bytes(saved(THEIRS))
    settings.chmod(0o640)
    tamis("install", "claude-code")
    tamis("install", "Claude", "--untrusted-workspace")
    merged = json.loads(settings.read_bytes())
    assert settings.read_bytes() == saved(merged) and settings.stat().st_mode & 0o777 == 0o640
    assert list(merged) == list(THEIRS) and merged | {"hooks": 0} == THEIRS | {"hooks": 0}
    assert merged["hooks"]["PostToolUse"][0] == THEIR_HOOK and merged["hooks"]["Stop"] == []
    assert [command.split()[-1] for command in commands(settings)] == ["--untrusted-workspace"] * 3
    assert settings.with_suffix(".json.tamis-backup").read_bytes() == saved(THEIRS)
    tamis("uninstall", "claude-code")
    assert tree(settings.parent) == {settings: saved(THEIRS)}


def test_uninstall_keeps_what_the_user_added_since(tamis, settings):
    tamis("install", "claude-code")
    edited = json.loads(settings.read_text()) | {"model": "small"}
    edited["hooks"]["PreToolUse"][0]["hooks"].append(mine := {"type": "command", "command": "mine"})
    settings.write_text(json.dumps(edited))
    tamis("uninstall", "claude-code")
    left = json.loads(settings.read_text())
    assert left["hooks"].pop("PreToolUse")[0]["hooks"] == [mine]
    assert left == THEIRS | {"model": "small"}
    assert json.loads(settings.with_suffix(".json.tamis-backup").read_text()) == edited


def test_a_dry_run_shows_and_writes_nothing(tamis, settings, home):
    for verb, shown in (("install", '+    "PreToolUse"'), ("uninstall", '-    "PreToolUse"')):
        before = tree(home)
        code, output = tamis(verb, "claude-code", "--dry-run")
        assert code == 0 and shown in output and tree(home) == before
        tamis(verb, "claude-code")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{\n  "a": 1,\n}', "is not valid JSON"),
        (b"{\n  // mine\n}", "line 2, column 3 has a comment"),
        (b"[]", "must be JSON objects"),
        (b'{"hooks": {"PreToolUse": {}}}', "must be a list"),
        (b'{"a": 1, "a": 2}', "given twice"),
        (b'{"a": "\xe9"}', "UTF-8"),
    ],
)
def test_settings_that_do_not_parse_are_left_alone(tamis, settings, home, data, cause):
    settings.write_bytes(data)
    code, output = tamis("install", "claude-code")
    assert code == 2 and output.count("\n") == 1 and cause in output and str(settings) in output
    assert tree(home) == {settings: data}


def test_a_users_link_is_followed_and_a_projects_may_not_lead_out(tamis, settings, home, workspace):
    settings.symlink_to(settings.rename(home / "dotfile.json"))
    (workspace / ".claude").symlink_to(settings.parent)
    assert tamis("install", "claude-code", "--scope", "project")[0] == 2 and not commands(settings)
    assert tamis("install", "claude-code")[0] == 0 and settings.is_symlink() and commands(settings)


def test_the_hosts_own_variable_moves_its_folder(tamis, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "moved"))
    tamis("install", "codex", "--command", "uvx tamis")
    assert set(commands(tmp_path / "moved/hooks.json")) == {"uvx tamis hook codex"}
    assert tamis("install", "codex", "--command", "other")[0] == tamis("install", "emacs")[0] == 2


def test_history_settings_are_switched_on_but_the_users_own_stand(tamis):
    user_config_file().parent.mkdir(parents=True)
    user_config_file().write_text("# mine\n[history]\nexpire_after_days = 5 # short\n\n[limits]\nnesting = 9\n")
    tamis("install", "cursor")
    history = load_config().settings.history
    assert (history.expire_after_days, history.count_repeats, "github.com" in history.shared_hosts) == (5, False, True)
    text = user_config_file().read_text()
    assert "# mine" in text and "# short" in text and tomllib.loads(text)["limits"] == {"nesting": 9}


def test_skills_are_copied_upgraded_and_removed_unless_the_user_changed_them(tamis, home, tmp_path, monkeypatch):
    monkeypatch.setattr(skills, "PACKAGED", packaged := tmp_path / "packaged")
    for name in ("one/SKILL.md", "one/references/old.md", "two/SKILL.md"):
        (packaged / name).parent.mkdir(parents=True, exist_ok=True)
        (packaged / name).write_text("first")
    folder = home / ".agents/skills"
    tamis("install", "codex", "--skills")
    assert len(tree(folder)) == 3

    (folder / "two/SKILL.md").write_text("mine")
    (packaged / "one/SKILL.md").write_text("second")
    (packaged / "one/references/old.md").unlink()
    assert "left alone" in tamis("install", "codex", "--skills")[1]
    assert tree(folder) == {folder / "one/SKILL.md": b"second", folder / "two/SKILL.md": b"mine"}
    tamis("uninstall", "codex")
    assert tree(folder) == {folder / "two/SKILL.md": b"mine"} and not (folder / "one").exists()


def test_the_packaged_skills_install(tamis, home):
    tamis("install", "claude-code", "--skills")
    names = {path.parent.name for path in home.glob(".claude/skills/*/SKILL.md")}
    assert names == {"external-content-sanitizer", "content-security-scan"}
