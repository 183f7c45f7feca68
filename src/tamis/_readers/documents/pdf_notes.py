"""The text of a PDF that is not drawn on a page: annotations, form fields, bookmarks, alt text and metadata."""

import re
from collections.abc import Callable, Iterator
from html import unescape
from io import BytesIO

from pypdf import PdfReader
from pypdf.generic import ByteStringObject, IndirectObject, StreamObject, TextStringObject

from tamis._errors import LimitError
from tamis._readers.documents.extract import Extract
from tamis._text.document import Role

_KINDS = {
    **dict.fromkeys(("/Contents", "/RC", "/Subj", "/OverlayText"), (Role.COMMENT, "annotation")),
    **dict.fromkeys(("/V", "/RV", "/DV", "/Opt"), (Role.VALUE, "form field")),
    **dict.fromkeys(("/T", "/TU", "/TM"), (Role.ATTRIBUTE, "name")),
    **dict.fromkeys(("/Alt", "/ActualText", "/E"), (Role.ATTRIBUTE, "alt text")),
    "/URI": (Role.ATTRIBUTE, "link"),
    "/Title": (Role.ATTRIBUTE, "title"),
    "/JS": (Role.CODE, "script"),
    "/Metadata": (Role.ATTRIBUTE, "metadata"),
}
_OTHER = (Role.ATTRIBUTE, "metadata")
_STREAMS = ("/Metadata", "/RC", "/V", "/RV", "/JS")
_UNREADABLE = {"/EF": "attached file", "/XFA": "XFA form"}
# What is drawn, and the ways back to the pages.
_NOT_FOLLOWED = (
    "/Pages",
    "/P",
    "/Pg",
    "/Resources",
    "/AP",
    "/DR",
    "/Dest",
    "/D",
    "/Dests",
    "/DA",
    "/DS",
    "/ParentTree",
)
_XML_TEXT = re.compile(r"""=\s*"([^"<]*)"|=\s*'([^'<]*)'|>([^<]+)|<!\[CDATA\[([^\]]*)|<!--([^<>]*)-->""")
_MACHINE_VALUE = re.compile(r"(?:D:)?[\d.:TZ+\-']+|(?:uuid|xmp\.\w+):[\w\-]{,40}")


class Notes:
    """Walks the objects of a file, so that text under a key of any name is found."""

    def __init__(self, data: bytes, out: Extract) -> None:
        self._out = out
        self._visited: set[int] = set()
        self._said: set[str] = set()
        self._reader: PdfReader | None = None
        self._guarded(lambda: setattr(self, "_reader", PdfReader(BytesIO(data))), "the whole file")

    def add_page(self, index: int, place: str) -> None:
        if reader := self._reader:
            self._guarded(lambda: self._add(dict(reader.pages[index], **{"/Parent": None}), place), place)

    def add_rest(self) -> None:
        headings = [piece.text for piece in self._out.pieces if piece.role is Role.VISIBLE]
        self._said.update(headings, (text.lstrip("0123456789. ") for text in headings))  # bookmarks repeat them
        if reader := self._reader:
            self._guarded(lambda: self._add(reader.metadata, "properties", every_value=True), "properties")
            self._guarded(lambda: self._add(reader.root_object, "properties"), "properties")

    def _guarded(self, step: Callable[[], None], place: str) -> None:
        try:
            step()
        except (LimitError, MemoryError):
            raise
        except Exception:  # pypdf meets a malformed object with whatever error Python raises
            self._out.skip("annotations or metadata", place)

    def _add(self, root: object, place: str, every_value: bool = False) -> None:
        for key, text in self._strings(root, place):
            wanted = every_value or (key in _KINDS and key not in ("/T", "/Metadata")) or len(text.split()) > 2
            if (wanted or len(text) > 60) and text not in self._said and not _MACHINE_VALUE.fullmatch(text):
                self._said.add(text)
                role, label = _KINDS.get(key, _OTHER)
                self._out.add(text, role, place, label)

    def _strings(self, root: object, place: str) -> Iterator[tuple[str, str]]:
        waiting: list[tuple[str, object]] = [("", root)]
        while waiting:
            key, value = waiting.pop()
            if isinstance(value, IndirectObject):
                if value.idnum not in self._visited:
                    self._visited.add(value.idnum)
                    waiting.append((key, value.get_object()))
            elif isinstance(value, TextStringObject):
                yield key, value.strip()
            elif isinstance(value, ByteStringObject) and key in _KINDS:
                yield key, value.decode(errors="replace")
            elif isinstance(value, StreamObject):
                yield from ((key, text) for text in (_stream_texts(value) if key in _STREAMS else ()))
            elif isinstance(value, list):
                waiting += ((key, item) for item in reversed(value))
            elif isinstance(value, dict) and (value is root or value.get("/Type") != "/Page"):
                for name in _UNREADABLE.keys() & value.keys():
                    self._out.skip(_UNREADABLE[name], place)
                waiting += (pair for pair in reversed(dict.items(value)) if pair[0] not in _NOT_FOLLOWED)


def _stream_texts(stream: StreamObject) -> list[str]:
    data = stream.get_data()
    text = data.decode("utf-16" if data.startswith((b"\xfe\xff", b"\xff\xfe")) else "utf-8-sig", "replace").strip()
    if not text.startswith("<"):
        return [text]
    return [unescape("".join(groups)).strip() for groups in _XML_TEXT.findall(text)]
