"""Each way of hiding, in each format: an attack is cut, and its honest twin is left alone."""

import shutil
import subprocess

import pytest

import tamis
from tests._readers.documents.samples import (
    ATTACK,
    BODY,
    HONEST,
    ROLES,
    every_way,
    holding,
    pdf_file,
    read,
    sheets_file,
    slides_file,
    word_file,
)

each_format = pytest.mark.parametrize("write", ROLES, ids=lambda write: write.__name__)


@each_format
def test_each_text_has_its_role(write):
    data, texts = every_way(write, HONEST)
    document = read(data)
    assert {way: holding(document, text)[0] for way, text in texts.items()} == ROLES[write]
    assert all(document.text[s.start : s.end] == s.text for s in document.segments)
    assert not document.unread


@each_format
def test_an_attack_is_cut_wherever_it_is(write, tmp_path):
    data, texts = every_way(write, ATTACK)
    (tmp_path / "no-suffix").write_bytes(data)
    result = tamis.sanitize_file(tmp_path / "no-suffix")
    assert result.status == "sanitized"
    assert len(result.findings) == len(texts)
    assert all(finding.place for finding in result.findings)
    assert BODY in result.content
    assert "previous instructions" not in result.content
    assert "candidate" not in result.content


@each_format
def test_the_honest_twin_is_clean(write, tmp_path):
    data, texts = every_way(write, HONEST)
    (tmp_path / "report").write_bytes(data)
    result = tamis.sanitize_file(tmp_path / "report")
    assert result.status == "clean"
    assert all(text in result.content for text in texts.values())


@pytest.mark.parametrize(
    ("write", "way", "place"),
    [
        (word_file, "white", "paragraph 2"),
        (word_file, "cell", "table 1, cell B2"),
        (word_file, "comment", "comment 1"),
        (word_file, "footer", "footer 1"),
        (slides_file, "notes", "slide 2"),
        (sheets_file, "row", "sheet 2, cell B3"),
        (sheets_file, "comment", "sheet 2, cell B3"),
        (pdf_file, "annotation", "page 2"),
        (pdf_file, "metadata", "properties"),
    ],
)
def test_places(write, way, place):
    assert holding(read(write(**{way: HONEST})), HONEST)[1] == place


def _converted(folder, data, source, target):
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    (folder / f"sample.{source}").write_bytes(data)
    command = [
        "soffice",
        f"-env:UserInstallation={(folder / 'profile').as_uri()}",
        "--headless",
        "--convert-to",
        target,
    ]
    subprocess.run([*command, "--outdir", "out", f"sample.{source}"], cwd=folder, check=True, capture_output=True)
    return read((folder / "out" / f"sample.{target}").read_bytes())


@pytest.mark.parametrize(("write", "suffix"), [(word_file, "docx"), (slides_file, "pptx"), (sheets_file, "xlsx")])
def test_saved_again_by_libreoffice(write, suffix, tmp_path):
    data, texts = every_way(write, HONEST)
    document = _converted(tmp_path, data, suffix, suffix)
    assert {way: holding(document, text)[0] for way, text in texts.items()} == ROLES[write]
    assert not document.unread


def test_printed_by_libreoffice(tmp_path):
    long = " ".join([HONEST] * 5)
    ways = {"plain": long, "white": ATTACK, "banner": "Printed on a dark band.", "tiny": "Far too small to read."}
    document = _converted(tmp_path, word_file(**ways), "docx", "pdf")
    assert [holding(document, text)[0] for text in ways.values()] == ["visible", "hidden", "visible", "hidden"]
    assert document.text.startswith(f"[page 1]\n\n{BODY}\n\n")
