"""The geometry of boxes (left, top, right, bottom), which trackers and the harness share."""

import warnings

import numpy as np

from faunabench.bench.core import Prompt, Size

CORNERS = ("box_top_left", "box_bottom_right")
"""The keypoints of a prompt that asks a box tracker for its boxes."""

_MARGIN = 0.1  # of the extent's longer side, since keypoints lie inside the outline
_SMALLEST_SIDE = 0.1  # of the frame's longer side, since one or two points have no extent
_STRAY_DISTANCE = 4  # times the median distance from the animal's middle


def boxes_around(points: np.ndarray, size: Size) -> np.ndarray:
    """(..., 4) corners around (..., keypoints, 2) points, less strays. NaN where there are none."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All-NaN")
        middle = np.nanmedian(points, axis=-2, keepdims=True)
        distances = np.linalg.norm(points - middle, axis=-1, keepdims=True)
        limit = _STRAY_DISTANCE * np.nanmedian(distances, axis=-2, keepdims=True)
        kept = np.where(distances <= limit, points, np.nan)
        low, high = np.nanmin(kept, axis=-2), np.nanmax(kept, axis=-2)
    margin = _MARGIN * (high - low).max(axis=-1, keepdims=True)
    half = np.maximum((high - low) / 2 + margin, _SMALLEST_SIDE * max(size) / 2)
    return np.concatenate([(low + high) / 2 - half, (low + high) / 2 + half], axis=-1)


def prompted_boxes(prompt: Prompt, size: Size) -> np.ndarray:
    """(P, animals, 4) the boxes that a prompt gives or implies, NaN where it has none.

    A later frame with fewer marks than an earlier one only corrects some points, and implies none.
    """
    if prompt.keypoints == CORNERS:
        return prompt.points.reshape(*prompt.points.shape[:2], 4)
    counts = prompt.marked.sum(axis=-1, keepdims=True)
    fullest = counts >= np.maximum.accumulate(counts)
    return np.where(fullest, boxes_around(prompt.points, size), np.nan)


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(...,) intersection over union of (..., 4) boxes. 0 where either is NaN."""
    low = np.maximum(first[..., :2], second[..., :2])
    shared = (np.minimum(first[..., 2:], second[..., 2:]) - low).clip(min=0).prod(axis=-1)
    union = sum((each[..., 2:] - each[..., :2]).prod(axis=-1) for each in (first, second)) - shared
    return np.divide(shared, union, out=np.zeros(np.shape(shared)), where=union > 0)
