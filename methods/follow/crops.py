"""Choosing the patches of a frame that the backbone looks at."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from faunabench.bench.core import Size

SMALLEST_CELL = 5.0  # pixels; finer cells would show the backbone only blur
_RASTER = 64
_LARGEST_GRID = 64
_PADDING_COLOUR = (124, 116, 104)


def rotation(angle: float) -> np.ndarray:
    """Turns row vectors of x, y by `angle` radians when multiplied from the right."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, sin], [-sin, cos]])


@dataclass(frozen=True, eq=False)
class Crop:
    """A grid of square cells laid over a frame, and those of them that are looked at.

    Attributes:
        centre: The grid's, as x, y in the frame.
        cell: A cell's side in the frame's pixels.
        angle: Of the grid's rows against the frame's, in radians.
        shape: Columns and rows.
        cells: The chosen ones, numbered row by row.
    """

    centre: np.ndarray
    cell: float
    angle: float
    shape: Size
    cells: np.ndarray

    @classmethod
    def whole(cls, centre: np.ndarray, cell: float, shape: Size, angle: float = 0.0) -> "Crop":
        """A grid with every cell chosen."""
        return cls(centre, cell, angle, shape, np.arange(shape[0] * shape[1]))

    @cached_property
    def positions(self) -> np.ndarray:
        """(N, 2) centres of the chosen cells in the frame."""
        grid = np.stack(np.divmod(self.cells, self.shape[0])[::-1], axis=1)
        return self.to_frame(grid)

    def to_frame(self, grid: np.ndarray) -> np.ndarray:
        """From (N, 2) column and row to x, y."""
        return (grid - self._middle) @ rotation(self.angle) * self.cell + self.centre

    def to_grid(self, points: np.ndarray) -> np.ndarray:
        """From (N, 2) x, y to column and row."""
        return (points - self.centre) @ rotation(-self.angle) / self.cell + self._middle

    def covers(self, points: np.ndarray) -> np.ndarray:
        """(N,) whether each point lies in a chosen cell."""
        grid = self.to_grid(points).round().astype(int)
        inside = ((grid >= 0) & (grid < self.shape)).all(axis=1)
        return inside & np.isin(grid[:, 1] * self.shape[0] + grid[:, 0], self.cells)

    def cut(self, picture: np.ndarray, pixels_per_cell: int) -> np.ndarray:
        """The whole grid as a picture."""
        corners = (np.array([[0, 0], [1, 0], [0, 1]]) + 0.5) / pixels_per_cell - 0.5
        origin, across, down = self.to_frame(corners)
        to_picture = np.stack([across - origin, down - origin, origin], axis=1)
        # Bilinear sampling skips pixels beyond a factor of about 1.5, so halve the picture first.
        for _ in range(max(0, round(np.log2(self.cell / pixels_per_cell)))):
            if min(picture.shape[:2]) < 2:
                break
            even = picture[: picture.shape[0] & ~1, : picture.shape[1] & ~1]
            picture = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            to_picture = (to_picture - [0, 0, 0.5]) / 2
        return cv2.warpAffine(
            picture,
            to_picture,
            (self.shape[0] * pixels_per_cell, self.shape[1] * pixels_per_cell),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderValue=_PADDING_COLOUR,
        )

    @property
    def _middle(self) -> np.ndarray:
        return (np.array(self.shape) - 1) / 2


def crop_around(
    points: np.ndarray, margin: float, count: int, angle: float = 0.0, shift: float = 0.0
) -> Crop:
    """The `count` cells nearest to the points, sized to cover all within `margin` pixels of them.

    An animal fills about a third of its box, so leaving out the rest buys resolution.

    Args:
        shift: Moves the grid by this share of a cell, for another sampling of the same frame.
    """
    turned = points @ rotation(-angle)
    low, high = turned.min(axis=0), turned.max(axis=0)
    side, centre = (high - low).max() + 2 * margin, (low + high) / 2
    raster = Crop.whole(centre @ rotation(angle), side / _RASTER, (_RASTER, _RASTER), angle)
    area = (_distances(raster, points) * raster.cell <= margin).sum() * raster.cell**2
    cell = max(np.sqrt(area / count), SMALLEST_CELL, side / _LARGEST_GRID)
    length = int(np.ceil(max(side / cell, 1.15 * np.sqrt(count))))
    grid = Crop.whole(raster.centre + shift * cell, cell, (length, length), angle)
    nearest = np.argsort(_distances(grid, points), axis=None, kind="stable")[:count]
    return Crop(grid.centre, cell, angle, grid.shape, nearest)


def _distances(grid: Crop, points: np.ndarray) -> np.ndarray:
    """(rows, columns) distance in cells to the nearest cell that holds a point."""
    empty = np.ones(grid.shape[::-1], np.uint8)
    column, row = grid.to_grid(points).round().clip(0, np.array(grid.shape) - 1).astype(int).T
    empty[row, column] = 0
    return cv2.distanceTransform(empty, cv2.DIST_L2, 5)
