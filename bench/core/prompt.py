"""What the user marked."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from faunabench.bench.core.tracks import Tracks


@dataclass(frozen=True, eq=False)
class Prompt:
    """Named keypoints of one or more animals on one or more frames.

    Attributes:
        frames: (P,) prompted frame numbers, ascending. Empty for stills.
        points: (P, animals, keypoints, 2) x and y in pixels, NaN where nothing is marked.
        individuals: The animals' names.
        keypoints: The keypoints' names.
        species: One name for each animal, or nothing when unknown.
    """

    frames: np.ndarray
    points: np.ndarray
    individuals: tuple[str, ...]
    keypoints: tuple[str, ...]
    species: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # Integer positions would be truncated by the first in-place rescaling in a tracker.
        object.__setattr__(self, "points", np.asarray(self.points, np.float64))
        object.__setattr__(self, "frames", np.asarray(self.frames, np.int64))
        expected = (len(self.frames), *self.shape, 2)
        if self.points.shape != expected:
            raise ValueError(f"points must have the shape {expected}, not {self.points.shape}")
        if np.any(np.diff(self.frames) <= 0):
            raise ValueError("prompted frames must be ascending and distinct")

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of animals and of keypoints."""
        return len(self.individuals), len(self.keypoints)

    @property
    def marked(self) -> np.ndarray:
        """(P, animals, keypoints): where a position is given."""
        return np.isfinite(self.points).all(axis=-1)

    def queries(self) -> tuple[np.ndarray, np.ndarray]:
        """Each point that is marked anywhere, at its first mark: frames (N,) and x, y (N, 2)."""
        animals, keypoints = np.nonzero(self.marked.any(axis=0))
        first = self.marked.argmax(axis=0)[animals, keypoints]
        return self.frames[first], self.points[first, animals, keypoints]

    def answer(
        self,
        frames: ArrayLike,
        points: ArrayLike,
        confidence: ArrayLike = np.nan,
        visible: ArrayLike = True,
    ) -> Tracks:
        """Arrange answers to `queries()` as Tracks.

        Args:
            frames: (T,) frame numbers.
            points: (T, N, 2), or (N, 2) for the same answer on all those frames.
            confidence: Anything that broadcasts to (T, N).
            visible: Likewise.
        """
        tracks = Tracks.unanswered(frames, *self.shape)
        asked = self.marked.any(axis=0)
        if np.ndim(points) > 1 and np.shape(points)[-2] != asked.sum():
            raise ValueError(f"{np.shape(points)[-2]} answers were given to {asked.sum()} queries")
        tracks.points[:, asked] = points
        tracks.confidence[:, asked] = confidence
        tracks.visible[:, asked] = visible
        return tracks
