"""A U-Net small enough to run on every frame of live footage."""

from torch import Tensor, nn
from torch.nn import functional

from figureground.training.layers import DecoderBlock, Residual, convolution, head


class SmallUNet(nn.Module):
    """Logits (N, outputs, H, W) from (N, inputs, H, W), where H and W are multiples of 32."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                convolution(inputs, 16, 2, 2),
                convolution(16, 32, stride=2),
                nn.Sequential(convolution(32, 48, stride=2), convolution(48, 48)),
                nn.Sequential(convolution(48, 64, stride=2), convolution(64, 64)),
                nn.Sequential(convolution(64, 64, stride=2), Residual(64)),
            ]
        )
        self.up = nn.ModuleList(
            [
                DecoderBlock(64, 64),
                DecoderBlock(64, 48),
                DecoderBlock(48, 32, 16),
                DecoderBlock(16, 16, size=1),
            ]
        )
        self.head = head(16, 4 * outputs, 1)

    def forward(self, planes: Tensor) -> Tensor:
        levels = [planes]
        for stage in self.down:
            levels.append(stage(levels[-1]))
        features = levels.pop()
        for stage in self.up:
            features = stage(features, levels.pop())
        return 4 * functional.pixel_shuffle(self.head(features), 2).float()
