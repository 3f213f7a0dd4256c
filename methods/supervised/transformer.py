"""RoMa v2's pattern of attention: across both pictures, then within each, in turn."""

import torch
from torch import nn
from torch.nn import functional

from faunabench.methods.layers import zeroed

_HEAD_WIDTH = 32
_ROTARY_BASE = 100


class PairTransformer(nn.Module):
    """Even blocks see both pictures and no positions; odd ones see one, with rotary positions.

    Every block starts as the identity, so an untrained matcher compares the features as they are.
    """

    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        if width % _HEAD_WIDTH:
            raise ValueError(f"width must be a multiple of {_HEAD_WIDTH}")
        self.blocks = nn.ModuleList(_Block(width) for _ in range(depth))

    def forward(self, grids: torch.Tensor) -> torch.Tensor:
        """From and to (B, 2, rows, columns, width)."""
        count, _, rows, columns, width = grids.shape
        angles, tokens = _angles(rows, columns, grids.device), grids
        for index, block in enumerate(self.blocks):
            within = index % 2
            tokens = block(tokens.reshape(count << within, -1, width), angles if within else None)
        return tokens.reshape(grids.shape)


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.output = nn.Linear(width, 3 * width), zeroed(nn.Linear(width, width))
        self.mlp = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU(), zeroed(nn.Linear(4 * width, width))
        )

    def forward(self, tokens: torch.Tensor, angles: torch.Tensor | None) -> torch.Tensor:
        heads = self.qkv(self.norm1(tokens)).unflatten(-1, (3, -1, _HEAD_WIDTH))
        query, key, value = heads.permute(2, 0, 3, 1, 4)
        if angles is not None:
            query, key = _rotated(query, angles), _rotated(key, angles)
        attended = functional.scaled_dot_product_attention(query, key, value)
        tokens = tokens + self.output(attended.transpose(1, 2).flatten(2))
        return tokens + self.mlp(self.norm2(tokens))


def _angles(rows: int, columns: int, device: torch.device) -> torch.Tensor:
    """(cells, head width / 2): half of the frequencies turn with x, and half with y."""
    frequencies = _ROTARY_BASE ** -torch.linspace(0, 1, _HEAD_WIDTH // 4, device=device)
    cells = torch.cartesian_prod(torch.arange(rows), torch.arange(columns)).to(device)
    return (cells[:, :, None] * frequencies).flatten(1)


def _rotated(heads: torch.Tensor, angles: torch.Tensor) -> torch.Tensor:
    first, second = heads.chunk(2, dim=-1)
    cos, sin = angles.cos().to(heads.dtype), angles.sin().to(heads.dtype)
    return torch.cat([first * cos - second * sin, first * sin + second * cos], dim=-1)
