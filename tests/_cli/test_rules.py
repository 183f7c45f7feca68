import json

import pytest

from tamis._cli.main import main
from tamis._detect.rules.catalogue import RULES
from tamis._scan.catalogue import RULES_BY_ID


@pytest.fixture
def rules(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["rules", *map(str, arguments)])
        return stop.value.code, *capsys.readouterr()

    return run


def test_it_lists_the_rules_of_both_commands(rules):
    code, out, _ = rules()
    listed = {line.split()[0] for line in out.splitlines()}
    assert code == 0
    assert listed >= {rule.id for rule in RULES} | set(RULES_BY_ID) | {"model.planted-instruction", "llm.skill-fit"}
    assert all(line.isprintable() for line in out.splitlines())


def test_it_explains_one_with_its_examples_spelt_out(rules):
    code, out, _ = rules("Hidden.Tag-Sentence")
    assert code == 0
    assert "Class: hidden-content" in out
    assert "See you at noon.\\U000e0042" in out


def test_it_lists_a_family_as_json(rules):
    listed = json.loads(rules("llm.*", "--json")[1])["rules"]
    assert [rule["id"] for rule in listed] == ["llm.planted-instruction", "llm.skill-fit"]


def test_an_unknown_id_gets_a_suggestion(rules):
    assert rules("override.new-tusk") == (2, "", "tamis: no such rule; did you mean override.new-task?\n")


def test_it_shows_the_users_own_settings(rules, tmp_path):
    config = tmp_path / "mine.toml"
    config.write_text(
        '[rules]\ndisable = ["override.new-task"]\n[[rules.add]]\nid = "mine"\npattern = "x"\nwhy = "So."\n'
    )
    assert "switched off" in rules("override.new-task", "--config", config)[1]
    assert "\nSo.\n" in rules("mine", "--config", config)[1]
