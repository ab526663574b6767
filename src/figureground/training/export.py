"""From PyTorch to the graphs that ONNX Runtime runs."""

import copy
import warnings

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from figureground.training.hosting import without_advice


def export_graph(module: nn.Module, examples: dict[str, Tensor], free_axes: list[int]) -> bytes:
    """The module as ONNX, for inputs like the named `examples`, of any length along `free_axes`."""
    module = copy.deepcopy(module).cpu()
    for parameter in module.parameters():
        parameter.data = parameter.data.contiguous()
    with warnings.catch_warnings(action="ignore"), without_advice():
        program = torch.onnx.export(
            module.eval(),
            tuple(examples.values()),
            input_names=list(examples),
            dynamic_shapes=(dict.fromkeys(free_axes, torch.export.Dim.DYNAMIC),) * len(examples),
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter notes stack traces, and with them the paths of the machine that trained.
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        del part.metadata_props[:]
    return bytes(model.SerializeToString())


def compact(graph: bytes) -> bytes:
    """The graph with its filters stored in 16 bits, and widened as it loads."""
    model = onnx.load_model_from_string(graph)
    floats = (one for one in model.graph.initializer if one.data_type == onnx.TensorProto.FLOAT)
    for tensor in (one for one in floats if len(one.dims) == 4):
        name = tensor.name
        narrow = onnx.numpy_helper.to_array(tensor).astype(np.float16)
        tensor.CopyFrom(onnx.numpy_helper.from_array(narrow, name + ".half"))
        widen = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
        model.graph.node.insert(0, widen)
    return bytes(model.SerializeToString())
