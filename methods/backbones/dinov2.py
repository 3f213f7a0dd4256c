"""DINOv2, from a checkpoint in the layout of `facebook/dinov2-small`.

The blocks are defined here because importing transformers takes longer than tracking a short
clip. The tests hold them equal to that library's.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.networks import prepare_network
from faunabench.methods.backbones.interface import Backbone, Recipe
from faunabench.methods.backbones.transformer import (
    IMAGENET_DEVIATION,
    IMAGENET_MEAN,
    choose_layers,
    resample_positions,
)

_HEAD_WIDTH = 64
_EPSILON = 1e-6

# Applied in order, these turn the checkpoint's names into this file's.
_RENAMES = (
    ("embeddings.patch_embeddings.projection", "patches"),
    ("embeddings.position_embeddings", "positions"),
    ("embeddings.cls_token", "class_token"),
    ("encoder.layer", "encoder.blocks"),
    ("layernorm", "encoder.norm"),
    ("attention.attention.", ""),
    ("attention.output.dense", "output"),
    ("mlp.", ""),
    (".lambda1", ""),
)


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm1, self.norm2 = (nn.LayerNorm(width, _EPSILON) for _ in range(2))
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))
        self.fc1, self.fc2 = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.layer_scale1, self.layer_scale2 = (nn.Parameter(torch.empty(width)) for _ in range(2))
        self.heads = width // _HEAD_WIDTH

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        normed = self.norm1(tokens)
        query, key, value = (
            projection(normed).unflatten(-1, (self.heads, _HEAD_WIDTH)).transpose(1, 2)
            for projection in (self.query, self.key, self.value)
        )
        attended = functional.scaled_dot_product_attention(query, key, value)
        tokens = tokens + self.layer_scale1 * self.output(attended.transpose(1, 2).flatten(2))
        return tokens + self.layer_scale2 * self.fc2(functional.gelu(self.fc1(self.norm2(tokens))))


class _Encoder(nn.Module):
    def __init__(self, width: int, depth: int, layers: Sequence[int | str]) -> None:
        super().__init__()
        self.layers = choose_layers(layers, depth)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(depth))
        self.norm = nn.LayerNorm(width, _EPSILON)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        taps = {}
        for layer in range(max(self.layers) + 1):
            tokens = self.blocks[layer](tokens)
            if layer in self.layers:
                taps[layer] = self.norm(tokens)
        return torch.cat([taps[layer] for layer in self.layers], dim=-1)


class _Model(nn.Module):
    def __init__(self, state: dict[str, torch.Tensor], layers: Sequence[int | str]) -> None:
        super().__init__()
        if not {"patches.weight", "positions"} <= state.keys():
            raise ValueError("the weights are not a DINOv2 checkpoint in transformers' layout")
        width, _, patch, _ = state["patches.weight"].shape
        depth = len({name.split(".")[2] for name in state if name.startswith("encoder.blocks.")})
        with torch.device("meta"):
            self.patches = nn.Conv2d(3, width, patch, patch)
            self.class_token = nn.Parameter(torch.empty(1, 1, width))
            self.positions = nn.Parameter(torch.empty(state["positions"].shape))
            self.encoder = _Encoder(width, depth, layers)
        self.load_state_dict(state, strict=True, assign=True)


class Dinov2(Backbone):
    """Its features are the given blocks' outputs, normed and concatenated."""

    def __init__(self, weights: Path, compute: Compute, layers: Sequence[int | str]) -> None:
        state = {_rename(name): tensor.float() for name, tensor in load_file(weights).items()}
        state.pop("embeddings.mask_token", None)  # Used only in training.
        model = _Model(state, layers).requires_grad_(False)
        self.stride = model.patches.kernel_size[0]
        self.device = torch.device(compute.device)
        self.recipe = Recipe([weights], {"layers": model.encoder.layers}, compute)
        self._class_token = (model.class_token + model.positions[:, :1]).to(self.device)
        self._embed = _pixel_embedding(model.patches).to(self.device)
        self._encode = prepare_network(
            model.encoder, model.positions[:, :5].repeat(2, 1, 1), compute
        )
        self._positions_for = lru_cache(maxsize=24)(
            partial(resample_positions, model.positions[0, 1:].to(self.device))
        )

    def features(self, pictures: np.ndarray | torch.Tensor) -> torch.Tensor:
        pixels = torch.as_tensor(pictures, device=self.device)
        count, height, width, _ = pixels.shape
        rows, columns = height // self.stride, width // self.stride
        patches = pixels.reshape(count, rows, self.stride, columns, -1).transpose(2, 3)
        positions = self._positions_for(rows, columns)
        encoded = self._run(patches.reshape(count, rows * columns, -1), positions)
        return encoded.unflatten(1, (rows, columns))

    def sparse_features(self, pictures: Sequence[np.ndarray], cells: np.ndarray) -> torch.Tensor:
        patches, positions = [], []
        indices = torch.as_tensor(cells, device=self.device)
        for picture, chosen, on_device in zip(pictures, cells, indices, strict=True):
            rows, columns = (side // self.stride for side in picture.shape[:2])
            grid = picture.reshape(rows, self.stride, columns, -1)
            patches.append(grid[chosen // columns, :, chosen % columns].reshape(len(chosen), -1))
            positions.append(self._positions_for(rows, columns)[on_device])
        pixels = torch.as_tensor(np.stack(patches), device=self.device)
        return self._run(pixels, torch.stack(positions))

    def _run(self, patches: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
        tokens = self._embed(patches.float()) + positions
        class_tokens = self._class_token.expand(len(tokens), 1, -1)
        return self._encode(torch.cat([class_tokens, tokens], dim=1))[:, 1:]


def _rename(name: str) -> str:
    for theirs, ours in _RENAMES:
        name = name.replace(theirs, ours)
    return name


def _pixel_embedding(patches: nn.Conv2d) -> nn.Linear:
    """The patch convolution as one linear map of raw pixels, with the normalisation folded in."""
    assert patches.bias is not None
    kernel = patches.weight.permute(0, 2, 3, 1) / torch.tensor(IMAGENET_DEVIATION)
    linear = nn.Linear(kernel[0].numel(), len(kernel), device="meta")
    linear.weight = nn.Parameter(kernel.flatten(1) / 255)
    linear.bias = nn.Parameter(patches.bias - (kernel * torch.tensor(IMAGENET_MEAN)).sum((1, 2, 3)))
    return linear.requires_grad_(False)
