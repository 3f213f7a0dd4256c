"""The supervised route's trained parts: equations 7 to 12 of the paper."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from faunabench.bench.core import Size, Transform
from faunabench.methods.layers import zeroed
from faunabench.methods.supervised.matcher import CoarseMatcher, Matches, cell_centres, log_bumps

_SIGMA = 2 * 2 / 64  # two cells of a grid of 64
_ENCODER_WIDTH = 16


@dataclass(frozen=True)
class Design:
    """All that is needed to build the model again.

    Attributes:
        keypoints: One for each channel of the heatmaps.
        side: Of the square to which frames are squashed.
        channels: Of the backbone's features.
        pooling: So many of their cells along each side make one token.
        prompt_encoder: Whether the keypoints modulate the prompted frame's features.
    """

    keypoints: list[str]
    side: int
    channels: int
    pooling: int
    width: int
    depth: int
    temperature: float
    dropout: float
    prompt_encoder: bool


class Model(nn.Module):
    """Projection, keypoint prompt encoder, modulation and matcher."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design, width = design, design.width
        self.reduction = nn.Linear(design.channels, width)
        nn.init.orthogonal_(self.reduction.weight)
        self.neighbourhood = zeroed(nn.Conv2d(width, width, 3, padding=1))
        self.matcher = CoarseMatcher(width, design.depth, design.temperature)
        self.prompt_encoder = nn.Sequential(
            nn.Conv2d(len(design.keypoints), _ENCODER_WIDTH, 3, padding=1),
            nn.GELU(),
            nn.Conv2d(_ENCODER_WIDTH, 1, 3, padding=1),
            nn.Sigmoid(),
        )
        self.alpha = nn.Parameter(torch.tensor(0.1))

    def project(self, features: torch.Tensor) -> torch.Tensor:
        """Equation 7, from (B, rows, columns, channels) to (B, side, side, width)."""
        normed = functional.rms_norm(features, (self.design.channels,))
        normed = functional.dropout(normed, self.design.dropout, self.training)
        grid = functional.avg_pool2d(
            self.reduction(normed).permute(0, 3, 1, 2), self.design.pooling
        )
        return (grid + self.neighbourhood(functional.gelu(grid))).permute(0, 2, 3, 1)

    def modulate(self, reference: torch.Tensor, keypoints: torch.Tensor) -> torch.Tensor:
        """Equations 8 to 11, for (B, animals, K, 2) keypoints that are NaN where unmarked."""
        if not self.design.prompt_encoder:
            return reference
        side = reference.shape[1]
        bumps = log_bumps(keypoints, cell_centres(side, keypoints.device), _SIGMA)
        heatmaps = bumps.clamp(min=-30).exp().nan_to_num().amax(dim=1).unflatten(-1, (side, side))
        return reference * (1 + self.alpha * self.prompt_encoder(heatmaps)[:, 0, :, :, None])

    def forward(
        self,
        reference: torch.Tensor,
        targets: torch.Tensor,
        keypoints: torch.Tensor,
        hint: torch.Tensor | None = None,
    ) -> Matches:
        """Equation 12, on a modulated and a projected grid. See `CoarseMatcher`."""
        return self.matcher(torch.stack([reference.to(targets.dtype), targets], 1), keypoints, hint)


def to_unit_square(size: Size) -> Transform:
    """From a frame's pixels to positions that run from -1 to 1 between its edges."""
    scale = 2 / np.array(size)
    return Transform(tuple(scale), tuple(scale / 2 - 1))
