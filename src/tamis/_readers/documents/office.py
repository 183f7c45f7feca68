"""Office files: tells which kind a package is, and accounts for every part that its reader left."""

import re

from tamis._config.settings import Limits
from tamis._errors import InputError, LimitError
from tamis._readers.documents.extract import Extract
from tamis._readers.documents.package import Allowance, Package, local
from tamis._readers.documents.parts import add_attributes, paragraphs
from tamis._readers.documents.sheets import read_workbook
from tamis._readers.documents.slides import read_presentation
from tamis._readers.documents.word import read_word
from tamis._text.document import Document, Role

_READERS = {"document": read_word, "presentation": read_presentation, "workbook": read_workbook}
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|bmp|tiff?|emf|wmf|svg|webp|wdp|mp[34]|m4[av]|mov|wav|wmv|avi)$")
_NO_TEXT = re.compile(r"\.(?:odttf|fntdata)$|printersettings\d*\.bin$")
_MACHINE_VALUE = re.compile(r"true|false|[\d.:TZ+\-]+|\{[\dA-F\-]{36}\}|‹#›|Click to edit Master \w{4,8} styles?")
_MOST_EMBEDDINGS = 2  # files within files


def read(data: bytes, limits: Limits) -> Document:
    return _extract(data, Allowance(limits.document_bytes), depth=0).document()


def _extract(data: bytes, allowance: Allowance, depth: int) -> Extract:
    package, out = Package(data, allowance), Extract(allowance.limit)
    mains = [name for name in package.related("", "officeDocument") if not name.endswith(".bin")]
    root = package.tree(mains[0]) if mains else None
    if root is None or local(root) not in _READERS:
        if "mimetype" in package and b"opendocument" in package.head("mimetype"):
            raise InputError("an OpenDocument file; save it as .docx, .xlsx, .pptx or PDF")
        raise InputError("an archive, not a Word, PowerPoint or Excel file; unpack it, or save it as one of those")
    _READERS[local(root)](package, mains[0], root, out)
    _add_leftovers(package, out, allowance, depth)
    if not out.has_body() and any("media/" in name for name in package.untouched()):
        out.skip("image", "the whole file")
    return out


def _add_leftovers(package: Package, out: Extract, allowance: Allowance, depth: int) -> None:
    known = {piece.text for piece in out.pieces}
    objects = 0
    for name in package.untouched():
        if _PICTURE.search(name) or _NO_TEXT.search(name):
            continue
        if "vbaproject" in name and name.endswith(".bin"):
            out.skip("macros", "the whole file")
        elif name.endswith((".xml", ".rels", ".vml")):
            root = package.tree(name)
            links = [entry.get("Target", "") for entry in root if entry.get("TargetMode") == "External"]
            # The application's own figures are not worth a reader's time; a sentence is.
            least_words = 1 if name in ("docprops/core.xml", "docprops/custom.xml") else 4
            for text in map(str.strip, [*paragraphs(root), *links]):
                long_enough = len(text.split()) >= least_words or len(text) > 40 or not text.isascii()
                if long_enough and text not in known and not _MACHINE_VALUE.fullmatch(text):
                    known.add(text)
                    out.add(text, Role.ATTRIBUTE, "properties", "property")
            add_attributes(root, out, "properties")
        else:
            objects += 1
            _add_embedded(package, name, out, allowance, depth, f"embedded object {objects}")


def _add_embedded(package: Package, name: str, out: Extract, allowance: Allowance, depth: int, place: str) -> None:
    """A chart's workbook, or a document dropped into another, is read; any other object is named."""
    if depth >= _MOST_EMBEDDINGS or not package.head(name).startswith(b"PK\x03\x04"):
        out.skip("embedded object", place)
        return
    try:
        inner = _extract(package.content(name), allowance, depth + 1)
    except LimitError:
        raise
    except InputError:
        out.skip("embedded object", place)
        return
    out.heading(place)
    for lead, text, role, _ in inner.pieces:
        out.add(text, role, place, gap=lead)
    for part in inner.unread:
        out.skip(part.kind, place)
