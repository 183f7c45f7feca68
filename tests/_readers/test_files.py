import email
import email.policy
import subprocess
import sys
from email.message import EmailMessage

import pytest

import tamis
from tamis._config.settings import Limits
from tamis._readers.files import read_bytes
from tests._readers.documents.samples import (
    ATTACK,
    BODY,
    HONEST,
    pdf_file,
    picture,
    repacked,
    sheets_file,
    word_file,
)

COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def test_the_content_tells_the_type():
    document, encoding = read_bytes(word_file(), Limits(), "notes.txt")
    assert (document.text.startswith(BODY), encoding) == (True, None)
    prose = "A PDF begins with %PDF-1.7 or the like."
    document, encoding = read_bytes(prose.encode("utf-16"), Limits(), "notes.docx")
    assert (document.text, encoding) == (f"\ufeff{prose}", "utf-16-le")
    assert read_bytes(prose.encode(), Limits())[0].text == prose


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (picture().getvalue(), "an image"),
        (COMPOUND + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (COMPOUND + bytes(600), "old binary kind"),
        (word_file()[:-100], "damaged"),
        (repacked(word_file(), {"word/document.xml": lambda part: part[:-30]}), "damaged"),
        (repacked(word_file(), {"_rels/.rels": "<none/>"}), "an archive"),
        (bytes(range(256)) * 4, "binary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(data, cause):
    with pytest.raises(tamis.InputError, match=cause):
        read_bytes(data, Limits())


def test_the_size_limit():
    assert read_bytes(b"0123456789", Limits(document_bytes=10))[0].text == "0123456789"
    with pytest.raises(tamis.LimitError, match=r"limits\.document_bytes"):
        read_bytes(b"0123456789a", Limits(document_bytes=10))


@pytest.mark.parametrize(("write", "module"), [(word_file, "lxml"), (pdf_file, "pypdfium2")])
def test_a_missing_extra_says_what_to_install(write, module, tmp_path):
    (tmp_path / "file").write_bytes(write())
    without = f"import sys; sys.modules['{module}'] = None; from tamis._cli.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", without, "sanitize", tmp_path / "file"], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "tamis[documents]" in done.stderr


def _mail(*attachments):
    message = EmailMessage()
    message["From"], message["Subject"] = "desk@example.com", "Applications"
    message.set_content("Both are attached.")
    for name, data in attachments:
        message.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    return message.as_string()


def test_attachments_are_read_and_only_a_flagged_one_is_replaced():
    honest = sheets_file(row=HONEST)
    clean = _mail(("a.xlsx", honest))
    assert tamis.sanitize(clean).content == clean
    result = tamis.sanitize(
        _mail(("a.xlsx", honest), ("b.pdf", pdf_file(white=ATTACK)), ("c.docx", word_file(vanish=ATTACK)))
    )
    kept, *replaced = email.message_from_string(result.content, policy=email.policy.default).iter_attachments()
    assert kept.get_content() == honest
    assert len(replaced) == len(result.findings) == 2
    for part in replaced:
        assert BODY in part.get_payload()
        assert "candidate" not in part.get_payload()


def test_an_attachment_that_cannot_be_read_is_named():
    result = tamis.sanitize(_mail(("a.pdf", pdf_file()[:-200])))
    assert (result.status, len(result.unread)) == ("sanitized", 1)
