"""A coarse network that sees the whole frame, and a refiner for edge tiles. Both remember.

Each takes several frames at once, the earliest first along the batch, so that only its memory is
worked out frame by frame. A memory of zeros is none.
"""

from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from figureground.matting.model import PERSON, STATES
from figureground.matting.tiles import DIFFERENCE_GAIN, FEATURES, HALO
from figureground.training.layers import DecoderBlock, Residual, capped, head

# The most of a memory that is kept for one more frame. So a long clip is like the short takes of
# training, and nothing can stick.
_MOST_KEPT = 0.85
# With no plate, most of what is neither 0 nor 1 is doubt, which would show as a haze.
_DECISIVENESS = 2.5
# With no plate, the refiner may give a pixel this many times its coarse alpha, or its coarse
# transparency. Unbounded, it leaves a haze on real footage that stops short at the tile's border.
_MOST_SHARPENED = 4
_OVERSHOOT = 0.2
_SHUT = -40.0  # a gate's logit, too far out for training to open it


class Memory(NamedTuple):
    """What the coarse network carries to the next frame, at an eighth, a quarter and a half.

    `alpha` is one more than the last alpha, in the space-to-depth layout.
    """

    deep: Tensor
    near: Tensor
    alpha: Tensor

    @classmethod
    def blank(cls, cues: Tensor) -> Memory:
        """For the first of a take's frames, whose cues these are."""
        count, _, height, width = cues.shape
        return cls(
            *(
                cues.new_zeros(count, depth, height // by, width // by)
                for depth, by in STATES.values()
            )
        )


class CoarseAnswer(NamedTuple):
    """`alpha` (N, 1, H, W), foreground and background (N, 6, H, W), and what to remember.

    `logit` is that of alpha before it is sharpened, and blended with the last.
    """

    alpha: Tensor
    colours: Tensor
    memory: Memory
    logit: Tensor


class ContextSwitch(nn.Module):
    """The paper's block: an encoder a cue, a selector for each but the image, a combinator."""

    def __init__(self, cue_channels: list[int], width: int) -> None:
        super().__init__()
        self.image_encoder = capped(3, width, 4, 2)
        self.encoders = nn.ModuleList(capped(count, width, 4, 2) for count in cue_channels)
        self.selectors = nn.ModuleList(capped(2 * width, width, 1) for _ in cue_channels)
        self.combinator = capped((1 + len(cue_channels)) * width, width, 1)

    def forward(self, image: Tensor, cues: list[Tensor]) -> Tensor:
        seen = self.image_encoder(image)
        selected = [
            selector(torch.cat([seen, encoder(cue)], 1))
            for cue, encoder, selector in zip(cues, self.encoders, self.selectors, strict=True)
        ]
        combined: Tensor = self.combinator(torch.cat([seen, *selected], 1))
        return combined


class Recurrence(nn.Module):
    """A gated state of `depth` channels, which reads some features and adds to them."""

    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.read = nn.Conv2d(width, 2 * depth, 1)
        self.recall = nn.Conv2d(depth, 2 * depth, 3, padding=1, bias=False)
        self.write = nn.Conv2d(depth, width, 1)

    def forward(self, features: Tensor, state: Tensor, frames: int) -> tuple[Tensor, Tensor]:
        states = []
        for seen in _frames(self.read(features), frames):
            gate, new = (seen + self.recall(state)).chunk(2, 1)
            state = _blend(new.tanh(), state.to(new.dtype), _MOST_KEPT * gate.sigmoid())
            states.append(state)
        return functional.relu(features + self.write(torch.cat(states))), state


class CoarseNetwork(nn.Module):
    """Alpha, foreground and the true background (shadows and all) of small frames.

    The input is (N, CUES, H, W) as `run_coarse` describes it, with H and W multiples of 16. Widths
    are multiples of 16, the block size of ONNX Runtime's fastest kernels.
    """

    def __init__(self, *, has_plate: bool = True) -> None:
        super().__init__()
        self.has_plate = has_plate
        self.switch = ContextSwitch([8, 2, 2] if has_plate else [2, 2], 16)
        self.down = nn.ModuleList(
            [
                nn.Sequential(capped(16, 32, stride=2), capped(32, 32)),
                nn.Sequential(capped(32, 64, stride=2), capped(64, 64)),
                nn.Sequential(capped(64, 96, stride=2), Residual(96), Residual(96)),
            ]
        )
        self.up = nn.ModuleList([DecoderBlock(96, 64), DecoderBlock(64, 32), DecoderBlock(32, 16)])
        self.recurrences = nn.ModuleList(
            [Recurrence(64, STATES["deep"][0]), Recurrence(32, STATES["near"][0])]
        )
        self.alpha_head = head(16, 12, 3)
        self.colour_head = head(16, 24, 1)

    def forward(self, cues: Tensor, memory: Memory | None = None, frames: int = 1) -> CoarseAnswer:
        memory = memory or Memory.blank(_frames(cues, frames)[0])
        image, plate, others = self._prepared(cues)
        levels = [self.switch(image - 0.5, others)]
        for stage in self.down:
            levels.append(stage(levels[-1]))
        features = levels.pop()
        states = []
        for stage, recurrence, state in zip(self.up, self.recurrences, memory, strict=False):
            features, state = recurrence(stage(features, levels.pop()), state, frames)
            states.append(state)
        features = self.up[-1](features, levels.pop())

        answers = 4 * self.alpha_head(features).float()
        last = memory.alpha
        alphas = []
        for answer, own_cues in zip(_frames(answers, frames), _frames(cues, frames), strict=True):
            logit, gate, wariness = answer.chunk(3, 1)
            new = self._decided(logit, own_cues).sigmoid()
            change = last - 1 - new
            kept = _MOST_KEPT * (gate - wariness * change.abs()).sigmoid() * _is_known(last)
            alphas.append(new + kept * change)
            last = 1 + alphas[-1]
        change = 0.25 * self.colour_head(features).float()
        return CoarseAnswer(
            functional.pixel_shuffle(torch.cat(alphas), 2),
            torch.cat([image, plate], 1) + functional.pixel_shuffle(change, 2),
            Memory(states[0], states[1], last),
            functional.pixel_shuffle(answers[:, :4], 2),
        )

    @torch.no_grad()
    def without_memory(self) -> Self:
        """Shut the gates, to learn from single frames. Left untrained, they would smear a clip."""
        for part in self.modules():
            if isinstance(part, Recurrence):
                _shut(part.read, slice(part.recall.in_channels))
                part.recall.weight.zero_()
        _shut(self.alpha_head, slice(4, 8))
        return self

    def _decided(self, logit: Tensor, cues: Tensor) -> Tensor:
        """With no plate, the person cue has an equal vote: it knows real footage better.

        Training goes without that vote, or it would learn to cancel it.
        """
        if self.has_plate:
            return logit
        if not self.training:
            person = functional.pixel_unshuffle(cues[:, PERSON : PERSON + 1], 2)
            logit = logit + ((person + 0.01) / (1.01 - person)).log()
        return _DECISIVENESS * logit

    def _prepared(self, cues: Tensor) -> tuple[Tensor, Tensor, list[Tensor]]:
        """The image, the plate with the image in its gaps, and the inputs of the other encoders."""
        image, plate, covered, person, trust, motion = cues.split([3, 3, 1, 1, 1, 2], 1)
        person_cue = torch.cat([(2 * person - 1) * trust, trust], 1)
        others = [person_cue, (DIFFERENCE_GAIN * motion).clamp(-1, 1)]
        if not self.has_plate:
            return image, image, others
        difference = (image - plate) * covered
        plate = image - difference
        # The root spreads out the faint differences that tell a white shirt from a white wall.
        distance = ((difference * difference).sum(1, keepdim=True) + 1e-5).sqrt().sqrt()
        plate_cue = [plate - 0.5, DIFFERENCE_GAIN * difference, 3 * distance, 1 - covered]
        return image, plate, [torch.cat(plate_cue, 1), *others]


class Refiner(nn.Module):
    """RGBA of each tile from `tiles.describe`, in the same space-to-depth layout, and its memory.

    That is the frame's colours in the tile, and one more than its alpha. `is_refined` (N,) says
    which tiles leave one.
    """

    def __init__(self, *, has_plate: bool = True) -> None:
        super().__init__()
        self.has_plate = has_plate
        self.embed = capped(4 * FEATURES, 32, 1)
        self.context = nn.Sequential(capped(32, 32, padded=False), capped(32, 32, padded=False))
        self.recall = nn.Conv2d(16, 16, 3, padding=1)
        self.mix = nn.Conv2d(64, 48, 1)
        self.mix_recalled = nn.Conv2d(16, 48, 1, bias=False)
        self.answer = head(48, 24, 1)

    def forward(
        self, features: Tensor, memory: Tensor, frames: int = 1, is_refined: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        embedded = self.embed(features)
        seen = self.mix(torch.cat([_inner(embedded), self.context(embedded)], 1))
        answers = []
        for frame, parts in enumerate(
            zip(_frames(_inner(features), frames), _frames(seen, frames), strict=True)
        ):
            rgba, memory = self._answer(*parts, memory)
            answers.append(rgba)
            if is_refined is not None:
                memory = memory * _frames(is_refined, frames)[frame].view(-1, 1, 1, 1)
        return torch.cat(answers), memory

    def _answer(self, inner: Tensor, seen: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        level, from_back, from_front, prior, mix, _ = inner.split([12, 12, 12, 4, 4, 4], 1)
        last_level, last = memory.split([12, 4], 1)
        apart = from_back - from_front
        change = DIFFERENCE_GAIN * (level - last_level)
        # The last alpha, moved by as much as the colour has moved from background to foreground.
        moved = _over_colours(change * apart) / (_over_colours(apart * apart) + 0.3)
        carried = last - 1 + moved
        recalled = self.recall(torch.cat([change.abs(), carried - prior], 1).clamp(-1, 1)).relu()
        hidden = (seen + self.mix_recalled(recalled)).relu()
        shift, gate, kept, tint = self.answer(hidden).float().split([4, 4, 4, 12], 1)
        kept = _MOST_KEPT * (2 * kept - 1).sigmoid() * _is_known(last)
        alpha = self._clip(_blend(prior + shift + gate * (mix - prior), carried, kept))
        if not (self.has_plate or self.training):
            alpha = alpha.clamp(1 - _MOST_SHARPENED * (1 - prior), _MOST_SHARPENED * prior)
        # The matting equation solved for F: F = I + (1 - alpha)(F - B).
        clear = (1 - alpha.detach()) / DIFFERENCE_GAIN
        colour = self._clip(level + 0.5 + torch.cat([clear] * 3, 1) * (apart + tint))
        return torch.cat([colour, alpha], 1), torch.cat([level, 1 + alpha], 1)

    def _clip(self, values: Tensor) -> Tensor:
        """Clip to 0..1. In training, a value just outside still gets its gradient.

        Those further out must not: nothing would stop them from growing without end.
        """
        if not self.training:
            return values.clamp(0, 1)
        near = values.clamp(-_OVERSHOOT, 1 + _OVERSHOOT)
        return near + (near.clamp(0, 1) - near).detach()


class MattingNetwork(nn.Module):
    """The networks, trained side by side and stored together."""

    def __init__(self) -> None:
        super().__init__()
        self.coarse = CoarseNetwork()
        self.bare_coarse = CoarseNetwork(has_plate=False)
        self.refiner = Refiner()
        self.bare_refiner = Refiner(has_plate=False)
        self._has_fixed_norms = False

    def with_fixed_norms(self) -> Self:
        """Ready to train further. A few takes would give worse statistics than those it has."""
        self._has_fixed_norms = True
        return self.train()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for layer in self.modules():
            if self._has_fixed_norms and isinstance(layer, nn.BatchNorm2d):
                layer.eval()
        return self

    def pair_for(self, *, is_bare: bool) -> tuple[CoarseNetwork, Refiner]:
        """The networks for frames with no plate at all, or for the others."""
        return (self.bare_coarse, self.bare_refiner) if is_bare else (self.coarse, self.refiner)


def _shut(layer: nn.Conv2d, gates: slice) -> None:
    assert layer.bias is not None
    layer.bias[gates] = _SHUT


def _is_known(last: Tensor) -> Tensor:
    """1 where a memory of alpha holds one, and 0 where it is blank."""
    return last.detach().clamp(max=1)


def _inner(tiles: Tensor) -> Tensor:
    """Without their halo."""
    return tiles[..., HALO // 2 : -HALO // 2, HALO // 2 : -HALO // 2]


def _blend(new: Tensor, old: Tensor, kept: Tensor) -> Tensor:
    return new + kept * (old - new)


def _over_colours(planes: Tensor) -> Tensor:
    """The sum of red, green and blue in the space-to-depth layout."""
    red, green, blue = planes.chunk(3, 1)
    return red + green + blue


def _frames(batch: Tensor, count: int) -> tuple[Tensor, ...]:
    """The exporter cannot split a batch of free length, even into one part."""
    return batch.chunk(count) if count > 1 else (batch,)
