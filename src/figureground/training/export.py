"""From PyTorch to the graphs that ONNX Runtime runs."""

import copy
import warnings

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from figureground.training.hosting import without_advice


def export_graph(
    module: nn.Module, example: Tensor, free_axes: list[int], *, compact: bool = False
) -> bytes:
    """The module as ONNX, for inputs like `example` of any length along `free_axes`.

    A `compact` graph stores its filters in 16 bits, and widens them as it loads.
    """
    module = copy.deepcopy(module).cpu()
    for parameter in module.parameters():
        parameter.data = parameter.data.contiguous()
    with warnings.catch_warnings(action="ignore"), without_advice():
        program = torch.onnx.export(
            module.eval(),
            (example,),
            input_names=["input"],
            dynamic_shapes=(dict.fromkeys(free_axes, torch.export.Dim.DYNAMIC),),
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter notes stack traces, and with them the paths of the machine that trained.
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        del part.metadata_props[:]
    if compact:
        for tensor in (one for one in graph.initializer if len(one.dims) == 4):
            name = tensor.name
            narrow = onnx.numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(onnx.numpy_helper.from_array(narrow, name + ".half"))
            widen = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, widen)
    return bytes(model.SerializeToString())
