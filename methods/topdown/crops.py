"""The part of a picture that a network sees, and the way from its pixels back to the picture's."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from faunabench.bench.core import Size

Alignment = Literal["classic", "udp", "centres"]
"""How a grid of n cells lies in a window. Weights work only with the one they were trained on.

With "classic", cell 0 is on the window's edge and cell n would be on the other. With "udp", the
first and last cells are on the edges (Huang et al., CVPR 2020). With "centres" the cells tile it.
"""
_CONTEXT = 1.25


@dataclass(frozen=True, eq=False)
class Window:
    """A rectangle in a picture.

    Attributes:
        centre: (2,) x and y in pixels.
        sides: (2,) width and height.
        degrees: By which its content is turned.
        mirrored: Whether its content is shown with left and right exchanged.
    """

    centre: np.ndarray
    sides: np.ndarray
    degrees: float = 0
    mirrored: bool = False

    @classmethod
    def around(cls, box: np.ndarray, size: Size, context: float = _CONTEXT) -> "Window":
        """Widen (left, top, right, bottom) to the shape of `size`, and enlarge it by `context`."""
        zoom = (np.maximum(box[2:] - box[:2], 1) / size).max()
        return cls((box[:2] + box[2:]) / 2, context * zoom * np.array(size))

    def matrix(self, size: Size, alignment: Alignment = "centres") -> np.ndarray:
        """(2, 3) the affine map from the picture to a grid of that size on the window."""
        cells = np.array(size, float)
        span, middle = cells - (alignment == "udp"), (cells - (alignment != "classic")) / 2
        cosine, sine = np.cos(np.radians(self.degrees)), np.sin(np.radians(self.degrees))
        linear = (span / self.sides)[:, None] * np.array([[cosine, sine], [-sine, cosine]])
        linear[:, 0] *= -1 if self.mirrored else 1
        return np.column_stack([linear, middle - linear @ self.centre])

    def cut(self, picture: np.ndarray, size: Size, alignment: Alignment = "centres") -> np.ndarray:
        """(height, width, 3), black where it lies outside the picture."""
        return cv2.warpAffine(picture, self.matrix(size, alignment), size)

    def to_grid(
        self, points: np.ndarray, size: Size, alignment: Alignment = "centres"
    ) -> np.ndarray:
        """(..., 2) from the picture's pixels to cells."""
        matrix = self.matrix(size, alignment)
        return np.asarray(points @ matrix[:, :2].T + matrix[:, 2])

    def from_grid(
        self, points: np.ndarray, size: Size, alignment: Alignment = "centres"
    ) -> np.ndarray:
        """(..., 2) from cells to the picture's pixels."""
        matrix = self.matrix(size, alignment)
        return np.asarray((points - matrix[:, 2]) @ np.linalg.inv(matrix[:, :2]).T)
