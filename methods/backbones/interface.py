"""What every feature extractor offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from faunabench.bench.runtime.devices import Compute


@dataclass(frozen=True)
class Recipe:
    """What decides a backbone's features, apart from its code, the caption and the picture."""

    files: Sequence[Path]
    settings: dict[str, Any]
    compute: Compute


class Backbone(ABC):
    """Turns pictures into grids of features.

    Attributes:
        stride: Pictures' sides must be multiples of this many pixels. It divides 224.
        device: Where the features are.
        recipe: Tells its features from others' in the cache.
        caption: The text that it reads with each picture, if any.
    """

    stride: int
    device: torch.device
    recipe: Recipe
    caption: str = ""

    @abstractmethod
    def features(self, pictures: np.ndarray | torch.Tensor) -> torch.Tensor:
        """Map (B, height, width, 3) RGB from 0 to 255 to (B, rows, columns, channels) float32.

        The grid covers the picture edge to edge. Its cells may be smaller than `stride`.
        """

    def sparse_features(self, pictures: Sequence[np.ndarray], cells: np.ndarray) -> torch.Tensor:
        """(B, N, channels) features of (B, N) cells `stride` wide, numbered row by row.

        The pictures may differ in size. A transformer can override this to skip the other cells.
        """
        picked = []
        for picture, chosen in zip(pictures, cells, strict=True):
            shape = (picture.shape[0] // self.stride, picture.shape[1] // self.stride)
            grid = self.features(picture[None]).permute(0, 3, 1, 2)
            if grid.shape[2:] != shape:
                grid = functional.interpolate(grid, shape, mode="bilinear", antialias=True)
            picked.append(grid[0].flatten(1).T[chosen])
        return torch.stack(picked)

    def for_species(self, species: Sequence[str]) -> "Backbone":
        """This backbone, told which animals the pictures show if it takes a caption. Cheap."""
        return self
