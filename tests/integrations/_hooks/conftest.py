import pytest

from tamis._api.sanitizer import Sanitizer
from tamis._config.load import load_config
from tamis.integrations._hooks.respond import respond
from tamis.integrations._hooks.worker import _scanner_beside


@pytest.fixture(autouse=True)
def no_host_and_no_helper(home, monkeypatch):
    for name in ("GEMINI_PROJECT_DIR", "GEMINI_CLI_HOME", "CURSOR_PROJECT_DIR", "COPILOT_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(home))
    monkeypatch.setenv("TAMIS_HOOKS_RESIDENT", "false")
    monkeypatch.setenv("TAMIS_MODEL_ENABLED", "false")


@pytest.fixture(scope="session")
def detectors():
    return {}


@pytest.fixture
def hook(workspace, detectors, monkeypatch):
    """A hook call in this process, with the history settings of an installation."""
    monkeypatch.setenv("TAMIS_HISTORY_COUNT_REPEATS", "false")

    def call(payload, **options):
        config = load_config(workspace)
        sanitizer = Sanitizer._build(config, user_state=True)
        detector = detectors.setdefault(repr(config.settings), sanitizer._detector)
        sanitizer._detector = sanitizer._names._detector = detector
        sanitizer._use_store(True)
        return respond(payload, sanitizer, lambda: _scanner_beside(sanitizer), **options)

    return call
