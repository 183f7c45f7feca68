"""One run over many inputs. An input that cannot be read does not stop the others."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, NamedTuple

from tamis._api.inputs import read_file, read_stream, walk
from tamis._api.request import Options, Request, check
from tamis._api.results import SanitizeResult
from tamis._api.sanitizer import Sanitizer
from tamis._config.load import Config
from tamis._config.places import lies_inside
from tamis._errors import InputError, LimitError
from tamis._sanitize.policy import is_blank
from tamis._types import SourceType, Unread

_WIDE_TEXT_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


class Input(NamedTuple):
    content: Path | str | BinaryIO
    label: str  # untrusted
    copy_name: Path  # where its safe copy goes
    request: Request
    in_folder: bool = False
    obstacle: str | None = None
    visiting: bool = False  # it came with the workspace, whose state is then not used


@dataclass(frozen=True)
class Done:
    """Holds a result, or an error, or what was left unread."""

    input: Input
    shown: str
    result: SanitizeResult | None = None
    error: str | None = None
    unread: Unread | None = None
    data: bytes = b""
    encoding: str | None = "utf-8"  # None where the content was extracted from a document


class Run:
    def __init__(self, config: Config, options: Options) -> None:
        self._config, self._options = config, options
        self._request = check(**options)
        self.sanitizer = Sanitizer._build(config)
        self._by_visiting = {visiting: self.sanitizer._for_one_run(user_state=visiting) for visiting in (False, True)}

    def of_text(self, text: str) -> Input:
        return Input(text, "--text", Path("text.txt"), self._request)

    def of_stream(self, stream: BinaryIO) -> Input:
        return Input(stream, "standard input", Path("stdin.txt"), self._request)

    def of_path(self, name: str, *, alone: bool = True, skip: Path | None = None) -> Iterable[Input]:
        """A folder's copy is laid out below the folder's own name, unless it is the run's only input."""
        path, request = Path(name), self._request
        if not _is_folder(path):
            request = request if request.identifier else replace(request, identifier=name, is_local_path=True)
            return [Input(path, name, Path(path.name), request)]
        return self._of_folder(path, Path() if alone else Path(path.resolve().name), skip)

    def _of_folder(self, folder: Path, copy_root: Path, skip: Path | None) -> Iterator[Input]:
        base = self._request
        if self._options.get("source_type") is None:
            base = replace(base, source_type=SourceType.CLONED_REPO)
        visiting = lies_inside(self._config.workspace, folder)
        for relative, obstacle in walk(folder, skip):
            path = folder / relative
            if base.identifier:
                request = replace(base, identifier=f"{base.identifier.rstrip('/')}/{relative.as_posix()}")
            else:
                request = replace(base, identifier=path.as_posix(), is_local_path=True)
            yield Input(path, path.as_posix(), copy_root / relative, request, True, obstacle, visiting)

    def do(self, given: Input) -> Done:
        sanitizer = self._by_visiting[given.visiting]
        shown = sanitizer._shown(given.label)
        if given.obstacle:
            return Done(given, shown, unread=Unread(given.obstacle, shown))
        try:
            return self._sanitize(sanitizer, given, shown)
        except InputError as error:
            if given.in_folder and isinstance(error, LimitError) and _starts_like_a_binary(given.content):
                return Done(given, shown, unread=Unread("binary file", shown))
            return Done(given, shown, error=str(error))

    def _sanitize(self, sanitizer: Sanitizer, given: Input, shown: str) -> Done:
        content, request, limits = given.content, given.request, sanitizer._limits
        if isinstance(content, str):
            result = sanitizer._run(sanitizer._read(content, request), request)
            return Done(given, shown, result, data=content.encode(errors="replace"))
        is_file = isinstance(content, Path)
        data = read_file(content, limits) if isinstance(content, Path) else read_stream(content, limits)
        try:
            document, encoding = sanitizer._read_bytes(data, given.label if is_file else None, request)
            passes = given.in_folder and is_blank(document.text) and not document.unread
            [result] = sanitizer._pipeline.run([document.text if passes else document], request)
        except InputError as error:
            if not given.in_folder or isinstance(error, LimitError):
                raise
            return Done(given, shown, unread=Unread(str(error), shown))
        return Done(given, shown, result, data=data, encoding=encoding)


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:  # such as a name that is too long; reading it will say so
        return False


def _starts_like_a_binary(content: Path | str | BinaryIO) -> bool:
    """A video is no error in a folder, whatever its size. An oversized archive or PDF may be a document, and is."""
    if not isinstance(content, Path):
        return False
    with content.open("rb") as file:
        head = file.read(8192)
    return b"\0" in head and not head.startswith((*_WIDE_TEXT_MARKS, b"%PDF", b"PK"))
