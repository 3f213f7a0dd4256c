"""A coarse matcher after RoMa v2, evaluated only at the keypoints.

Positions run from -1 to 1 between the picture's edges, as x, y.
"""

import math
from dataclasses import dataclass

import torch
from torch import nn
from torch.nn import functional

from faunabench.methods.layers import zeroed
from faunabench.methods.supervised.transformer import PairTransformer

_FREQUENCIES = 32
_FINER = 2  # matching cells along each side of a token
_WINDOW = 0.8  # in tokens: the width within which a peak is averaged


@dataclass(frozen=True, eq=False)
class Matches:
    """N keypoints on each of B target frames.

    Attributes:
        points: (B, N, 2).
        visibility: (B, N) logits.
        certainty: (B, N) the share of the softmax that lies near the point.
        logits: (B, N, M) for each of the target's cells.
        cells: (M, 2) their centres.
    """

    points: torch.Tensor
    visibility: torch.Tensor
    certainty: torch.Tensor
    logits: torch.Tensor
    cells: torch.Tensor


class CoarseMatcher(nn.Module):
    """Attention over both frames, a softmax over the target's cells, and a head that reads it."""

    frequencies: torch.Tensor

    def __init__(self, width: int, depth: int, temperature: float) -> None:
        super().__init__()
        self.temperature = temperature
        self.transformer = PairTransformer(width, depth)
        self.detail = zeroed(nn.Linear(width, width * _FINER**2))
        self.register_buffer("frequencies", 2 * math.pi * torch.randn(2, _FREQUENCIES))
        self.head = nn.Sequential(
            nn.Linear(2 * width + 2 * _FREQUENCIES + 2, width),
            nn.GELU(),
            zeroed(nn.Linear(width, 3)),
        )

    def forward(
        self, pairs: torch.Tensor, keypoints: torch.Tensor, hint: torch.Tensor | None = None
    ) -> Matches:
        """Match (B, N, 2) keypoints of the first of (B, 2, side, side, width) features.

        Args:
            hint: (B, N, 2) in training, the truth, near which the peak is then taken. The squared
                loss would otherwise be ruled by the few points whose peak is elsewhere.
        """
        tokens = self.transformer(pairs).flatten(0, 1)
        coarse, detail = (each.permute(0, 3, 1, 2) for each in (tokens, self.detail(tokens)))
        with torch.autocast(tokens.device.type, enabled=False):
            grids = functional.interpolate(coarse.float(), scale_factor=_FINER, mode="bilinear")
            grids = (grids + functional.pixel_shuffle(detail, _FINER)).unflatten(0, (-1, 2))
            # Clamped rather than padded with the border, which Apple's GPUs lack.
            inside = keypoints.clamp(-1 + 1 / grids.shape[-1], 1 - 1 / grids.shape[-1])
            queries = functional.grid_sample(grids[:, 0], inside[:, None], align_corners=False)
            return self._read(
                functional.normalize(queries[:, :, 0].mT, dim=-1),
                functional.normalize(grids[:, 1].flatten(2).mT, dim=-1),
                pairs.shape[2],
                hint,
            )

    def _read(
        self, queries: torch.Tensor, target: torch.Tensor, side: int, hint: torch.Tensor | None
    ) -> Matches:
        cells, window = cell_centres(side * _FINER, target.device), _WINDOW * 2 / side
        logits = queries @ target.mT / self.temperature

        def near(points: torch.Tensor) -> torch.Tensor:
            return log_bumps(points.detach(), cells, window)

        points = cells[(logits if hint is None else logits + near(hint)).argmax(dim=-1)]
        for _ in range(2):
            weights = softmax(logits + near(points))
            points = weights @ cells
        chances = softmax(logits)
        certainty = (chances * near(points).clamp(min=-30).exp()).sum(dim=-1)
        angles, found = cells @ self.frequencies, weights @ target
        codes = chances @ torch.cat([angles.sin(), angles.cos()], dim=-1)
        evidence = torch.stack([certainty, (queries * found).sum(dim=-1)], dim=-1)
        output = self.head(torch.cat([queries, found, codes, evidence], dim=-1).detach())
        points = points + window * output[..., :2].tanh()
        return Matches(points, 2 + 4 * output[..., 2], certainty, logits, cells)


def cell_centres(side: int, device: torch.device) -> torch.Tensor:
    """(side², 2), row by row."""
    centres = (2 * torch.arange(side, device=device) + 1) / side - 1
    return torch.cartesian_prod(centres, centres).reshape(-1, 2).flip(1)


def log_bumps(points: torch.Tensor, cells: torch.Tensor, width: float) -> torch.Tensor:
    """(..., M) the logarithm of a Gaussian of height 1 around each of (..., 2) points."""
    across, down = (points[..., axis, None] - cells[:, axis] for axis in range(2))
    return (across.square() + down.square()) / (-2 * width**2)


def softmax(logits: torch.Tensor) -> torch.Tensor:
    """Over the last axis, with a floor that keeps out denormal numbers, which slow CPUs down."""
    return (logits - logits.amax(dim=-1, keepdim=True).detach()).clamp(min=-30).softmax(dim=-1)
