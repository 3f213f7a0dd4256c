"""What every feature extractor offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch


class Backbone(ABC):
    """Turns pictures into grids of features.

    Attributes:
        stride: Pixels per grid cell. Pictures' sides must be multiples of it.
        device: Where the features are.
    """

    stride: int
    device: torch.device

    @abstractmethod
    def features(self, pictures: np.ndarray | torch.Tensor) -> torch.Tensor:
        """Map (B, height, width, 3) RGB from 0 to 255 to (B, rows, columns, channels) float32."""

    def sparse_features(self, pictures: Sequence[np.ndarray], cells: np.ndarray) -> torch.Tensor:
        """(B, N, channels) features of (B, N) cells, numbered row by row in each picture.

        The pictures may differ in size. A transformer can override this to skip the other cells.
        """
        grids = (self.features(picture[None]).flatten(0, 2) for picture in pictures)
        return torch.stack([grid[chosen] for grid, chosen in zip(grids, cells, strict=True)])
