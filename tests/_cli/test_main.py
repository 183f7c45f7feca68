import subprocess
import sys

import pytest

import tamis
from tamis._cli.common import overall_exit_code
from tamis._cli.main import COMMANDS, main


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(arguments)
    return stopped.value.code, *capsys.readouterr()


@pytest.mark.parametrize(("codes", "expected"), [([], 0), ([0, 3], 3), ([3, 2, 0], 2), ([0, 2, 1, 3], 1)])
def test_the_first_of_1_2_3_0_stands(codes, expected):
    assert overall_exit_code(codes) == expected


@pytest.mark.parametrize(
    "command", ["", *COMMANDS, *(f"sources {name}" for name in ("list", "show", "forget", "import", "export"))]
)
def test_every_help_has_an_example(capsys, command):
    code, out, _ = run(capsys, *command.split(), "--help")
    assert code == 0 and "example" in out.lower()


def test_version_and_a_misspelt_command(capsys):
    assert run(capsys, "--version")[:2] == (0, f"tamis {tamis.__version__}\n")
    assert run(capsys, "sanitise") == (2, "", "tamis: no such command; did you mean `tamis sanitize`?\n")


def test_an_unforeseen_error_is_one_line_that_quotes_nothing(capsys, monkeypatch):
    monkeypatch.setattr("tamis._api.pipeline.Pipeline.run", lambda *_: int("secret text"))
    code, _, err = run(capsys, "sanitize", "--text", "Hello.")
    assert code == 2 and err.count("\n") == 1 and "ValueError" in err and "secret" not in err


def test_starting_loads_no_heavy_library():
    probe = "import sys, tamis._cli.main; print({'typer', 'msgspec', 're2', 'numpy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout == "set()\n"
