"""What a tracker answers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Tracks:
    """Keypoints on some frames, with animals and keypoints in the prompt's order.

    Attributes:
        frames: (T,) frame numbers.
        points: (T, animals, keypoints, 2) x and y in pixels. NaN means no answer.
        confidence: (T, animals, keypoints), from 0 to 1. NaN means none is given.
        visible: (T, animals, keypoints) booleans.
    """

    frames: np.ndarray
    points: np.ndarray
    confidence: np.ndarray
    visible: np.ndarray

    def __post_init__(self) -> None:
        for name, dtype in (
            ("frames", np.int64),
            ("points", np.float64),
            ("confidence", np.float32),
            ("visible", bool),
        ):
            object.__setattr__(self, name, np.asarray(getattr(self, name), dtype))
        shape = self.points.shape
        if len(shape) != 4 or shape[3] != 2 or self.frames.shape != shape[:1]:
            raise ValueError(
                f"points must have the shape (frames, animals, keypoints, 2) with "
                f"{self.frames.size} frames, not {shape}"
            )
        if not self.confidence.shape == self.visible.shape == shape[:3]:
            raise ValueError(
                f"confidence and visible must have the shape {shape[:3]}, "
                f"not {self.confidence.shape} and {self.visible.shape}"
            )

    @classmethod
    def unanswered(cls, frames: ArrayLike, animals: int, keypoints: int) -> Tracks:
        """Tracks with no answer anywhere, to be filled in."""
        numbers = np.asarray(frames)
        shape = (len(numbers), animals, keypoints)
        return cls(
            numbers,
            np.full((*shape, 2), np.nan),
            np.full(shape, np.nan, np.float32),
            np.zeros(shape, bool),
        )

    def take(self, rows: np.ndarray) -> Tracks:
        """The rows that indices or a mask choose."""
        return Tracks(*(values[rows] for values in vars(self).values()))

    def __len__(self) -> int:
        return len(self.frames)
