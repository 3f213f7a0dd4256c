"""What a learned correction is told about each of N cells and K keypoints."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch

CUE_COUNT = 15
_NEIGHBOURHOOD = 4  # cells, within which keypoints move alike
_LINKS = 4  # nearest keypoints, from which each tends to keep its distance


@dataclass(frozen=True, eq=False)
class Cues:
    """One animal on one frame.

    Attributes:
        scores: (N, K) before correction.
        table: (N, K, CUE_COUNT).
        features: (N, channels) less the animal's mean.
        descriptors: (K, channels) likewise.
        places: (N, 2) in cells.
        to_places: Maps (M, 2) x, y in the frame to such places. None once stored.
    """

    scores: torch.Tensor
    table: torch.Tensor
    features: torch.Tensor
    descriptors: torch.Tensor
    places: torch.Tensor
    to_places: Callable[[np.ndarray], np.ndarray] | None


Corrector = Callable[[Cues], torch.Tensor]


def tabulate(
    scores: torch.Tensor,
    parts: list[torch.Tensor],
    places: torch.Tensor,
    expected: list[torch.Tensor],
) -> torch.Tensor:
    """The table of cues.

    Args:
        scores: (N, K).
        parts: Six values that broadcast to (N, K), of which the first is the descriptors' cosine.
        places: (N, 2).
        expected: (K, 2) where the keypoints would be if the animal were rigid, if they had not
            moved on it since the last frame, and if they had kept moving.
    """
    best, peaks = scores.max(dim=0)
    behind = scores - best
    leaders = torch.cat([behind, torch.full_like(behind[:, :1], -1)], dim=1).topk(2, dim=1)
    is_leader = leaders.indices[:, :1] == torch.arange(len(best), device=best.device)
    rival = torch.where(is_leader, leaders.values[:, 1:], leaders.values[:, :1])
    implied = [_moved_with_neighbours(each, places[peaks], best) for each in expected[:2]]
    distances = [_softened(torch.cdist(places, each)) for each in expected + implied]
    strain = _strain(expected[0], torch.cdist(places, places[peaks]), best)
    unlike = parts[0] - parts[0].amax(dim=0)
    lags = [4 * each.clamp(min=-0.5) + 1 for each in (behind, rival, unlike)]
    return torch.stack(torch.broadcast_tensors(*parts, *lags, *distances, strain), dim=-1)


def _softened(distances: torch.Tensor) -> torch.Tensor:
    return distances.square().log1p() / 2 - 1


def _strain(rigid: torch.Tensor, to_peaks: torch.Tensor, strengths: torch.Tensor) -> torch.Tensor:
    """(N, K): by how much a keypoint's distances to its neighbours would change on each cell."""
    apart = torch.cdist(rigid, rigid).fill_diagonal_(torch.inf)
    lengths, links = apart.topk(min(_LINKS, len(rigid) - 1), dim=1, largest=False)
    weights = strengths[links].clamp(min=0) ** 2 / (1 + (lengths / _NEIGHBOURHOOD) ** 4)
    changes = _softened(to_peaks[:, links] - lengths)
    return (weights * changes).sum(dim=2) / (weights.sum(dim=1) + 0.02)


def _moved_with_neighbours(
    before: torch.Tensor, now: torch.Tensor, strengths: torch.Tensor
) -> torch.Tensor:
    """(K, 2): each keypoint moved as the others near it seem to have, doubting large moves."""
    moves = now - before
    trust = strengths.clamp(min=0) ** 2 / (1 + moves.square().sum(dim=1) / _NEIGHBOURHOOD**2)
    weights = trust / (1 + (torch.cdist(before, before) / _NEIGHBOURHOOD) ** 4)
    weights = weights.fill_diagonal_(0)
    return before + weights @ moves / (weights.sum(dim=1, keepdim=True) + 0.02)
