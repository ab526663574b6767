"""Parts that the networks share."""

from torch import Tensor, nn
from torch.nn import functional

CEILING = 6  # of the features of a capped layer


def convolution(
    inputs: int, outputs: int, size: int = 3, stride: int = 1, *, padded: bool = True
) -> nn.Sequential:
    """Convolution, batch normalisation and ReLU, which export folds into one operation."""
    padding = (size - 1) // 2 if padded else 0
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def capped(
    inputs: int, outputs: int, size: int = 3, stride: int = 1, *, padded: bool = True
) -> nn.Sequential:
    """A `convolution` whose features stop at `CEILING`, so that 8 bits can hold them."""
    layer = convolution(inputs, outputs, size, stride, padded=padded)
    layer[-1] = nn.Hardtanh(0, CEILING, inplace=True)
    return layer


def head(inputs: int, outputs: int, size: int) -> nn.Conv2d:
    """A last layer that starts at zero, so that training starts from the plain guess."""
    layer = nn.Conv2d(inputs, outputs, size, padding=size // 2)
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def soft_overlap(found: Tensor, truth: Tensor, slack: float) -> Tensor:
    """The F-measure of each plane of (N, C, H, W) probabilities, with `slack` pixels right."""
    return (2 * (found * truth).sum((2, 3)) + slack) / ((found + truth).sum((2, 3)) + slack)


class Residual(nn.Module):
    """Features plus two convolutions of them."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(convolution(width, width), convolution(width, width)[:2])

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.body(features))


class DecoderBlock(nn.Module):
    """One decoder step: double the size and merge with the encoder's features."""

    def __init__(self, inputs: int, skipped: int, outputs: int = 0, size: int = 3) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(inputs, skipped, 1)
        self.merge = convolution(skipped, outputs or skipped, size)

    def forward(self, deep: Tensor, skip: Tensor) -> Tensor:
        doubled = functional.interpolate(self.narrow(deep), scale_factor=2.0)
        merged: Tensor = self.merge(doubled + skip)
        return merged
