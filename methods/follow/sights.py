"""Crops, as the backbone sees them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from faunabench.methods.backbones.interface import Backbone
from faunabench.methods.follow.crops import Crop


@dataclass(frozen=True, eq=False)
class Sight:
    """A crop and the (N, channels) unit features of its chosen cells, on the backbone's device."""

    crop: Crop
    features: torch.Tensor

    def tensor(self, values: np.ndarray) -> torch.Tensor:
        """An array as float32 beside the features."""
        return torch.as_tensor(values.astype(np.float32), device=self.features.device)


def look(backbone: Backbone, requests: Sequence[tuple[np.ndarray, Crop]]) -> list[Sight]:
    """Run the backbone once on pictures and their crops, which all have as many cells."""
    pictures = [crop.cut(picture, backbone.stride) for picture, crop in requests]
    cells = np.stack([crop.cells for _, crop in requests])
    features = functional.normalize(backbone.sparse_features(pictures, cells), dim=-1)
    return [Sight(crop, each) for (_, crop), each in zip(requests, features, strict=True)]


def squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(len(a), len(b)), between points of x, y."""
    return (a[:, None, 0] - b[:, 0]) ** 2 + (a[:, None, 1] - b[:, 1]) ** 2


def bumps(positions: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    """(positions, centres) Gaussians of height 1."""
    return np.exp(-squared_distances(positions, centres) / (2 * width**2))
