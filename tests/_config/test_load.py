import pytest

from tamis import ConfigError
from tamis._config.load import load_config
from tamis._config.places import find_workspace, user_config_file


def write_user_config(text):
    user_config_file().parent.mkdir(parents=True, exist_ok=True)
    user_config_file().write_text(text)


def test_later_sources_win_key_by_key(tmp_path, monkeypatch):
    write_user_config("[limits]\nnesting = 10\ndecoding_layers = 1\nskill_files = 1\n")
    (tmp_path / "named.toml").write_text("[limits]\ndecoding_layers = 2\nskill_files = 2\n")
    monkeypatch.setenv("TAMIS_LIMITS_SKILL_FILES", "3")
    monkeypatch.setenv("TAMIS_HISTORY_SHARED_HOSTS", '["github.com"]')
    settings = load_config(config=tmp_path / "named.toml").settings
    assert (settings.limits.nesting, settings.limits.decoding_layers, settings.limits.skill_files) == (10, 2, 3)
    assert settings.history.shared_hosts == ("github.com",)


def test_a_workspace_may_tighten_but_not_loosen(workspace):
    (workspace / "tamis.toml").write_text(
        '[model]\nsensitivity = "high"\nenabled = false\n[history]\nbump = false\n[server]\nhost = "0.0.0.0"\n'
    )
    config = load_config()
    assert config.settings.model.sensitivity == "high"
    assert config.settings.model.enabled and config.settings.history.bump
    assert config.settings.server.host == "127.0.0.1"
    assert [warning.split("`")[1] for warning in config.warnings] == ["model.enabled", "history.bump", "server.host"]


def test_the_workspace_file_counts_in_full_when_it_is_named(workspace):
    (workspace / "tamis.toml").write_text("[history]\nbump = false\n")
    config = load_config(config="tamis.toml")
    assert (config.settings.history.bump, config.warnings) == (False, ())


def test_the_workspace_is_named_or_found_upward(workspace, tmp_path, monkeypatch):
    (workspace / "a/b").mkdir(parents=True)
    assert find_workspace(workspace / "a/b") == workspace
    (workspace / "a/tamis.toml").touch()
    assert find_workspace(workspace / "a/b") == workspace / "a"
    monkeypatch.setenv("TAMIS_WORKSPACE", str(tmp_path))
    assert load_config().workspace == tmp_path
    assert load_config(workspace).workspace == workspace
    missing = load_config(tmp_path / "missing")
    assert missing.workspace is None and "not a folder" in missing.warnings[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "c.toml").write_bytes("# café\r\n\r\n[limits]\r\nnesting = 7\r\n".encode(encoding))
    assert load_config(config=tmp_path / "c.toml").settings.limits.nesting == 7


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"[history]\nbumps = true", "unknown key `history.bumps`"),
        (b"[histroy]", "unknown key `histroy`"),
        (b"[limits]\nnesting = 0", "limits.nesting"),
        (b'[history]\nlocation = "two words"', "history.location"),
        (b"[limits\n", "not valid TOML.*line 1"),
        (b"# caf\xe9\n", "not UTF-8"),
        (b"a = " + b"[" * 5000, "nested too deeply|not valid TOML"),
        (b"#" * 1_000_001, "too large"),
    ],
    ids=range(8),
)
def test_a_wrong_file_is_one_line_that_names_the_cause(workspace, data, message):
    (workspace / "tamis.toml").write_bytes(data)
    with pytest.raises(ConfigError, match=message) as raised:
        load_config()
    assert "\n" not in str(raised.value) and "two words" not in str(raised.value)


def test_a_missing_named_file_is_an_error():
    with pytest.raises(ConfigError, match="no such settings file"):
        load_config(config="absent.toml")
