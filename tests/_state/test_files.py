import os
import stat

import pytest

from tamis._state.files import append_line, locked, read_state, write_atomically


@pytest.mark.parametrize("write", [write_atomically, append_line])
@pytest.mark.parametrize(("link", "target"), [("a/b/file", "outside/b/file"), ("a/b", "outside/b"), ("a", "outside")])
def test_nothing_is_written_through_a_symlink(tmp_path, write, link, target):
    (tmp_path / "outside/b").mkdir(parents=True)
    (tmp_path / link).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / link).symlink_to(tmp_path / target)
    with pytest.raises(OSError, match="symlink"):
        write(tmp_path / "a/b/file", "text")
    assert list((tmp_path / "outside/b").iterdir()) == []


def test_a_linked_lock_file_is_not_followed(tmp_path):
    (tmp_path / "precious").write_text("keep")
    (tmp_path / ".log.lock").symlink_to(tmp_path / "precious")
    with pytest.raises(OSError, match="symlink"):
        append_line(tmp_path / "log", "text")
    assert (tmp_path / "precious").read_text() == "keep"


def test_a_pipe_in_a_state_files_place_does_not_hang(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="regular file"):
        read_state(tmp_path / "pipe")


def test_modes_are_kept_or_private(tmp_path):
    (tmp_path / "shared").touch(0o640)
    write_atomically(tmp_path / "shared", "new")
    write_atomically(tmp_path / "own/secret", b"new", private=True)
    modes = [stat.S_IMODE((tmp_path / name).stat().st_mode) for name in ("shared", "own", "own/secret")]
    assert modes == [0o640, 0o700, 0o600]


def test_a_line_starts_on_its_own_line_even_under_the_callers_lock(tmp_path):
    (tmp_path / "log").write_text("torn")
    with locked(tmp_path / "log"):
        append_line(tmp_path / "log", "whole")
    assert (tmp_path / "log").read_text() == "torn\nwhole\n"
