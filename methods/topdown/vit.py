"""The plain vision transformer of ViTPose, on timm's blocks and for crops of any size."""

from dataclasses import dataclass
from functools import partial

import torch
from timm.layers import resample_abs_pos_embed
from timm.models.vision_transformer import Block
from torch import nn

from faunabench.bench.core import Size


@dataclass(frozen=True)
class VitShape:
    """The dimensions of a ViT.

    Attributes:
        dinov2: Whether it has that model's class token and layer scales. ViTPose has neither, and
            pads the crop by two pixels.
    """

    width: int
    depth: int
    heads: int
    patch: int = 16
    drop_path: float = 0
    dinov2: bool = False


class Vit(nn.Module):
    """From (B, 3, height, width) to (B, channels, rows, columns), under ViTPose's names."""

    def __init__(self, shape: VitShape, size: Size) -> None:
        super().__init__()
        self.shape, self.grid = shape, (size[1] // shape.patch, size[0] // shape.patch)
        width, patch, norm = shape.width, shape.patch, partial(nn.LayerNorm, eps=1e-6)
        projection = nn.Conv2d(3, width, patch, patch, padding=0 if shape.dinov2 else 2)
        self.patch_embed = nn.ModuleDict({"proj": projection})
        self.pos_embed = nn.Parameter(torch.zeros(1, 1 + self.grid[0] * self.grid[1], width))
        self.cls_token = nn.Parameter(torch.zeros(1, 1, width)) if shape.dinov2 else None
        self.blocks = nn.ModuleList(
            Block(
                width,
                shape.heads,
                qkv_bias=True,
                init_values=1 if shape.dinov2 else None,
                drop_path=shape.drop_path * index / max(1, shape.depth - 1),
                norm_layer=norm,
            )
            for index in range(shape.depth)
        )
        self.last_norm = norm(width)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        grid = [side // self.shape.patch for side in pixels.shape[2:]]
        return self.finish(self.begin(pixels, 0), 0).mT.unflatten(2, grid)

    def begin(self, pixels: torch.Tensor, depth: int) -> torch.Tensor:
        """(B, tokens, channels) after so many blocks."""
        patches = self.patch_embed["proj"](pixels)
        positions = resample_positions(self.pos_embed, self.grid, tuple(patches.shape[2:]))
        tokens = patches.flatten(2).mT + positions[:, 1:]
        if self.cls_token is None:
            tokens = tokens + positions[:, :1]
        else:
            first = (self.cls_token + positions[:, :1]).expand(len(tokens), -1, -1)
            tokens = torch.cat([first, tokens], dim=1)
        for block in self.blocks[:depth]:
            tokens = block(tokens)
        return tokens

    def finish(self, tokens: torch.Tensor, depth: int) -> torch.Tensor:
        """(B, patches, channels) from what `begin` gave at that depth."""
        for block in self.blocks[depth:]:
            tokens = block(tokens)
        return self.last_norm(tokens[:, int(self.shape.dinov2) :])


def resample_positions(
    positions: torch.Tensor, before: tuple[int, ...], after: tuple[int, ...]
) -> torch.Tensor:
    """(1, 1 + cells, channels) embeddings, from one (rows, columns) grid to another."""
    if before == after:
        return positions
    # Apple's GPUs may lack bicubic sampling.
    resampled = resample_abs_pos_embed(positions.cpu(), list(after), list(before), antialias=False)
    return resampled.to(positions.device)
