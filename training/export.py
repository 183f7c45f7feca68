"""Writes the files that ship."""

import tempfile
from pathlib import Path

import msgspec
import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from tamis._detect.model import folder as files
from tamis._detect.model.context import CONTEXT_WIDTH
from training.lexicon import Lexicon
from training.network import Encoder


def export(encoder: Encoder, lexicon: Lexicon, gate: dict[str, np.ndarray], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / files.TOKENIZER).write_bytes(lexicon.tokenizer)
    np.savez(folder / files.TABLES, topics=lexicon.topics, **gate)
    with tempfile.TemporaryDirectory() as scratch:
        exact = Path(scratch) / "exact.onnx"
        torch.onnx.export(
            encoder.eval(),
            (torch.ones(1, 9, dtype=torch.long), torch.zeros(1, CONTEXT_WIDTH)),
            exact,
            input_names=["ids", "context"],
            output_names=["outputs"],
            dynamic_axes={"ids": {1: "tokens"}},
            opset_version=17,
            dynamo=False,
        )
        # Seven bits a weight, so that processors without VNNI cannot overflow and all give the same scores.
        quantize_dynamic(
            exact, folder / files.ENCODER, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
        )
    graph = onnx.load(folder / files.ENCODER)
    for node in graph.graph.node:
        node.doc_string = ""  # would name paths on the training machine
    onnx.save(graph, folder / files.ENCODER)


def write_manifest(
    folder: Path, version: str, content: files.Calibration, skills: files.Calibration, extent: dict[str, float]
) -> None:
    checksums = {name: files.checksum(folder / name) for name in (files.TOKENIZER, files.TABLES, files.ENCODER)}
    manifest = files.Manifest(files.FORMAT_VERSION, version, checksums, content, skills, extent)
    (folder / files.MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
