"""Two-dimensional painting: noise, anti-aliased shapes, and sprites laid over a frame."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

SUBPIXEL_BITS = 4
OPAQUE = 255


def mix(first: ArrayLike, second: ArrayLike, share: ArrayLike) -> np.ndarray:
    """Return the colour that is `share` of the way from the first to the second."""
    return np.asarray(first) + np.subtract(second, first, dtype=float) * np.asarray(share)


def noise(rng: np.random.Generator, cells: tuple[int, int], size: tuple[int, int]) -> np.ndarray:
    """Return (H, W) smooth noise of about unit spread that tiles; both pairs are (x, y)."""
    grid = rng.standard_normal(cells[::-1], dtype=np.float32)
    margin = 2  # the reach of a cubic filter
    pad_x, pad_y = (round(margin * size[axis] / cells[axis]) for axis in (0, 1))
    padded_size = (size[0] + 2 * pad_x, size[1] + 2 * pad_y)
    padded = cv2.resize(np.pad(grid, margin, "wrap"), padded_size, interpolation=cv2.INTER_CUBIC)
    return padded[pad_y : pad_y + size[1], pad_x : pad_x + size[0]]


def fill(image: np.ndarray, outline: np.ndarray, colour: ArrayLike) -> None:
    """Fill an (N, 2) polygon in pixels with an opaque RGB colour, on an RGBA image."""
    points = np.rint(outline * (1 << SUBPIXEL_BITS)).astype(np.int32)
    cv2.fillPoly(image, [points], _opaque(colour), cv2.LINE_AA, SUBPIXEL_BITS)


def _opaque(colour: ArrayLike) -> list[float]:
    return [*np.asarray(colour, float).tolist(), OPAQUE]


class Sheet:
    """An RGBA image, premultiplied by its alpha, that is painted in units with y upwards."""

    def __init__(self, low: ArrayLike, high: ArrayLike, resolution: float) -> None:
        """Cover the rectangle between two (x, y) corners with `resolution` pixels a unit."""
        (left, bottom), (right, top) = np.asarray(low), np.asarray(high)
        self.resolution = resolution
        self.size = (int((right - left) * resolution) + 2, int((top - bottom) * resolution) + 2)
        self.pixels = np.zeros((self.size[1], self.size[0], 4), np.uint8)
        self.from_units = resolution * np.array([[1, 0, -left], [0, -1, top], [0, 0, 0]], float)
        self.from_units[2, 2] = 1

    def locate(self, points: ArrayLike) -> np.ndarray:
        """Return the pixel positions of (..., 2) points."""
        return np.asarray(points) @ self.from_units[:2, :2] + self.from_units[:2, 2]

    def polygon(self, outline: ArrayLike, colour: ArrayLike) -> None:
        """Fill an (N, 2) polygon."""
        fill(self.pixels, self.locate(outline), colour)

    def ellipse(
        self, centre: ArrayLike, radii: tuple[float, float], colour: ArrayLike, angle: float = 0
    ) -> None:
        """Fill an ellipse, turned clockwise by `angle` degrees."""
        axes = (2 * radii[0] * self.resolution, 2 * radii[1] * self.resolution)
        box = (self.locate(centre).tolist(), axes, angle)
        cv2.ellipse(self.pixels, box, _opaque(colour), cv2.FILLED, cv2.LINE_AA)

    def stroke(self, path: ArrayLike, widths: ArrayLike, colour: ArrayLike) -> None:
        """Fill a ribbon along an (N, 2) path, with a half-width at each point."""
        path = np.asarray(path, float)
        padded = np.concatenate([path[:1], path, path[-1:]])
        normals = (padded[2:] - padded[:-2])[:, ::-1] * (1, -1)
        normals *= (np.asarray(widths) / np.hypot(*normals.T))[:, None]
        self.polygon(np.concatenate([path + normals, (path - normals)[::-1]]), colour)


@dataclass(frozen=True)
class Canvas:
    """A frame being painted from back to front: (H, W, 4) colours and (H, W) owners."""

    pixels: np.ndarray
    mask: np.ndarray

    def lay(self, sprite: np.ndarray, transform: np.ndarray, owner: int | None) -> None:
        """Lay a premultiplied RGBA sprite on the frame.

        Args:
            sprite: (h, w, 4) uint8.
            transform: (3, 3) affine map from the sprite's pixels to the frame's.
            owner: What the mask becomes where the sprite is at least half opaque; None
                leaves the mask alone.
        """
        (xx, xy, x0), (yx, yy, y0) = transform[:2].tolist()
        height, width = sprite.shape[:2]
        corners = [(x, y) for x in (-1, width) for y in (-1, height)]
        xs = [xx * x + xy * y + x0 for x, y in corners]
        ys = [yx * x + yy * y + y0 for x, y in corners]
        left, right = max(int(min(xs)), 0), min(int(max(xs)) + 1, self.mask.shape[1])
        top, bottom = max(int(min(ys)), 0), min(int(max(ys)) + 1, self.mask.shape[0])
        if left >= right or top >= bottom:
            return

        to_window = np.array([[xx, xy, x0 - left], [yx, yy, y0 - top]])
        layer = cv2.warpAffine(sprite, to_window, (right - left, bottom - top))
        alpha = cv2.extractChannel(layer, 3)
        clear = cv2.bitwise_not(alpha)
        window = self.pixels[top:bottom, left:right]
        behind = cv2.multiply(window, cv2.merge([clear] * 4), scale=1 / OPAQUE)
        cv2.add(behind, layer, dst=window)
        if owner is not None:
            np.copyto(self.mask[top:bottom, left:right], owner, where=alpha > OPAQUE // 2)
