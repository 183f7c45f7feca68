"""The child process that reads a PDF: bytes on standard input, JSON on standard output."""

import faulthandler
import json
import sys
from contextlib import closing
from io import BytesIO

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tamis._errors import InputError, LimitError
from tamis._readers.documents.extract import Extract
from tamis._readers.documents.pdf_notes import Notes
from tamis._readers.documents.pdf_page import add_page
from tamis._text.document import Role

_DAMAGED = "a damaged or incomplete PDF; get a fresh copy"
_END_WITHIN = 2048


def _extract(data: bytes, out: Extract, seconds_a_page: float) -> None:
    def restart_clock() -> None:
        faulthandler.dump_traceback_later(seconds_a_page, exit=True)

    restart_clock()
    document = _open(data)
    is_plain = data.startswith(b"%PDF-") and raw.FPDF_GetSecurityHandlerRevision(document) < 0
    notes = Notes(data if is_plain else _plain_copy(document), out)
    for index in range(len(document)):
        restart_clock()
        place = f"page {index + 1}"
        out.heading(place)
        try:
            page = document[index]
        except pdfium.PdfiumError:
            out.skip("damaged page", place)
            continue
        before = len(out.pieces)
        add_page(page, out, place)
        notes.add_page(index, place)
        known = " ".join(" ".join(piece.text for piece in out.pieces[before:]).split())
        lines = _lines_with_annotations(document, page, index)
        out.add("\n".join(line for line in lines if line not in known), Role.COMMENT, place, "annotation")
    restart_clock()
    out.heading("properties")
    notes.add_rest()
    for outside in (data[: data.index(b"%PDF-")], data[data.rindex(b"%%EOF") + 5 :]):
        out.add(outside.strip(b"\0").decode(errors="replace"), Role.HIDDEN, "properties", "outside the pages")


def _lines_with_annotations(document: pdfium.PdfDocument, page: pdfium.PdfPage, index: int) -> list[str]:
    """The lines that annotations draw, which need not be what they say they hold. This uses the page up."""
    drawing = False
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        drawing = drawing or bool(raw.FPDFAnnot_HasKey(annotation, b"AP"))
        raw.FPDFPage_CloseAnnot(annotation)
    page.close()
    if not drawing:
        return []
    lines = []
    for flatten in (True, False):
        with closing(document[index]) as fresh:
            lines.append([" ".join(line.split()) for line in fresh.get_textpage().get_text_range().splitlines()])
            if flatten:
                raw.FPDFPage_Flatten(fresh, raw.FLAT_NORMALDISPLAY)
    own = set(lines[0])
    return [line for line in lines[1] if line not in own]


def _open(data: bytes) -> pdfium.PdfDocument:
    # The parser would mend a torn file, and pass off what is left as the whole.
    if b"%%EOF" not in data.rstrip(b"\0 \r\n")[-_END_WITHIN:]:
        raise InputError(_DAMAGED)
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise InputError("an encrypted PDF; save a copy without the password" if locked else _DAMAGED) from None


def _plain_copy(document: pdfium.PdfDocument) -> bytes:
    """With nothing before its header, and without the encryption that only restricts printing or copying."""
    copy = BytesIO()
    document.save(copy, flags=raw.FPDF_REMOVE_SECURITY)
    return copy.getvalue()


def main() -> None:
    most_characters, seconds_a_page, memory = map(float, sys.argv[1:])
    if sys.platform == "linux":
        import resource

        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (int(memory if ceiling < 0 else min(memory, ceiling)), ceiling))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    out = Extract(int(most_characters))
    answer: dict[str, object]
    try:
        _extract(sys.stdin.buffer.read(), out, seconds_a_page)
        answer = {"pieces": out.pieces, "unread": [(part.kind, part.place) for part in out.unread]}
    except InputError as error:
        answer = {"error": str(error), "past_limit": isinstance(error, LimitError)}
    sys.stdout.write(json.dumps(answer))


if __name__ == "__main__":
    main()
