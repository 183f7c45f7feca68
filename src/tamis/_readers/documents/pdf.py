"""PDF. It is parsed in a child process: the parser is native code, and a small file can keep it busy for ever."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec

from tamis._config.settings import Limits
from tamis._errors import InputError, LimitError
from tamis._readers.documents.extract import Extract, Piece
from tamis._text.document import Document, Role

SECONDS_A_PAGE = 30
SECONDS_A_FILE = 600
MEMORY_BYTES = 1_500_000_000


def read(data: bytes, limits: Limits) -> Document:
    for module in ("pypdfium2", "pypdf"):
        if find_spec(module) is None:
            raise ModuleNotFoundError(name=module)
    # -P keeps the current folder, which may be a stranger's, off the child's import path.
    command = [sys.executable, "-P", "-m", "tamis._readers.documents.pdf_worker"]
    bounds = [str(bound) for bound in (limits.document_bytes, SECONDS_A_PAGE, MEMORY_BYTES)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
    try:
        child = subprocess.run(
            command + bounds, input=data, capture_output=True, env=environment, timeout=SECONDS_A_FILE, check=True
        )
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
        raise LimitError(
            "a PDF that is damaged, or takes too much time or memory to read; print it to a new one"
        ) from None
    answer = json.loads(child.stdout)
    if "error" in answer:
        raise (LimitError if answer["past_limit"] else InputError)(answer["error"])
    out = Extract(limits.document_bytes)
    out.pieces = [Piece(lead, text, role and Role(role), place) for lead, text, role, place in answer["pieces"]]
    for kind, place in answer["unread"]:
        out.skip(kind, place)
    return out.document()
