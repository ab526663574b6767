"""The first three stages of ResNet-18, with a little context and a light decoder."""

from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from figureground._core.errors import InputError
from figureground.training.layers import Residual, Rise, convolution, head

_IMAGENET_MEAN, _IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class _Block(nn.Module):
    """ResNet's basic block, with the names that its published weights have."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1, _ = convolution(inputs, outputs, stride=stride)
        self.conv2, self.bn2, _ = convolution(outputs, outputs)
        self.downsample = convolution(inputs, outputs, 1, 2)[:2] if stride > 1 else nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        change = self.bn2(self.conv2(functional.relu(self.bn1(self.conv1(features)))))
        return functional.relu(self.downsample(features) + change)


class _Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1, _ = convolution(3, 64, 7, 2)
        self.layer1, self.layer2, self.layer3 = (
            nn.Sequential(_Block(inputs, outputs), _Block(outputs, outputs))
            for inputs, outputs in ((64, 64), (64, 128), (128, 256))
        )

    def forward(self, image: Tensor) -> list[Tensor]:
        # Edges and textures need no more learning, and they are half of the cost.
        with torch.no_grad():
            stem = functional.relu(self.bn1(self.conv1(image)))
            quarter = self.layer1(functional.max_pool2d(stem, 3, 2, 1))
        eighth = self.layer2(quarter)
        return [quarter, eighth, self.layer3(eighth)]


class PersonNetwork(nn.Module):
    """The logit (N, 1, H, W) of a person from RGB (N, 3, H, W) in 0..1; H and W divide by 32."""

    mean: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(_IMAGENET_MEAN).view(1, 3, 1, 1))
        self.register_buffer("spread", torch.tensor(_IMAGENET_SPREAD).view(1, 3, 1, 1))
        self.pretrained = _Encoder()
        self.taps = nn.ModuleList(
            convolution(inputs, outputs, 1) for inputs, outputs in ((64, 32), (128, 48), (256, 96))
        )
        self.context = nn.Sequential(convolution(96, 96, stride=2), Residual(96))
        self.up = nn.ModuleList([Rise(96, 96), Rise(96, 48), Rise(48, 32)])
        self.head = head(32, 16, 1)

    def forward(self, image: Tensor) -> Tensor:
        stages = self.pretrained((image - self.mean) / self.spread)
        levels = [tap(stage) for tap, stage in zip(self.taps, stages, strict=True)]
        features = self.context(levels[-1])
        for stage in self.up:
            features = stage(features, levels.pop())
        return 4 * functional.pixel_shuffle(self.head(features), 4).float()


def with_encoder(encoder: str) -> PersonNetwork:
    """A new network that starts from a ResNet-18: a safetensors file, or a Hugging Face model."""
    network = PersonNetwork()
    try:
        is_file = Path(encoder).is_file()
        weights = load_file(encoder if is_file else hf_hub_download(encoder, "model.safetensors"))
        wanted = network.pretrained.state_dict()
        network.pretrained.load_state_dict({name: weights[name] for name in wanted})
    except Exception as error:  # the hub, safetensors and torch share no narrower base
        raise InputError(
            f"{encoder}: cannot be fetched, or is not a ResNet-18 ({type(error).__name__}); "
            "pass its model.safetensors with --encoder."
        ) from error
    return network
