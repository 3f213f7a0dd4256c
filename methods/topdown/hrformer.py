"""HRFormer's blocks (Yuan et al., NeurIPS 2021), which timm lacks, in the frame of its HRNet.

There is no relative position bias, as in the configs released with APTv2. The names of the
parameters are those of the released checkpoints.
"""

from collections import OrderedDict
from collections.abc import Sequence

import torch
from timm.layers import DropPath
from timm.models.vision_transformer import Attention
from torch import nn
from torch.nn import functional

_WINDOW = 7
_EXPANSION = 4


class _WindowAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.attn = Attention(width, heads, qkv_bias=True)

    def forward(self, cells: torch.Tensor) -> torch.Tensor:
        """(B, rows, columns, width), padded evenly on both sides to whole windows."""
        _, rows, columns, width = cells.shape
        down, across = -rows % _WINDOW, -columns % _WINDOW
        top, left = down // 2, across // 2
        padded = functional.pad(cells, (0, 0, left, across - left, top, down - top))
        windows = padded.unflatten(2, (-1, _WINDOW)).unflatten(1, (-1, _WINDOW)).transpose(2, 3)
        attended = self.attn(windows.reshape(-1, _WINDOW**2, width)).reshape(windows.shape)
        joined = attended.transpose(2, 3).reshape(padded.shape)
        return joined[:, top : top + rows, left : left + columns]


class _Block(nn.Module):
    def __init__(self, width: int, heads: int, drop_path: float) -> None:
        super().__init__()
        self.norm1, self.norm2 = (nn.LayerNorm(width, 1e-6) for _ in range(2))
        self.attn = _WindowAttention(width, heads)
        hidden = _EXPANSION * width
        convolutions = {
            "fc1": nn.Conv2d(width, hidden, 1),
            "dw3x3": nn.Conv2d(hidden, hidden, 3, padding=1, groups=hidden),
            "fc2": nn.Conv2d(hidden, width, 1),
        }
        layers = OrderedDict[str, nn.Module]()
        for number, (name, convolution) in enumerate(convolutions.items(), 1):
            layers[name] = convolution
            layers[f"norm{number}"] = nn.BatchNorm2d(convolution.out_channels)
            layers[f"act{number}"] = nn.GELU()
        self.ffn = nn.Sequential(layers)
        self.drop_path = DropPath(drop_path)

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        cells = maps.permute(0, 2, 3, 1)
        cells = cells + self.drop_path(self.attn(self.norm1(cells)))
        mixed = self.ffn(self.norm2(cells).permute(0, 3, 1, 2))
        return cells.permute(0, 3, 1, 2) + self.drop_path(mixed)


def put_in_transformers(
    modules: Sequence[nn.Module], width: int, heads: int, drop_path: float
) -> None:
    """Replace the branches and the fusions of an HRNet's modules.

    Args:
        width: Of the finest branch. It doubles from each branch to the next, as do the heads.
        drop_path: The last module's. It rises evenly from 0.
    """
    rates = torch.linspace(0, drop_path, 2 * len(modules), device="cpu").view(-1, 2).tolist()
    for module, own_rates in zip(modules, rates, strict=True):
        levels = range(len(list(module.get_submodule("branches").children())))
        module.branches = nn.ModuleList(
            nn.Sequential(*(_Block(width << level, heads << level, rate) for rate in own_rates))
            for level in levels
        )
        module.fuse_layers = nn.ModuleList(
            nn.ModuleList(_fusion(width, source, target) for source in levels) for target in levels
        )


def _fusion(width: int, source: int, target: int) -> nn.Module:
    before, after = width << source, width << target
    if source == target:
        return nn.Identity()
    if source > target:
        enlarge = nn.Upsample(scale_factor=2 ** (source - target), mode="bilinear")
        return nn.Sequential(*_pointwise(before, after), enlarge)

    def halve(channels: int, *last: nn.Module) -> nn.Module:
        strided = nn.Conv2d(before, before, 3, 2, 1, groups=before, bias=False)
        return nn.Sequential(strided, nn.BatchNorm2d(before), *_pointwise(before, channels), *last)

    on_the_way = [halve(before, nn.ReLU()) for _ in range(target - source - 1)]
    return nn.Sequential(*on_the_way, halve(after))


def _pointwise(before: int, after: int) -> list[nn.Module]:
    return [nn.Conv2d(before, after, 1, bias=False), nn.BatchNorm2d(after)]
