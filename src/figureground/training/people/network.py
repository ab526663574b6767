"""The person network: a transformer knows what is there, and convolutions find its outline."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from figureground.training.layers import Residual, convolution, head
from figureground.training.people.encoder import TAPS, Block, Encoder
from figureground.vision.people.segmentation import PARTS

_EMBEDDING_WIDTH = 8
_CONTRASTS = 8
_POSE_WIDTH = 128
_RARE = -4.0  # the logit at which a part's heat map starts


class Answer(NamedTuple):
    """Logits of a person (N, 1, H, W) and of `PARTS` (N, 3, H/8, W/8); embeddings at H/8, W/8."""

    person: Tensor
    parts: Tensor
    embeddings: Tensor


class _Merge(nn.Module):
    """One decoder step: double the size smoothly, and join the picture's own features."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(inputs, outputs, 1)
        self.mix = nn.Sequential(convolution(outputs, outputs), convolution(outputs, outputs))

    def forward(self, deep: Tensor, skip: Tensor) -> Tensor:
        doubled = functional.interpolate(self.narrow(deep), scale_factor=2.0, mode="bilinear")
        return self.mix(doubled + skip)


class PersonNetwork(nn.Module):
    """An `Answer` for RGB (N, 3, H, W) in 0..1; H and W divide by `STRIDE`."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.pretrained = encoder
        self.norms = nn.ModuleList(nn.LayerNorm(encoder.width) for _ in range(TAPS))
        # Each patch speaks for its four quarters, so the decoder starts at an eighth.
        self.unfold = nn.Linear(TAPS * encoder.width, 4 * 96)
        self.details = nn.ModuleList(
            [convolution(3, 16, 4, 2), convolution(16, 32, stride=2), convolution(32, 32, stride=2)]
        )
        self.eighth = nn.Sequential(convolution(96 + 32, 64, 1), Residual(64))
        self.contrasts = nn.ModuleList(
            [convolution(_CONTRASTS, 32, 2, 2), convolution(_CONTRASTS, 16, 1)]
        )
        self.up = nn.ModuleList([_Merge(64, 32), _Merge(32, 16)])
        self.person_head = head(16, 4, 3)
        self.rough_head = head(64, 1, 1)
        self.pose = convolution(96, 64)
        # Only the whole body tells a left hand from a right one, so these have attention.
        self.pose_context = nn.Sequential(
            nn.Linear(TAPS * encoder.width, _POSE_WIDTH),
            Block(_POSE_WIDTH),
            Block(_POSE_WIDTH),
            nn.LayerNorm(_POSE_WIDTH),
            nn.Linear(_POSE_WIDTH, 4 * 64),
        )
        self.part_head = head(64, len(PARTS), 3)
        self.embedding_head = nn.Conv2d(64, _EMBEDDING_WIDTH, 1)

    def forward(self, image: Tensor) -> Answer:
        patches, meaning = self.encode(image)
        levels = [image - 0.5]
        for stage in self.details:
            levels.append(stage(levels[-1]))
        features = self.eighth(torch.cat([meaning, levels.pop()], 1))
        rough = self.rough_head(features)
        contrasts = _contrasts(image, (3 * rough.detach().float()).sigmoid())
        for stage, contrast in zip(self.up, self.contrasts, strict=True):
            features = stage(features, levels.pop() + contrast(contrasts))
        rough = functional.interpolate(rough, scale_factor=4.0, mode="bilinear")
        person = 3 * functional.pixel_shuffle(self.person_head(features) + rough, 2).float()
        return Answer(person, *self.find_parts(patches, meaning))

    def encode(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """The transformer's features (N, h, w, C), and their digest at an eighth."""
        taps = [norm(tap) for norm, tap in zip(self.norms, self.pretrained(image), strict=True)]
        patches = torch.cat(taps, 3)
        return patches, _quarters(self.unfold(patches))

    def find_parts(self, patches: Tensor, meaning: Tensor) -> tuple[Tensor, Tensor]:
        """The last two of an `Answer`."""
        context = self.pose_context(patches.flatten(1, 2)).unflatten(1, patches.shape[1:3])
        pose = self.pose(meaning) + _quarters(context)
        return self.part_head(pose).float() + _RARE, self.embedding_head(pose).float()


def _quarters(patches: Tensor) -> Tensor:
    """(N, h, w, 4 C) as (N, C, 2 h, 2 w)."""
    return functional.pixel_shuffle(patches.permute(0, 3, 1, 2), 2)


def _contrasts(image: Tensor, rough: Tensor) -> Tensor:
    """At half size, how each pixel's colour lies between the person's and the background's nearby.

    `rough` is the probability of a person at an eighth. Given this, the decoder need not learn from
    scratch that an outline follows a change of colour.
    """
    half = functional.avg_pool2d(image, 2)
    eighth = functional.avg_pool2d(half, 4)
    sides = []
    for weight in rough**4 + 1e-4, (1 - rough) ** 4 + 1e-4:
        sums = functional.avg_pool2d(torch.cat([eighth * weight, weight], 1), 3, 1, 1)
        colour = sums[:, :3] / sums[:, 3:]
        sides.append(functional.interpolate(colour, scale_factor=4.0, mode="bilinear"))
    from_person = half - sides[0]
    from_background = half - sides[1]
    to_person, to_background = (one.square().sum(1, True) for one in (from_person, from_background))
    nearer = (to_background - to_person) / (to_background + to_person + 0.003)
    apart = (sides[0] - sides[1]).abs().sum(1, True)
    return torch.cat([3 * from_person, 3 * from_background, 2 * nearer, apart], 1)
