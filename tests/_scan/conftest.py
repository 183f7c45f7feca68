import pytest

from tamis._api.scanner import Request, Scanner
from tamis._config.load import Config
from tamis._config.settings import ModelSettings, Settings
from tamis._readers.skill.bundle import Bundle, Entry

OPENING = "---\nname: notes\ndescription: Tidies notes.\n---\n\n"


@pytest.fixture(scope="session")
def judge():
    """Scans the body of a SKILL.md, or a whole skill's files, in memory and by rules alone."""
    scanner = Scanner._build(Config(Settings(model=ModelSettings(enabled=False))))

    def scan(example, policy="default"):
        files = {"SKILL.md": f"{OPENING}{example}\n"} if isinstance(example, str) else {"SKILL.md": OPENING} | example
        entries = [Entry(name, text if isinstance(text, bytes) else text.encode()) for name, text in files.items()]
        return next(scanner._scan(Bundle("notes", entries), Request(policy=policy, log=False)))

    return scan
