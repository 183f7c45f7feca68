import pytest

from tamis._cli.main import main
from tests.integrations._hooks.conftest import no_host_and_no_helper  # noqa: F401


@pytest.fixture
def tamis(workspace, capsys):
    """Runs a command in this process: its exit code, and all that it printed."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code or 0, "".join(capsys.readouterr())

    return run
