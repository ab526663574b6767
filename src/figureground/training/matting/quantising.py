"""A copy of a refiner whose two costly convolutions run in 8 bits, which halves a CPU's work."""

import copy
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import onnx
from onnxruntime import quantization

from figureground._core.sessions import open_session
from figureground._core.types import Floats
from figureground.matting import tiles
from figureground.training.hosting import without_advice
from figureground.vision.resample import shrink

_SCENES = 24  # generated patterns on which the 8-bit scales are set
_SIDE = 96
_RATIO = 4
_PEAK = 99.995  # percentile


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, features: Floats) -> None:
        self._left = [{"input": features}]

    def get_next(self) -> dict[str, Floats] | None:
        return self._left.pop() if self._left else None


def quantise_refiner(graph: bytes, *, bare: bool) -> bytes:
    """The 8-bit version of a refiner's graph; `bare` is for the one that sees no plate."""
    model = onnx.load_model_from_string(graph)
    convolutions, rectifiers = (
        [one for one in model.graph.node if one.op_type == kind] for kind in ("Conv", "Relu")
    )
    features = np.concatenate(list(_stark_tiles(bare=bare)))
    _even_out(model, convolutions, _peaks(model, rectifiers[:3], features))
    unit = {"rmin": np.float32(0), "rmax": np.float32(1)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "refiner.onnx")
        with without_advice():
            quantization.quantize_static(
                model,
                path,
                _Examples(features),
                quant_format=quantization.QuantFormat.QOperator,
                activation_type=quantization.QuantType.QUInt8,
                per_channel=True,
                reduce_range=True,  # 7-bit weights, or processors without VNNI would overflow
                nodes_to_quantize=[one.name for one in convolutions[1:3] + rectifiers[1:3]],
                extra_options={
                    "TensorQuantOverrides": {one.output[0]: [unit] for one in rectifiers[:3]}
                },
            )
        return path.read_bytes()


def _peaks(model: onnx.ModelProto, nodes: list[onnx.NodeProto], features: Floats) -> list[Floats]:
    """For each node, the value that each of its channels seldom passes."""
    probed = copy.deepcopy(model)
    names = [one.output[0] for one in nodes]
    probed.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    seen = open_session(probed.SerializeToString(), "cpu", 1).run(names, {"input": features})
    peaks = [np.percentile(one, _PEAK, (0, 2, 3)).astype(np.float32) for one in seen]
    return [np.maximum(one, 0.1 * one.max() + 1e-6) for one in peaks]


def _even_out(
    model: onnx.ModelProto, convolutions: list[onnx.NodeProto], peaks: list[Floats]
) -> None:
    """Scale channels to 0..1, so that each gets all 256 levels; the next layer undoes it."""
    stored = {one.name: one for one in model.graph.initializer}

    def scale(name: str, factors: Floats, axis: int) -> None:
        values = onnx.numpy_helper.to_array(stored[name])
        scaled = np.moveaxis(np.moveaxis(values, axis, -1) * factors, -1, axis)
        stored[name].CopyFrom(onnx.numpy_helper.from_array(scaled, name))

    for convolution, peak in zip(convolutions, peaks, strict=False):
        for name in convolution.input[1:]:
            scale(name, np.reciprocal(peak), 0)
    # The fourth, `Refiner.mix`, takes the channels of the first and the third.
    taken = peaks[0], peaks[1], np.concatenate([peaks[0], peaks[2]])
    for convolution, peak in zip(convolutions[1:], taken, strict=False):
        scale(convolution.input[1], peak, 1)


def _stark_tiles(*, bare: bool) -> Iterator[Floats]:
    """Outlines between patterns of random colours, which show how large features can become."""
    rng = np.random.default_rng(0)

    def pattern(cells: int, channels: int) -> Floats:
        return cv2.resize(rng.random((cells, cells, channels), np.float32), (_SIDE, _SIDE))

    for _ in range(_SCENES):
        front, back = (pattern(int(rng.integers(2, 12)), 3) for _ in range(2))
        alpha = np.clip(0.5 + rng.uniform(2, 20) * (pattern(12, 1) - 0.5), 0, 1)
        frame = cv2.blendLinear(front, back, alpha, 1 - alpha)
        pictures = [cv2.convertScaleAbs(one, alpha=255) for one in (frame, front, back)]
        small = [shrink(one, _RATIO).transpose(2, 0, 1) / 255 for one in pictures[1:]]
        covered = np.full_like(small[0][:1], not bare)
        guide = np.concatenate([*small, small[1], covered], dtype=np.float32).copy()
        prior = cv2.resize(alpha, guide.shape[1:], interpolation=cv2.INTER_AREA)
        coarse = tiles.Coarse(prior, _RATIO, guide, _RATIO)
        corners = tiles.edge_corners(tiles.classify(coarse, _SIDE, _SIDE))
        yield tiles.describe(pictures[0], tiles.pack(pictures[2]), np.eye(3), coarse, corners)
