"""What the vision transformers have in common."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from faunabench.methods.backbones.interface import Backbone, Recipe

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


def choose_layers(layers: Sequence[int | str], depth: int) -> list[int]:
    """Blocks' numbers from 0, given `["all"]` or numbers that may count from the end."""
    if list(layers) == ["all"]:
        return list(range(depth))
    if not layers or not all(layer in range(-depth, depth) for layer in layers):
        raise ValueError(f"layers must be [all] or a list of numbers from {-depth} to {depth - 1}")
    return [int(layer) % depth for layer in layers]


def resample_positions(positions: torch.Tensor, rows: int, columns: int) -> torch.Tensor:
    """From a square grid's (cells, channels) position embeddings to (rows × columns, channels)."""
    side = round(len(positions) ** 0.5)
    grid = positions.cpu().T.reshape(1, -1, side, side)  # Apple's GPUs may lack bicubic sampling.
    resampled = functional.interpolate(grid, (rows, columns), mode="bicubic")
    return resampled[0].flatten(1).T.contiguous().to(positions.device)


class LibraryTransformer(Backbone):
    """A transformer from a library, whose features are some blocks' outputs, concatenated."""

    def __init__(
        self, recipe: Recipe, layers: list[int], mean: Sequence[float], deviation: Sequence[float]
    ) -> None:
        self.recipe, self._layers = recipe, layers
        self.device = torch.device(recipe.compute.device)
        self._mean, self._deviation = 255 * torch.tensor([mean, deviation], device=self.device)

    def features(self, pictures: np.ndarray | torch.Tensor) -> torch.Tensor:
        pixels = (torch.as_tensor(pictures, device=self.device) - self._mean) / self._deviation
        blocks = sorted(set(self._layers))
        with self.recipe.compute.autocast():
            maps = self._outputs(pixels.float().permute(0, 3, 1, 2), blocks)
        chosen = [maps[blocks.index(layer)].permute(0, 2, 3, 1) for layer in self._layers]
        return torch.cat(chosen, dim=-1).float()

    @abstractmethod
    def _outputs(self, pixels: torch.Tensor, blocks: list[int]) -> list[torch.Tensor]:
        """From normalised (B, 3, height, width), each block's (B, channels, rows, columns)."""
