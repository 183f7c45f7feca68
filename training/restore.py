"""Reads an exported model's weights back, so that training can go on from it."""

from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import nn

from tamis._detect.model.folder import ENCODER
from training.network import Encoder


@torch.no_grad()
def restore(encoder: Encoder, folder: Path) -> None:
    graph = onnx.load(folder / ENCODER).graph
    stored = {tensor.name: torch.tensor(numpy_helper.to_array(tensor)) for tensor in graph.initializer}
    # The export drops the matrices' names, but keeps their order.
    matrices = [name.removesuffix("_quantized") for name in stored if name.endswith("_quantized")]
    parts = (encoder.surroundings, encoder.as_tokens, encoder.base.layers, encoder.head)
    linears = [module for part in parts for module in part.modules() if isinstance(module, nn.Linear)]
    for linear, name in zip(linears, matrices, strict=True):
        if linear.weight.requires_grad:
            linear.weight.copy_((stored[f"{name}_quantized"] * stored[f"{name}_scale"]).T)
    for name, parameter in encoder.named_parameters():
        if parameter.requires_grad and parameter.ndim == 1:
            parameter.copy_(stored[name])
