"""Placing keypoints within a sighting, by the prompt's descriptors and the frame before."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch.nn import functional

from faunabench.methods.follow.crops import Crop, rotation
from faunabench.methods.follow.cues import Cues, tabulate
from faunabench.methods.follow.locator import Sighting
from faunabench.methods.follow.settings import Settings
from faunabench.methods.follow.sights import bumps
from faunabench.methods.follow.template import Template

_DIMENSIONS = 128
_WHITENING = 0.3  # 1 would equalise all variances
# Widths, in cells.
_DESCRIPTOR_WIDTH, _HEAT_WIDTH, _PEAK_WIDTH = 0.5, 1.0, 1.0
# In units of cosine similarity.
_ATTENTION_TEMPERATURE, _PEAK_TEMPERATURE = 0.06, 0.15
_COST_PER_SQUARED_CELL = 0.004
_PROMPT_BONUS, _HEAT_BONUS, _OWN_BONUS = 0.05, 0.4, 0.2

_FEEDBACK = 0.1
# The share of a keypoint's last move, of at most so many cells, that is expected again.
_MOMENTUM, _LONGEST_MOVE = 0.7, 2


@dataclass(frozen=True, eq=False)
class Placement:
    """Where K keypoints seem to be.

    Attributes:
        points: (K, 2) in the frame.
        evidence: (K, 3) for each point, the cosine with its descriptor, its lead over the best
            place elsewhere, and the heat that reached it.
    """

    points: np.ndarray
    evidence: np.ndarray


def describe(template: Template, keypoints: np.ndarray) -> torch.Tensor:
    """(K, channels) unit features of points on the template's frame, averaged over its views."""
    total = sum(
        view.tensor(bumps(view.crop.positions, keypoints, _DESCRIPTOR_WIDTH * view.crop.cell)).T
        @ view.features
        for view in template.views
    )
    return functional.normalize(torch.as_tensor(total), dim=1)


