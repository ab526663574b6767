"""A coarse network that sees the whole frame, and refiners for edge tiles."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from figureground.matting.tiles import DIFFERENCE_GAIN, FEATURES, HALO
from figureground.training.layers import DecoderBlock, Residual, convolution, head


class ContextSwitch(nn.Module):
    """The paper's block: an encoder a cue, a selector for each but the image, a combinator."""

    def __init__(self, cue_channels: list[int], width: int) -> None:
        super().__init__()
        self.image_encoder = convolution(3, width, 4, 2)
        self.encoders = nn.ModuleList(convolution(count, width, 4, 2) for count in cue_channels)
        self.selectors = nn.ModuleList(convolution(2 * width, width, 1) for _ in cue_channels)
        self.combinator = convolution((1 + len(cue_channels)) * width, width, 1)

    def forward(self, image: Tensor, cues: list[Tensor]) -> Tensor:
        seen = self.image_encoder(image)
        selected = [
            selector(torch.cat([seen, encoder(cue)], 1))
            for cue, encoder, selector in zip(cues, self.encoders, self.selectors, strict=True)
        ]
        combined: Tensor = self.combinator(torch.cat([seen, *selected], 1))
        return combined


class CoarseNetwork(nn.Module):
    """Alpha, foreground and the true background (shadows and all) of a small frame.

    The input is (N, CUES, H, W) as `run_coarse` describes it, with
    H and W multiples of 16. The outputs are alpha's logit, (N, 1, H, W), and the two colours,
    (N, 6, H, W). Widths are multiples of 16, the block size of ONNX Runtime's fastest kernels.
    """

    def __init__(self) -> None:
        super().__init__()
        self.switch = ContextSwitch([8, 2, 2], 16)
        self.down = nn.ModuleList(
            [
                nn.Sequential(convolution(16, 32, stride=2), convolution(32, 32)),
                nn.Sequential(convolution(32, 64, stride=2), convolution(64, 64)),
                nn.Sequential(convolution(64, 96, stride=2), Residual(96), Residual(96)),
            ]
        )
        self.up = nn.ModuleList([DecoderBlock(96, 64), DecoderBlock(64, 32), DecoderBlock(32, 16)])
        self.alpha_head = head(16, 4, 3)
        self.colour_head = head(16, 24, 1)

    def forward(self, cues: Tensor) -> tuple[Tensor, Tensor]:
        image, plate, covered, person, trust, motion = cues.split([3, 3, 1, 1, 1, 2], 1)
        difference = (image - plate) * covered
        plate = image - difference
        # The root spreads out the faint differences that tell a white shirt from a white wall.
        distance = ((difference * difference).sum(1, keepdim=True) + 1e-5).sqrt().sqrt()
        plate_cue = [plate - 0.5, DIFFERENCE_GAIN * difference, 3 * distance, 1 - covered]
        person_cue = torch.cat([(2 * person - 1) * trust, trust], 1)
        others = [torch.cat(plate_cue, 1), person_cue, (DIFFERENCE_GAIN * motion).clamp(-1, 1)]
        levels = [self.switch(image - 0.5, others)]
        for stage in self.down:
            levels.append(stage(levels[-1]))
        features = levels.pop()
        for stage in self.up:
            features = stage(features, levels.pop())
        logit = 4 * functional.pixel_shuffle(self.alpha_head(features), 2).float()
        change = 0.25 * functional.pixel_shuffle(self.colour_head(features), 2).float()
        return logit, torch.cat([image, plate], 1) + change


class Refiner(nn.Module):
    """RGBA of each tile from `tiles.describe`, in the same space-to-depth layout."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = convolution(4 * FEATURES, 32, 1)
        self.context = nn.Sequential(
            convolution(32, 32, padded=False), convolution(32, 32, padded=False)
        )
        self.mix = convolution(64, 48, 1)
        self.answer = head(48, 20, 1)

    def forward(self, features: Tensor) -> Tensor:
        inner = slice(HALO // 2, -HALO // 2)
        embedded = self.embed(features)
        joined = torch.cat([embedded[..., inner, inner], self.context(embedded)], 1)
        shift, gate, tint = self.answer(self.mix(joined)).float().split([4, 4, 12], 1)
        level, from_back, from_front, prior, mix, _ = features[..., inner, inner].split(
            [12, 12, 12, 4, 4, 4], 1
        )
        alpha = self._clip(prior + shift + gate * (mix - prior))
        # The matting equation solved for F: F = I + (1 - alpha)(F - B).
        apart = (from_back - from_front + tint) / DIFFERENCE_GAIN
        colour = level + 0.5 + torch.cat([1 - alpha.detach()] * 3, 1) * apart
        return torch.cat([self._clip(colour), alpha], 1)

    def _clip(self, values: Tensor) -> Tensor:
        """Clip to 0..1; in training, a wrongly clipped value still gets its gradient."""
        clipped = values.clamp(0, 1)
        return clipped.detach() + (values - values.detach()) if self.training else clipped


class MattingNetwork(nn.Module):
    """The networks, trained side by side and stored together."""

    def __init__(self) -> None:
        super().__init__()
        self.coarse = CoarseNetwork()
        self.bare_coarse = CoarseNetwork()
        self.refiner = Refiner()
        self.bare_refiner = Refiner()

    def coarse_for(self, *, is_bare: bool) -> CoarseNetwork:
        """The coarse network for frames with no plate at all, or for the others."""
        return self.bare_coarse if is_bare else self.coarse
