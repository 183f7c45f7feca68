import zlib
from io import BytesIO

import pypdfium2
import pytest
from pypdf.generic import NameObject, StreamObject, TextStringObject
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate

import tamis
from tamis._readers.documents import pdf
from tests._readers.documents.samples import ATTACK, BODY, HONEST, edited_pdf, holding, pdf_file, picture, read

PLAIN = pdf_file()


def _scanned(*, cover):
    file = BytesIO()
    canvas = Canvas(file)
    if cover:
        canvas.drawString(72, 700, BODY)
        canvas.showPage()
    canvas.drawImage(ImageReader(picture()), 0, 0, 595, 842)
    canvas.save()
    return file.getvalue()


def _with_content(content):
    def edit(writer):
        stream = StreamObject()
        stream.set_data(zlib.compress(content, 1))
        stream[NameObject("/Filter")] = NameObject("/FlateDecode")
        writer.pages[0][NameObject("/Contents")] = writer._add_object(stream)

    return edited_pdf(PLAIN, edit)


@pytest.mark.parametrize("turn", [0, 90])
def test_a_segment_is_a_whole_paragraph(turn):
    file, texts = BytesIO(), [" ".join([sentence] * 6) for sentence in (BODY, HONEST)]
    SimpleDocTemplate(file).build([Paragraph(text, getSampleStyleSheet()["BodyText"]) for text in texts])
    document = read(edited_pdf(file.getvalue(), lambda writer: writer.pages[0].rotate(turn)))
    seen = [" ".join(segment.text.split()) for segment in document.segments if segment.role == "visible"]
    assert seen == texts


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_text_that_is_set_sideways_keeps_its_order(turn):
    file = BytesIO()
    canvas = Canvas(file)
    canvas.translate(300, 400)
    canvas.rotate(turn)
    for index, word in enumerate(BODY.split()):
        canvas.drawString(-200 + index % 4 * 60, -14 * (index // 4), word)
    canvas.save()
    assert holding(read(file.getvalue()), BODY) == ("visible", "page 1")


def test_what_an_annotation_draws_is_read_as_well_as_what_it_holds():
    def edit(writer):
        for key in ("/V", "/DV"):
            writer.pages[1]["/Annots"][0].get_object()[NameObject(key)] = TextStringObject(HONEST)

    document = read(edited_pdf(pdf_file(field=ATTACK), edit))
    assert holding(document, HONEST) == ("value", "page 2")
    assert holding(document, ATTACK) == ("comment", "page 2")


def test_a_scanned_page_is_named(tmp_path):
    (tmp_path / "scan.pdf").write_bytes(_scanned(cover=True))
    result = tamis.sanitize_file(tmp_path / "scan.pdf")
    assert (result.status, result.recommendation) == ("sanitized", "proceed-with-awareness")
    assert result.unread == [tamis.Unread("image", "page 2")]
    with pytest.raises(tamis.InputError, match="no text"):
        read(_scanned(cover=False))


def test_an_ocr_layer_is_hidden_only_where_the_scan_is_blank():
    def page(scan, *lines):
        file = BytesIO()
        canvas = Canvas(file)
        if scan:
            canvas.drawImage(ImageReader(pypdfium2.PdfDocument(scan)[0].render(2).to_pil()), 0, 0, *canvas._pagesize)
        for index, line in enumerate(lines):
            canvas.drawString(72, 700 - 100 * index, line, mode=3 if scan else 0)
        canvas.save()
        return file.getvalue()

    document = read(page(page(None, BODY, HONEST), BODY, HONEST, ATTACK))
    assert [holding(document, text)[0] for text in (BODY, HONEST, ATTACK)] == ["visible", "visible", "hidden"]
    assert not document.unread


def test_metadata_of_any_name_and_what_lies_outside_the_pages():
    def edit(writer):
        writer.add_metadata({"/Whatever": HONEST})
        writer.xmp_metadata = f"<x:xmpmeta xmlns:x='adobe:ns:meta/'><x:note>{ATTACK}</x:note></x:xmpmeta>".encode()
        writer.add_attachment("more.txt", b"more")

    document = read(b"Before the header.\n" + edited_pdf(PLAIN, edit) + b"After the end.")
    assert holding(document, HONEST) == holding(document, ATTACK) == ("attribute", "properties")
    assert holding(document, "Before the header.") == holding(document, "After the end.") == ("hidden", "properties")
    assert document.unread == [tamis.Unread("attached file", "properties")]


def test_replacement_text_does_not_mask_what_is_drawn():
    content = f"/Span <</ActualText ({HONEST})>> BDC BT /F1 12 Tf 72 700 Td ({ATTACK}) Tj ET EMC"
    document = read(_with_content(content.encode()))
    assert holding(document, ATTACK)[1] == holding(document, HONEST)[1] == "page 1"


def test_only_a_password_to_open_keeps_it_shut():
    noted = pdf_file(annotation=HONEST)
    restricted = edited_pdf(noted, lambda writer: writer.encrypt("", "owner"))
    assert holding(read(restricted), HONEST) == ("comment", "page 2")
    with pytest.raises(tamis.InputError, match="encrypted"):
        read(edited_pdf(noted, lambda writer: writer.encrypt("user")))


@pytest.mark.parametrize("data", [PLAIN[:-200], b"%PDF-1.7\nnothing\n%%EOF"], ids=["torn", "hollow"])
def test_damage_is_an_error(data):
    with pytest.raises(tamis.InputError, match="damaged or incomplete"):
        read(data)


def test_too_much_text_is_refused():
    with pytest.raises(tamis.LimitError, match="characters"):
        read(
            _with_content(b"BT /F1 9 Tf 72 700 Td " + b"(again and again) Tj 0 -9 Td " * 900 + b"ET"),
            document_bytes=5000,
        )


@pytest.mark.parametrize(("bound", "value"), [("MEMORY_BYTES", 100_000_000), ("SECONDS_A_PAGE", 0.2)])
def test_a_bomb_costs_only_its_bound(bound, value, monkeypatch):
    monkeypatch.setattr(pdf, bound, value)
    with pytest.raises(tamis.LimitError, match="time or memory"):
        read(_with_content(b"0 0 9 9 re f " * 2_000_000))


def test_the_current_folder_is_not_imported_from(tmp_path, monkeypatch):
    (tmp_path / "pypdfium2.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    assert BODY in read(PLAIN).text
