import os
import time

import pytest

from tamis import Format, InputError
from tamis._config.places import user_state_folder
from tamis._state import withheld

TEXT = "\ufeffsome é text\r\n\ud800"


def stored(identifier):
    return user_state_folder() / "withheld" / f"{identifier}.json"


def test_a_copy_is_exact_and_private():
    identifier = withheld.keep(TEXT, "https://shop.example/a", Format.HTML)
    kept = withheld.load(f" {identifier.upper()}\n")
    assert (kept.text, kept.source, kept.format) == (TEXT, "https://shop.example/a", Format.HTML)
    assert [path.stat().st_mode & 0o777 for path in (stored(identifier), stored(identifier).parent)] == [0o600, 0o700]
    assert "some" not in repr(kept)


def test_a_copy_expires_and_a_yes_does_not():
    identifier = withheld.keep(TEXT, None, None)
    assert not withheld.is_allowed(TEXT)
    withheld.allow(withheld.load(identifier))
    os.utime(stored(identifier), (0, time.time() - 8 * 86_400))
    withheld.keep("another", None, None)
    assert not stored(identifier).exists()
    with pytest.raises(InputError, match="copies last 7 days"):
        withheld.load(identifier)
    assert withheld.is_allowed(TEXT) and not withheld.is_allowed(TEXT + " ")


@pytest.mark.parametrize("identifier", ["", "../../secret", "abc"])
def test_an_id_is_never_a_path(identifier):
    with pytest.raises(InputError, match="not the id"):
        withheld.load(identifier)


@pytest.mark.parametrize("data", [b"", b"[]", b'{"version": 1}', b'{"version": 2}', b"\xff"])
def test_a_damaged_copy_is_a_clear_error(data):
    identifier = withheld.keep(TEXT, None, None)
    stored(identifier).write_bytes(data)
    with pytest.raises(InputError, match="read it again"):
        withheld.load(identifier)
