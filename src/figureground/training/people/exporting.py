"""The person network as a model file, with the transformer's matrix products in 8 bits."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from figureground.training.export import compact, export_graph
from figureground.training.hosting import without_advice
from figureground.training.people.network import PersonNetwork
from figureground.vision.people.model import FORMAT, STRIDE


class _Probabilities(nn.Module):
    def __init__(self, network: PersonNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        answer = self.network(image)
        return answer.person.sigmoid(), answer.parts.sigmoid(), answer.embeddings


def export_people(network: PersonNetwork, path: Path, settings: Mapping[str, object]) -> None:
    example = torch.rand(1, 3, 5 * STRIDE, 7 * STRIDE)
    graph = compact(export_graph(_Probabilities(network), {"input": example}, [2, 3]))
    FORMAT.save(path, [_quantised(graph)], settings)


def _quantised(graph: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "people.onnx")
        with without_advice():
            quantization.quantize_dynamic(
                onnx.load_model_from_string(graph),
                path,
                op_types_to_quantize=["MatMul"],
                per_channel=True,
                reduce_range=True,  # 7-bit weights, or processors without VNNI would overflow
            )
        return path.read_bytes()
