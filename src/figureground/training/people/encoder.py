"""DINOv2's vision transformer (Oquab et al., 2023), made to take patches of `STRIDE` pixels."""

from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from figureground._core.errors import InputError
from figureground.vision.people.model import STRIDE

_HEAD_WIDTH = 64
_MEAN = (0.485, 0.456, 0.406)  # ImageNet's
_SPREAD = (0.229, 0.224, 0.225)
_SKIPPING = 0.1  # the probability of stochastic depth (Huang et al., 2016) at the last layer
TAPS = 4  # depths whose features go to the decoder


_PUBLISHED_NAMES = {
    "attention_norm": ["norm1"],
    "qkv": [f"attention.attention.{name}" for name in ("query", "key", "value")],
    "merge": ["attention.output.dense"],
    "mlp_norm": ["norm2"],
    "widen": ["mlp.fc1"],
    "narrow": ["mlp.fc2"],
}


class Block(nn.Module):
    """One transformer layer. In training, each example skips each half of it with a probability."""

    def __init__(self, width: int, skipping: float = 0) -> None:
        super().__init__()
        self._skipping = skipping
        self.attention_norm = nn.LayerNorm(width, 1e-6)
        self.qkv = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.attention_gain = nn.Parameter(torch.ones(width), requires_grad=False)
        self.mlp_norm = nn.LayerNorm(width, 1e-6)
        self.widen = nn.Linear(width, 4 * width)
        self.narrow = nn.Linear(4 * width, width)
        self.mlp_gain = nn.Parameter(torch.ones(width), requires_grad=False)

    def forward(self, tokens: Tensor) -> Tensor:
        heads = self.qkv(self.attention_norm(tokens)).unflatten(2, (3, -1, _HEAD_WIDTH))
        query, key, value = heads.permute(2, 0, 3, 1, 4)
        # On a CPU, plain products are faster than PyTorch's fused attention.
        attention = ((query * _HEAD_WIDTH**-0.5) @ key.transpose(2, 3)).softmax(-1)
        gathered = (attention @ value).transpose(1, 2).flatten(2)
        tokens = self._add(tokens, self.attention_gain, self.merge(gathered))
        hidden = functional.gelu(self.widen(self.mlp_norm(tokens)))
        return self._add(tokens, self.mlp_gain, self.narrow(hidden))

    def _add(self, tokens: Tensor, gain: Tensor, change: Tensor) -> Tensor:
        if self.training and self._skipping:
            gain = gain * functional.dropout(gain.new_ones(len(tokens), 1, 1), self._skipping)
        return torch.addcmul(tokens, gain.to(tokens.dtype), change)


class Encoder(nn.Module):
    """RGB (N, 3, H, W) in 0..1 to the patches' features at `TAPS` depths, each (N, h, w, `width`).

    It has `depth` layers, of which the first quarter do not learn, and positions for `side` by
    `side` patches.
    """

    def __init__(self, width: int, depth: int, side: int) -> None:
        super().__init__()
        self.width = width
        self.embed = nn.Conv2d(3, width, STRIDE, STRIDE)
        self.class_token = nn.Parameter(torch.zeros(1, 1, width))
        self.positions = nn.Parameter(torch.zeros(1, width, side, side))
        self.blocks = nn.ModuleList(Block(width, _SKIPPING * at / depth) for at in range(depth))
        for part in self.embed, self.class_token, self.positions, self.blocks[: depth // 4]:
            part.requires_grad_(False)

    def forward(self, image: Tensor) -> list[Tensor]:
        # Bright patches would lose their texture to rounding in 16 bits.
        with torch.autocast(image.device.type, enabled=False):
            patches = self.embed(image)
        grid = patches.shape[2:]
        patches = patches + functional.interpolate(self.positions, grid, mode="bilinear")
        class_token = self.class_token.expand(image.shape[0], -1, -1)
        tokens = torch.cat([class_token, patches.flatten(2).transpose(1, 2)], 1)
        if torch.is_autocast_enabled(image.device.type):
            tokens = tokens.bfloat16()  # or each layer would convert them there and back
        depths = []
        for block in self.blocks:
            tokens = block(tokens)
            depths.append(tokens)
        tapped = (depths[len(depths) * tap // TAPS - 1] for tap in range(1, TAPS + 1))
        return [tokens[:, 1:].unflatten(1, grid) for tokens in tapped]


def load_encoder(name: str) -> Encoder:
    """From a DINOv2 model in transformers' layout: a safetensors file, or a Hugging Face name."""
    try:
        is_file = Path(name).is_file()
        path = name if is_file else hf_hub_download(name, "model.safetensors")
        return _from_published(load_file(path))
    except Exception as error:  # the hub, safetensors and torch share no narrower base
        raise InputError(
            f"{name}: cannot be fetched, or is not a DINOv2 model ({type(error).__name__}); "
            "pass its model.safetensors with `encoder`."
        ) from error


def _from_published(published: dict[str, Tensor]) -> Encoder:
    filters = published["embeddings.patch_embeddings.projection.weight"]
    bias = published["embeddings.patch_embeddings.projection.bias"]
    # Shrinking a patch and normalising its colours are linear, so the filters can do both.
    shrinking = functional.interpolate(
        torch.eye(STRIDE)[None, None], (filters.shape[2], STRIDE), mode="bicubic"
    )[0, 0]
    filters = shrinking.T @ filters @ shrinking / torch.tensor(_SPREAD).view(3, 1, 1)
    positions = published["embeddings.position_embeddings"]
    side = round((positions.shape[1] - 1) ** 0.5)
    state = {
        "embed.weight": filters,
        "embed.bias": bias - filters.sum((2, 3)) @ torch.tensor(_MEAN),
        "class_token": published["embeddings.cls_token"] + positions[:, :1],
        "positions": positions[:, 1:].transpose(1, 2).unflatten(2, (side, side)),
    }
    depth = 0
    while weights := _named(published, f"encoder.layer.{depth}."):
        state |= {f"blocks.{depth}.{name}": one for name, one in _block_state(weights).items()}
        depth += 1
    encoder = Encoder(len(filters), depth, side)
    encoder.load_state_dict(state)
    return encoder


def _block_state(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        f"{layer}.{part}": torch.cat([weights[f"{name}.{part}"] for name in names])
        for layer, names in _PUBLISHED_NAMES.items()
        for part in ("weight", "bias")
    } | {
        "attention_gain": weights["layer_scale1.lambda1"],
        "mlp_gain": weights["layer_scale2.lambda1"],
    }


def _named(weights: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): w for name, w in weights.items() if name.startswith(prefix)}
