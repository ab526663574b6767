"""A copy of a graph whose inner layers run in 8 bits, which halves a CPU's work.

Their features were trained to lie between 0 and `CEILING`, so one scale serves them all, and no
pictures are needed to find it.
"""

import numpy as np
import onnx
from onnx.helper import make_node

from figureground.training.layers import CEILING

_SCALE = ["feature_scale", "feature_zero"]
_STEP = np.float32(CEILING / 255)
_LARGEST_WEIGHT = 63  # or processors without VNNI would overflow
_MOVERS = {"Concat", "Resize"}  # which make no new values


def quantise(graph: bytes) -> bytes:
    """Put each convolution between two capped layers in 8 bits. Its filters must be floats."""
    model = onnx.load_model_from_string(graph)
    stored = {one.name: onnx.numpy_helper.to_array(one) for one in model.graph.initializer}
    stored |= dict(zip(_SCALE, (np.array(_STEP), np.array(0, np.uint8)), strict=True))
    caps = {one.input[0]: one.output[0] for one in model.graph.node if _is_cap(one, stored)}
    capped: set[str] = set()
    nodes = []
    for node in model.graph.node:
        result = node.output[0]
        features = node.input if node.op_type == "Concat" else node.input[:1]
        if node.op_type == "Conv" and result in caps and capped.issuperset(features):
            result = caps[result]
            nodes += [_convolution(node, result, stored), _widened(result)]
        elif node.op_type in _MOVERS and capped.issuperset(features):
            nodes += [_mover(node, len(features)), _widened(result)]
        elif result in capped:
            continue  # the convolution before it saturates
        elif result in caps.values():
            nodes += [node, make_node("QuantizeLinear", [result, *_SCALE], [_narrow(result)])]
        else:
            nodes.append(node)
            continue
        capped.add(result)
    _rebuild(model.graph, nodes, stored)
    return bytes(model.SerializeToString())


def _narrow(name: str) -> str:
    return f"{name}.8bit"


def _is_cap(node: onnx.NodeProto, stored: dict[str, np.ndarray]) -> bool:
    return node.op_type == "Clip" and [stored.get(name) for name in node.input[1:]] == [0, CEILING]


def _widened(name: str) -> onnx.NodeProto:
    return make_node("DequantizeLinear", [_narrow(name), *_SCALE], [name])


def _convolution(
    node: onnx.NodeProto, result: str, stored: dict[str, np.ndarray]
) -> onnx.NodeProto:
    """`node` in 8 bits. Its new weights are added to `stored`."""
    filters = stored[node.input[1]]
    bias = stored[node.input[2]] if node.input[2:] else np.zeros(len(filters))
    scales = np.maximum(np.abs(filters).max((1, 2, 3)), 1e-4) / np.float32(_LARGEST_WEIGHT)
    weights = {
        f"{result}.filters": np.rint(filters / scales[:, None, None, None]).astype(np.int8),
        f"{result}.scales": scales,
        f"{result}.zeros": np.zeros(len(scales), np.int8),
    }
    stored |= weights | {f"{result}.bias": np.rint(bias / scales / _STEP).astype(np.int32)}
    inputs = [_narrow(node.input[0]), *_SCALE, *weights, *_SCALE, f"{result}.bias"]
    quantised = make_node("QLinearConv", inputs, [_narrow(result)])
    quantised.attribute.extend(node.attribute)
    return quantised


def _mover(node: onnx.NodeProto, count: int) -> onnx.NodeProto:
    """`node` on the 8-bit copies of its first `count` inputs."""
    inputs = [*map(_narrow, node.input[:count]), *node.input[count:]]
    mover = make_node(node.op_type, inputs, [_narrow(node.output[0])])
    mover.attribute.extend(node.attribute)
    return mover


def _rebuild(
    graph: onnx.GraphProto, nodes: list[onnx.NodeProto], stored: dict[str, np.ndarray]
) -> None:
    """Give `graph` those of the nodes and weights that its outputs need."""
    needed = {one.name for one in graph.output}
    kept = []
    for node in reversed(nodes):
        if needed.intersection(node.output):
            needed.update(node.input)
            kept.append(node)
    del graph.node[:], graph.initializer[:], graph.value_info[:]
    graph.node.extend(reversed(kept))
    graph.initializer.extend(
        onnx.numpy_helper.from_array(one, name) for name, one in stored.items() if name in needed
    )
