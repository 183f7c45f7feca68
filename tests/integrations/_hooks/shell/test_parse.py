import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamis.integrations._hooks.shell.fetching import fetch_of
from tamis.integrations._hooks.shell.files import Written, files_read, files_written
from tamis.integrations._hooks.shell.parse import UNKNOWN, parse


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a 1 && b 2 | c; d", [["a", "1"], ["b", "2"], ["c"], ["d"]]),
        ('A=x; cat "$A/é b" $B c\\ d ${HOME}/e', [["cat", "x/é b", UNKNOWN, "c d", "~/e"]]),
        ("env A=1 nice -n 5 python3 -m tool run", [["tool", "run"]]),
        ("curl > f -s url # note", [["curl", "-s", "url"]]),
        ("sh -c 'eval \"ls -l\"'", [["sh", "-c", 'eval "ls -l"'], ["eval", "ls -l"], ["ls", "-l"]]),
    ],
)
def test_words(line, expected):
    assert [command.words for command in parse(line, "/w").commands] == expected


def test_a_redirection_belongs_to_the_last_command_in_its_folder():
    commands = parse("(cd /x); cd a && echo hi >> f 2>&1", "/w").commands
    assert [files_written(command) for command in commands] == [[], [], [Written("/w/a/f", "hi\n", appended=True)]]


@pytest.mark.parametrize(
    ("line", "url"),
    [
        ("gh issue view 3 -R o/r --json body", "https://github.com/o/r/issues/3"),
        ("gh api repos/o/r/pulls", "https://github.com/o/r/pulls"),
        ("curl -H 'A: b' -e https://from.example -o a.txt shop.example/a", "http://shop.example/a"),
    ],
)
def test_sources(line, url):
    assert fetch_of(parse(line, "/w").commands[0]).sources == [url]


def test_endless_nesting_is_not_understood():
    assert not parse("echo " + "$(echo " * 2000 + ")" * 2000, "/w").understood
    assert not parse("eval " * 50 + "ls", "/w").understood


@given(st.lists(st.text("ab $'\"\\*é;\n", min_size=1, max_size=6), max_size=4))
def test_quoted_words_come_back(words):
    assert parse(shlex.join(["tool", *words]), "/w").commands[0].arguments == words


@given(
    st.lists(st.sampled_from(["cp", "curl", "gh", "tar", "-o", "-C", ">", "<<<", "|", "''", "$(", ")", "sudo", "a"]))
)
def test_any_line_can_be_analysed(words):
    for command in parse(" ".join(words), "/w").commands:
        paths = [path for path, _ in files_read(command)] + [written.path for written in files_written(command)]
        assert all(path.startswith(("/", "~", UNKNOWN)) for path in paths)
