"""Validation pictures."""

from pathlib import Path

import torch
from torch import Tensor

from figureground.media import write_image


def write_sheet(path: Path, rows: list[Tensor]) -> None:
    """Write rows of gray or RGB images, each row (N, H, W, 1 or 3) in 0..1, as one PNG."""
    sheet = torch.cat([torch.cat(list(row.cpu().expand(-1, -1, -1, 3)), dim=1) for row in rows])
    write_image(path, (255 * sheet.clamp(0, 1)).byte().numpy())
