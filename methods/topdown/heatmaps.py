"""From keypoints to heatmaps and back, in cells of the heatmap."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch

from faunabench.methods.topdown.crops import Alignment

_FAINTEST = 1e-3


def draw(points: torch.Tensor, shape: Sequence[int], sigma: float) -> torch.Tensor:
    """(B, K, rows, columns) Gaussians of height 1 around (B, K, 2) points."""
    down, across = (
        torch.exp(-((torch.arange(length, device=at.device) - at[..., None]) ** 2) / (2 * sigma**2))
        for length, at in zip(shape, (points[..., 1], points[..., 0]), strict=True)
    )
    return down[..., :, None] * across[..., None, :]


def unmirror(
    heatmaps: torch.Tensor, flip_order: Sequence[int], alignment: Alignment
) -> torch.Tensor:
    """What the (B, K, rows, columns) heatmaps of mirrored crops say of the crops themselves."""
    turned = heatmaps[:, list(flip_order)].flip(-1)
    if alignment != "classic":
        return turned
    # The classic grid is not symmetric about the window's middle.
    return torch.cat([turned[..., :1], turned[..., :-1]], dim=-1)


def decode(
    heatmaps: np.ndarray, alignment: Alignment, sigma: float
) -> tuple[np.ndarray, np.ndarray]:
    """The (B, K, 2) positions and (B, K) heights of the peaks of (B, K, rows, columns)."""
    maps = np.ascontiguousarray(heatmaps, np.float32).reshape(-1, *heatmaps.shape[2:])
    flat = maps.reshape(len(maps), -1)
    rows, columns = np.divmod(flat.argmax(axis=1), maps.shape[2])
    if alignment == "classic":
        offsets = _quarter_steps(maps, rows, columns)
    else:
        offsets = _newton_steps(maps, rows, columns, sigma)
    points = np.stack([columns, rows], axis=-1) + offsets
    return points.reshape(*heatmaps.shape[:2], 2), flat.max(axis=1).reshape(heatmaps.shape[:2])


def _quarter_steps(maps: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A quarter of a cell towards the higher neighbour, except at the rim."""
    near, (height, width) = _neighbours(maps, rows, columns), maps.shape[1:]
    inside = (columns > 1) & (columns < width - 1) & (rows > 1) & (rows < height - 1)
    return np.asarray(np.sign(_slopes(near)) * inside[:, None] / 4)


def _newton_steps(
    maps: np.ndarray, rows: np.ndarray, columns: np.ndarray, sigma: float
) -> np.ndarray:
    """To the top of the smoothed map's logarithm, which for a Gaussian is a parabola (DARK)."""
    side = 2 * round(2.5 * sigma) + 1
    smooth = np.stack([cv2.GaussianBlur(each, (side, side), sigma) for each in maps])
    near = np.log(_neighbours(smooth, rows, columns).clip(min=_FAINTEST).astype(float))
    xx, yy, diagonal = (
        line[:, 0] - 2 * line[:, 1] + line[:, 2]
        for line in (near[:, 1], near[:, :, 1], near.diagonal(axis1=1, axis2=2))
    )
    xy = (diagonal - xx - yy) / 2
    (x, y), determinant = _slopes(near).T, xx * yy - xy**2
    # Anywhere but on a summit, the step would lead away from the peak.
    determinant[(determinant <= 0) | (xx >= 0)] = np.inf
    steps = np.stack([xy * y - yy * x, xy * x - xx * y], axis=-1) / determinant[:, None]
    return np.asarray(steps.clip(-sigma, sigma))


def _neighbours(maps: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(N, 3, 3) around one cell of each map, with the rim repeated."""
    down = (rows[:, None] + [-1, 0, 1]).clip(0, maps.shape[1] - 1)
    across = (columns[:, None] + [-1, 0, 1]).clip(0, maps.shape[2] - 1)
    return np.asarray(maps[np.arange(len(maps))[:, None, None], down[:, :, None], across[:, None]])


def _slopes(near: np.ndarray) -> np.ndarray:
    return np.stack([near[:, 1, 2] - near[:, 1, 0], near[:, 2, 1] - near[:, 0, 1]], axis=-1) / 2
