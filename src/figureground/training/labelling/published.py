"""The published models that label photos: DETR finds, SAM 2.1 outlines, ResNet-50 points."""

import re
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
import torch
import transformers
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

from figureground._core.types import Floats, Pixels
from figureground.training.run import has_bfloat16

DETECTOR = "facebook/detr-resnet-50"
SEGMENTER = "facebook/sam2.1-hiera-small"
CLASSIFIER = "microsoft/resnet-50"

_PRECISION = torch.bfloat16 if has_bfloat16(torch.device("cpu")) else torch.float32
_MEAN = (0.485, 0.456, 0.406)  # ImageNet's
_SPREAD = (0.229, 0.224, 0.225)
_DETECTOR_PIXELS = 448 * 600
# SAM's attention windows tile this size with no padding, which halves the time of 512.
_SEGMENTER_SIDE = 448
_CLASSIFIER_SIDE = 224

# DETR is published with timm's names for its ResNet; these give transformers' own.
_DETR_NAMES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"conv_encoder\.model\.conv1", "model.embedder.embedder.convolution"),
    (r"conv_encoder\.model\.bn1", "model.embedder.embedder.normalization"),
    (r"conv_encoder\.model\.layer(\d)", lambda m: f"model.encoder.stages.{int(m[1]) - 1}.layers"),
    (r"\.conv(\d)\.", lambda m: f".layer.{int(m[1]) - 1}.convolution."),
    (r"\.bn(\d)\.", lambda m: f".layer.{int(m[1]) - 1}.normalization."),
    (r"downsample\.0", "shortcut.convolution"),
    (r"downsample\.1", "shortcut.normalization"),
    (r"out_proj", "o_proj"),
    (r"\.fc(\d)", r".mlp.fc\1"),
]


class Detection(NamedTuple):
    """A COCO class, its probability, and the corners (x0, y0, x1, y1) in pixels."""

    name: str
    score: float
    corners: Floats


class Detector:
    def __init__(self) -> None:
        self._names = transformers.PretrainedConfig.get_config_dict(DETECTOR)[0]["id2label"]
        backbone = transformers.ResNetConfig(out_features=["stage4"])
        config = transformers.DetrConfig(backbone_config=backbone, num_labels=len(self._names))
        model = transformers.DetrForObjectDetection(config)
        weights = load_file(hf_hub_download(DETECTOR, "model.safetensors"))
        for pattern, replacement in _DETR_NAMES:
            weights = {re.sub(pattern, replacement, name): w for name, w in weights.items()}
        model.load_state_dict({name: weights[name] for name in model.state_dict()})
        self._model = model.eval().to(_PRECISION, memory_format=torch.channels_last)

    def detect(self, photo: Pixels, least_score: float) -> list[Detection]:
        """What is in the photo, surest first."""
        height, width = photo.shape[:2]
        scale = np.sqrt(_DETECTOR_PIXELS / (height * width))
        size = [32 * max(1, round(side * scale / 32)) for side in (width, height)]
        result = self._model(_normalised(photo, size))
        scores, classes = result.logits[0].float().softmax(-1)[:, :-1].max(-1)
        centres, sizes = np.hsplit(result.pred_boxes[0].float().numpy(), 2)
        corners = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)
        corners *= (width, height, width, height)
        return [
            Detection(self._names[str(int(classes[i]))], float(scores[i]), corners[i])
            for i in scores.argsort(descending=True)
            if scores[i] >= least_score
        ]


class Segmenter:
    """SAM, which is shown a picture once and then asked for the outlines of things in it."""

    def __init__(self) -> None:
        config = transformers.Sam2Config.from_pretrained(SEGMENTER)
        sides = [_SEGMENTER_SIDE // stride for stride in (4, 8, 16)]
        config.vision_config.backbone_feature_sizes = [[side, side] for side in sides]
        config.prompt_encoder_config.image_size = _SEGMENTER_SIDE
        self._model = transformers.Sam2Model.from_pretrained(
            SEGMENTER, config=config, dtype=_PRECISION, attn_implementation="eager"
        ).eval()

    def show(self, picture: Pixels) -> None:
        self._size = picture.shape[1::-1]
        pixels = _normalised(picture, [_SEGMENTER_SIDE] * 2)
        self._embeddings = self._model.get_image_embeddings(pixels)

    def in_box(self, corners: Floats) -> list[tuple[Floats, float]]:
        """Three readings of what a box holds: logits at the picture's size, and predicted IoU."""
        return self._ask(input_boxes=self._scaled(corners).view(1, 1, 4))

    def at_point(self, point: Floats) -> list[tuple[Floats, float]]:
        """As `in_box`, for what lies under a point."""
        return self._ask(input_points=self._scaled(point).view(1, 1, 1, 2))

    def refine(self, corners: Floats, logits: Floats) -> Floats:
        """A second reading that starts from a first, which closes its speckled holes."""
        small = cv2.resize(logits, [_SEGMENTER_SIDE // 4] * 2, interpolation=cv2.INTER_AREA)
        return self._ask(
            input_boxes=self._scaled(corners).view(1, 1, 4),
            input_masks=torch.from_numpy(small)[None, None].to(_PRECISION),
            multimask_output=False,
        )[0][0]

    def _scaled(self, points: Floats) -> Tensor:
        return torch.from_numpy(points.reshape(-1, 2) * _SEGMENTER_SIDE / self._size).float()

    def _ask(self, **prompt: Tensor | bool) -> list[tuple[Floats, float]]:
        result = self._model(image_embeddings=self._embeddings, **prompt)
        masks = result.pred_masks[0, 0].float().numpy()
        return [
            (cv2.resize(logits, self._size, interpolation=cv2.INTER_CUBIC), quality)
            for logits, quality in zip(masks, result.iou_scores[0, 0].tolist(), strict=True)
        ]


class Classifier:
    """Class activation maps (Zhou et al., 2016) of some ImageNet classes, taken together."""

    def __init__(self, names: set[str]) -> None:
        model = transformers.ResNetForImageClassification.from_pretrained(CLASSIFIER)
        self._model = model.eval().to(_PRECISION, memory_format=torch.channels_last)
        labels = model.config.id2label.items()
        self._classes = [index for index, label in labels if label.split(",")[0] in names]

    def locate(self, picture: Pixels) -> tuple[float, Floats]:
        """The probability that one of the classes is in the picture, and a map of where."""
        pixels = _normalised(picture, [_CLASSIFIER_SIDE] * 2)
        features = self._model.resnet(pixels).last_hidden_state[0].permute(1, 2, 0)
        logits = self._model.classifier[1](features).float()
        probabilities = logits.mean((0, 1)).softmax(0)[self._classes]
        activation = (logits[..., self._classes] @ probabilities).numpy()
        enlarged = cv2.resize(activation, picture.shape[1::-1], interpolation=cv2.INTER_CUBIC)
        return float(probabilities.sum()), enlarged


def _normalised(picture: Pixels, size: list[int]) -> Tensor:
    shrinks = size[0] * size[1] < picture.shape[0] * picture.shape[1]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    resized = torch.from_numpy(cv2.resize(picture, size, interpolation=method))
    planes = (resized / 255 - torch.tensor(_MEAN)) / torch.tensor(_SPREAD)
    return planes[None].permute(0, 3, 1, 2).to(_PRECISION)
