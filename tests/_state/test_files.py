import os
import stat
import subprocess
import sys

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


@pytest.mark.parametrize("write", ["write_atomically", "append_line"])
@pytest.mark.parametrize(
    "mishap",
    [
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))",
        "resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0));"
        " signal.signal(signal.SIGXFSZ, lambda *_: os.kill(os.getpid(), 9))",
    ],
    ids=["full disk", "kill"],
)
def test_a_write_that_is_cut_short_loses_nothing(tmp_path, write, mishap):
    (tmp_path / "state").write_text("stored\n")
    imports = "import os, pathlib, resource, signal; from tamis._state import files"
    program = f"{imports}; {mishap}; files.{write}(pathlib.Path('state').resolve(), 'x' * 500)"
    child = subprocess.run([sys.executable, "-B", "-c", program], cwd=tmp_path, capture_output=True, check=False)
    assert child.returncode == -9 if "kill" in mishap else b"OSError" in child.stderr
    assert (tmp_path / "state").read_text() == "stored\n"
    append_line(tmp_path / "state", "later")
    assert (tmp_path / "state").read_text() == "stored\nlater\n"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_log_saved_as_utf_16_is_left_whole_and_the_cause_is_named(tmp_path, encoding):
    log, saved = tmp_path / "log", "\ufeffone\r\n".encode(encoding)
    log.write_bytes(saved)
    with pytest.raises(OSError, match="UTF-16"):
        append_line(log, "two")
    assert log.read_bytes() == saved
