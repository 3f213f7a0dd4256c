"""What every feature extractor offers."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch


class Backbone(Protocol):
    """Turns pictures into grids of features.

    Attributes:
        stride: Pixels per grid cell. Pictures' sides must be multiples of it.
        device: Where the features are.
    """

    stride: int
    device: torch.device

    def features(self, pictures: np.ndarray | torch.Tensor) -> torch.Tensor:
        """Map (B, height, width, 3) RGB from 0 to 255 to (B, rows, columns, channels) float32."""

    def sparse_features(self, pictures: Sequence[np.ndarray], cells: np.ndarray) -> torch.Tensor:
        """(B, N, channels) features of (B, N) cells, numbered row by row in each picture.

        The pictures may differ in size. A transformer may leave the other cells out altogether.
        """
