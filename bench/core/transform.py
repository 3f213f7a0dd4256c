"""The one coordinate transform."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

Size = tuple[int, int]
"""Width and height, in pixels."""


@dataclass(frozen=True)
class Transform:
    """An invertible scale and shift of (x, y), the top-left pixel's centre being (0, 0)."""

    scale: tuple[float, float] = (1.0, 1.0)
    shift: tuple[float, float] = (0.0, 0.0)

    @classmethod
    def crop(cls, box: ArrayLike, target: Size) -> Transform:
        """Map the box with outer edges (left, top, right, bottom) onto a picture of that size."""
        left, top, right, bottom = np.asarray(box, float).tolist()
        scale = (target[0] / (right - left), target[1] / (bottom - top))
        return cls(scale, (-0.5 - left * scale[0], -0.5 - top * scale[1]))

    @classmethod
    def resize(cls, source: Size, target: Size) -> Transform:
        """Follow a picture that is stretched from one size to another, edge to edge."""
        return cls.crop((-0.5, -0.5, source[0] - 0.5, source[1] - 0.5), target)

    @property
    def inverse(self) -> Transform:
        (scale_x, scale_y), (shift_x, shift_y) = self.scale, self.shift
        return Transform((1 / scale_x, 1 / scale_y), (-shift_x / scale_x, -shift_y / scale_y))

    def __call__(self, points: ArrayLike) -> np.ndarray:
        """Transform points of shape (..., 2)."""
        return np.asarray(points, float) * self.scale + self.shift


def shrink_to_fit(size: Size, longer_side: int) -> Size:
    """The size of the same shape whose longer side is at most `longer_side`."""
    factor = min(1.0, longer_side / max(size))
    return max(1, round(size[0] * factor)), max(1, round(size[1] * factor))
