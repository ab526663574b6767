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
    """One transformer layer."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width, 1e-6)
        self.qkv = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.attention_gain = nn.Parameter(torch.ones(width), requires_grad=False)
        self.mlp_norm = nn.LayerNorm(width, 1e-6)
        self.widen = nn.Linear(width, 4 * width)
        self.narrow = nn.Linear(4 * width, width)
        self.mlp_gain = nn.Parameter(torch.ones(width), requires_grad=False)

    @classmethod
    def published(cls, weights: dict[str, Tensor]) -> "Block":
        block = cls(len(weights["norm1.weight"]))
        state = {
            f"{layer}.{part}": torch.cat([weights[f"{name}.{part}"] for name in names])
            for layer, names in _PUBLISHED_NAMES.items()
            for part in ("weight", "bias")
        }
        state["attention_gain"] = weights["layer_scale1.lambda1"]
        state["mlp_gain"] = weights["layer_scale2.lambda1"]
        block.load_state_dict(state)
        return block

    def forward(self, tokens: Tensor) -> Tensor:
        heads = self.qkv(self.attention_norm(tokens)).unflatten(2, (3, -1, _HEAD_WIDTH))
        query, key, value = heads.permute(2, 0, 3, 1, 4)
        # On a CPU, plain products are faster than PyTorch's fused attention.
        attention = ((query * _HEAD_WIDTH**-0.5) @ key.transpose(2, 3)).softmax(-1)
        gathered = (attention @ value).transpose(1, 2).flatten(2)
        tokens = torch.addcmul(tokens, self.attention_gain.to(tokens.dtype), self.merge(gathered))
        hidden = functional.gelu(self.widen(self.mlp_norm(tokens)))
        return torch.addcmul(tokens, self.mlp_gain.to(tokens.dtype), self.narrow(hidden))


class Encoder(nn.Module):
    """RGB (N, 3, H, W) in 0..1 to the patches' features at `TAPS` depths, each (N, h, w, `width`).

    Only the later half learns: the earlier needs no more, and that saves a third of the time.
    """

    def __init__(self, published: dict[str, Tensor]) -> None:
        super().__init__()
        filters = published["embeddings.patch_embeddings.projection.weight"]
        bias = published["embeddings.patch_embeddings.projection.bias"]
        self.width = len(filters)
        # Shrinking a patch and normalising its colours are linear, so the filters can do both.
        shrinking = functional.interpolate(
            torch.eye(STRIDE)[None, None], (filters.shape[2], STRIDE), mode="bicubic"
        )[0, 0]
        filters = shrinking.T @ filters @ shrinking / torch.tensor(_SPREAD).view(3, 1, 1)
        bias = bias - filters.sum((2, 3)) @ torch.tensor(_MEAN)
        self.embed = nn.Conv2d(3, self.width, STRIDE, STRIDE)
        self.embed.load_state_dict({"weight": filters, "bias": bias})

        positions = published["embeddings.position_embeddings"]
        side = round((positions.shape[1] - 1) ** 0.5)
        self.class_token = nn.Parameter(published["embeddings.cls_token"] + positions[:, :1])
        self.positions = nn.Parameter(positions[:, 1:].transpose(1, 2).unflatten(2, (side, side)))
        self.blocks = nn.ModuleList()
        while block := _named(published, f"encoder.layer.{len(self.blocks)}."):
            self.blocks.append(Block.published(block))
        frozen = self.embed, self.class_token, self.positions, self.blocks[: len(self.blocks) // 2]
        for part in frozen:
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
        return Encoder(load_file(name if is_file else hf_hub_download(name, "model.safetensors")))
    except Exception as error:  # the hub, safetensors and torch share no narrower base
        raise InputError(
            f"{name}: cannot be fetched, or is not a DINOv2 model ({type(error).__name__}); "
            "pass its model.safetensors with `encoder`."
        ) from error


def _named(weights: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): w for name, w in weights.items() if name.startswith(prefix)}
