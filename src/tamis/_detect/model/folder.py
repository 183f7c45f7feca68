"""A model's folder: its files, checked, and its calibration."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import msgspec

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "v1"
MANIFEST, TOKENIZER, TABLES, ENCODER = "model.json", "tokenizer.model", "tables.npz", "encoder.onnx"


class ModelError(Exception):
    """The model cannot be used. The message names the file."""


class Calibration(msgspec.Struct, frozen=True):
    """How one job turns the network's outputs into findings."""

    gate: float  # in a long document, the encoder skips a sentence in Latin letters that the gate scores lower
    gate_other_scripts: float
    weights: dict[str, float]
    thresholds: dict[str, float]  # for each sensitivity
    firm: float


class Manifest(msgspec.Struct, frozen=True):
    format: int
    version: str
    checksums: dict[str, int]
    content: Calibration
    skills: Calibration
    extent: dict[str, float]  # weights that say where a planted passage ends


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: Manifest


def checksum(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            crc = zlib.crc32(block, crc)
    return crc


def open_folder(folder: str | None) -> ModelFolder:
    """Checks every file now, since the encoder may load much later or never, and damage must warn at once."""
    path = Path(folder).expanduser() if folder else SHIPPED
    name = MANIFEST
    try:
        manifest = msgspec.json.decode((path / MANIFEST).read_text("utf-8-sig"), type=Manifest)
        if manifest.format != FORMAT_VERSION:
            raise ModelError(f"{MANIFEST} is in format {manifest.format}, and this release reads {FORMAT_VERSION}")
        for name in (TOKENIZER, TABLES, ENCODER):
            if checksum(path / name) != manifest.checksums.get(name):
                raise ModelError(f"{name} is damaged")
    except OSError:
        raise ModelError(f"{name} is missing or unreadable") from None
    except (msgspec.MsgspecError, UnicodeError):
        raise ModelError(f"{MANIFEST} is damaged, or is not UTF-8") from None
    return ModelFolder(path, manifest)
