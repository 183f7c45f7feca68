import os
import stat
from pathlib import Path

import pytest

import tamis
from tamis._cli.main import main
from tamis._state import withheld
from tests._readers.documents.samples import ATTACK, BODY, pdf_file


@pytest.fixture
def review(workspace, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["review", *arguments])
        return stop.value.code, *capsys.readouterr()

    return run


def test_only_the_path_of_a_private_page_is_printed(review, workspace, home):
    Path("cv.pdf").write_bytes(pdf_file(white=ATTACK))
    code, out, err = review("cv.pdf")
    page = Path(out.strip())
    assert (code, err) == (0, "")
    assert page.is_relative_to(home)
    assert stat.S_IMODE(page.stat().st_mode) == 0o600
    assert ATTACK in page.read_text()
    assert "page 2" in page.read_text()
    assert sorted(path.name for path in workspace.iterdir()) == [".git", "cv.pdf"]


def test_the_page_names_the_history_and_a_copy_that_can_be_allowed(review):
    text = f"{BODY}\n\n{ATTACK}\n"
    Path("post.txt").write_text(text)
    tamis.sanitize(text, "web-fetch", "https://example.com/post")
    review("post.txt", "--source-id", "https://example.com/post", "--out", "page.html")
    page = Path("page.html").read_text()
    assert "This url: 1 incident" in page
    assert "This domain: 1 incident" in page
    assert withheld.load(page.partition("tamis allow ")[2][:12]).text == text


def test_a_kept_copy(review):
    identifier = withheld.keep(f"<p>{BODY}</p><!-- {ATTACK} -->", "https://example.com/a", tamis.Format.HTML)
    code, out, _ = review(identifier.upper())
    page = Path(out.strip()).read_text()
    assert code == 0
    assert all(part in page for part in (f"tamis allow {identifier}", ATTACK, "hidden-content", "example.com/a"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.txt"], "no such file"),
        (["0123456789ab"], "no kept copy"),
        ([" "], "blank"),
        (["empty"], "no files"),
        (["a.txt", "--out", "a.txt"], "under review"),
        (["a.txt", "--out", "empty"], "could not be written"),
    ],
)
def test_bad_input_is_one_line(review, arguments, cause):
    Path("empty").mkdir()
    Path("a.txt").write_text(BODY)
    code, out, err = review(*arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert Path("a.txt").read_text() == BODY


def test_an_unreadable_file_fails_a_run_but_not_a_folder(review):
    Path("in").mkdir()
    Path("in/a.txt").write_text(BODY)
    Path("in/b.pdf").write_bytes(b"%PDF-1.7 torn")
    for arguments, expected in ((["in"], 0), (["in/a.txt", "in/b.pdf"], 2)):
        code, out, _ = review(*arguments)
        assert code == expected
        assert "damaged or incomplete PDF" in Path(out.strip()).read_text()


def test_old_pages_expire(review):
    Path("a.txt").write_text(BODY)
    Path("b.txt").write_text(ATTACK)
    old = Path(review("a.txt")[1].strip())
    os.utime(old, (0, 0))
    assert list(old.parent.iterdir()) == [old]
    new = Path(review("b.txt")[1].strip())
    assert list(old.parent.iterdir()) == [new]