class KeypointMatcher:
    """Scores every cell for every keypoint, and reads each peak to a fraction of a cell.

    The score adds a heatmap to the cosine with the keypoint's descriptor. Each cell takes its
    heat from the cells that are most like it, on the prompted frame and nearby on the last one.
    A cell that is better explained by another part of the animal therefore stays cold.
    """

    def __init__(
        self,
        settings: Settings,
        template: Template,
        keypoints: np.ndarray,
        trusted: np.ndarray,
        descriptors: torch.Tensor,
    ) -> None:
        """Start from (K, 2) keypoints on the template's frame, of which only some are sure."""
        self._settings, self.descriptors = settings, descriptors
        self._whitening = _whitening(template) if settings.whiten else None
        self._queries = self._embed(descriptors)
        first = template.views[0]
        heat = bumps(first.crop.positions, keypoints, _HEAT_WIDTH * first.crop.cell) * trusted
        self._prompt, self._prompt_heat = self._embed(first.features), first.tensor(heat)
        self._last, self._last_heat = self._prompt, self._prompt_heat
        self._last_places = first.tensor(_places(first.crop, template.centre, first.crop.positions))
        self._last_points = first.tensor(_places(first.crop, template.centre, keypoints))
        self._last_moves, self._last_looks = torch.zeros_like(self._last_points), self._queries
        self._on_body = keypoints - template.centre

    def match(self, sighting: Sighting) -> Placement:
        """Place the keypoints on the next frame."""
        sight, centre = sighting.sight, sighting.pose.centre
        places = sight.tensor(_places(sight.crop, centre, sight.crop.positions))
        embedded = self._embed(sight.features)
        heat, warmth = self._propagate(embedded, places)
        own = sight.tensor((sighting.own / 0.3).clip(max=1))[:, None]
        cosines = embedded @ self._queries.T
        scores = cosines + _HEAT_BONUS * heat + _OWN_BONUS * own
        if self._settings.corrector:
            quality = scores.new_tensor(min(sighting.quality, 1))
            parts = [cosines, heat, own, warmth, quality, embedded @ self._last_looks.T]
            scores = scores + self._settings.corrector(self._cues(sighting, places, scores, parts))

        points, weights, lead = read_peaks(scores, places)
        self._last_points, self._last_moves = points, points - self._last_points
        self._last_looks = functional.normalize(weights.T @ embedded, dim=1)
        found = torch.exp(-squared_distances(places, points) / (2 * _HEAT_WIDTH**2))
        self._last, self._last_places = embedded, places
        self._last_heat = torch.lerp(heat, found, _FEEDBACK)

        evidence = functional.cosine_similarity(self._last_looks, self._queries), lead, warmth
        answer = torch.column_stack([points, *evidence]).cpu().numpy().astype(float)
        in_frame = answer[:, :2] @ rotation(sight.crop.angle) * sight.crop.cell + centre
        return Placement(in_frame, answer[:, 2:])

    def _cues(
        self,
        sighting: Sighting,
        places: torch.Tensor,
        scores: torch.Tensor,
        parts: list[torch.Tensor],
    ) -> Cues:
        sight = sighting.sight
        to_places = partial(_places, sight.crop, sighting.pose.centre)
        rigid = sight.tensor(to_places(sighting.pose(self._on_body)))
        moves = _MOMENTUM * self._last_moves.clamp(-_LONGEST_MOVE, _LONGEST_MOVE)
        expected = [rigid, self._last_points, self._last_points + moves]
        table = tabulate(scores, parts, places, expected)
        mean = self._whitening[0] if self._whitening else 0
        return Cues(
            scores, table, sight.features - mean, self.descriptors - mean, places, to_places
        )

    def _embed(self, features: torch.Tensor) -> torch.Tensor:
        if self._whitening is None:
            return features
        mean, basis = self._whitening
        return functional.normalize((features - mean) @ basis, dim=1)

    def _propagate(
        self, embedded: torch.Tensor, places: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """(N, K) heatmaps scaled to a peak of 1, and (K,) their peaks before scaling."""
        if not self._settings.propagate:
            return torch.zeros_like(self._prompt_heat), torch.ones_like(self._prompt_heat[0])
        travel = _COST_PER_SQUARED_CELL * squared_distances(places, self._last_places)
        affinity = torch.cat(
            [embedded @ self._last.T - travel, embedded @ self._prompt.T + _PROMPT_BONUS], dim=1
        )
        # The floor keeps the weights out of the denormal range, where CPUs slow down.
        attention = torch.softmax(affinity.clamp_(min=-1) / _ATTENTION_TEMPERATURE, dim=1)
        heat = attention @ torch.cat([self._last_heat, self._prompt_heat]).clamp_(min=1e-8)
        warmth = heat.amax(dim=0)
        return heat / warmth.clamp(min=1e-3), warmth


def read_peaks(
    scores: torch.Tensor, places: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """(K, 2) peaks of (N, K) scores, the cells' shares in them, and their leads over elsewhere."""
    best, peaks = scores.max(dim=0)
    points = places[peaks]
    for _ in range(2):
        away = squared_distances(places, points)
        weights = torch.softmax(scores / _PEAK_TEMPERATURE - away / (2 * _PEAK_WIDTH**2), dim=0)
        points = weights.T @ places
    return points, weights, best - scores.masked_fill(away < 9, -1).amax(dim=0)


def _places(crop: Crop, centre: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Points of the frame from the animal's centre, in cells along the crop's axes."""
    return (points - centre) @ rotation(-crop.angle) / crop.cell


def squared_distances(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """(len(a), len(b))."""
    return torch.addmm(a.square().sum(1, keepdim=True) + b.square().sum(1), a, b.T, alpha=-2)


def _whitening(template: Template) -> tuple[torch.Tensor, torch.Tensor]:
    """The animal's mean feature, and a basis that partly evens out the variation about it."""
    features = torch.cat([view.features for view in template.views])
    on_body = np.concatenate([template.share_of_body(view) for view in template.views])
    weights = template.views[0].tensor(on_body / on_body.sum())[:, None]
    mean = (weights * features).sum(dim=0)
    centred = (features - mean) * weights.sqrt()
    variances, axes = torch.linalg.eigh((centred.T @ centred).cpu())  # Apple's GPUs lack it.
    variances, axes = variances[-_DIMENSIONS:].clamp(min=0), axes[:, -_DIMENSIONS:]
    basis = axes * (variances + 0.1 * variances.mean() + 1e-9) ** (-_WHITENING / 2)
    return mean, basis.to(features.device)
