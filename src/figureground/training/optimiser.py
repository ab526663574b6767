"""Muon for convolutions and AdamW for the rest, on one schedule."""

from typing import Any

import torch
from torch import Tensor, nn

_WARM_UP_STEPS = 100
_DECAY_SHARE = 0.6  # of the steps, over which the rate falls to zero
_PRETRAINED_SHARE = 0.02  # of the rate


class Optimiser:
    """Updates a network whose convolution weights are in channels-last order.

    A part of it named `pretrained` learns slowly, by AdamW.
    """

    def __init__(self, network: nn.Module, rate: float) -> None:
        self._network = network
        self._rate = rate
        # Inner convolutions are those that batch normalisation follows, so they have no bias.
        self._filters = [
            layer.weight
            for name, layer in network.named_modules()
            if isinstance(layer, nn.Conv2d) and layer.bias is None and "pretrained" not in name
        ]
        # Muon takes matrices only; these views share the filters' memory.
        self._matrices = [_as_matrix(weight.detach()) for weight in self._filters]
        slow = [p for name, p in network.named_parameters() if "pretrained" in name]
        rest = [p for p in network.parameters() if all(p is not f for f in self._filters + slow)]
        self._parts = [
            torch.optim.Muon(self._matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=0, fused=True),
            *([torch.optim.AdamW(slow, weight_decay=0, fused=True)] if slow else []),
        ]

    def descend(self, loss: Tensor, step: int, steps: int) -> None:
        """Take step number `step` of `steps`: the rate warms up, holds, then falls to zero."""
        self._network.zero_grad()
        torch.autograd.backward(loss)
        for matrix, weight in zip(self._matrices, self._filters, strict=True):
            matrix.grad = None if weight.grad is None else _as_matrix(weight.grad)
        share = min(1, (step + 1) / _WARM_UP_STEPS, (1 - step / steps) / _DECAY_SHARE)
        for part, pace in zip(self._parts, (1, 1, _PRETRAINED_SHARE), strict=False):
            part.param_groups[0]["lr"] = self._rate * share * pace
            part.step()

    def state(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self._parts]

    def restore(self, state: list[dict[str, Any]]) -> None:
        for part, saved in zip(self._parts, state, strict=True):
            part.load_state_dict(saved)


def _as_matrix(weight: Tensor) -> Tensor:
    return weight.permute(0, 2, 3, 1).view(len(weight), -1)
