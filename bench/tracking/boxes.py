"""Boxes around keypoints, which makes any point tracker a box tracker."""

import warnings

import numpy as np

from faunabench.bench.core import Boxes, Size, Task, Tracks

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


def tracked_boxes(source: str, task: Task, tracks: Tracks) -> Boxes:
    """Boxes on the frames that another method has tracked."""
    corners = boxes_around(tracks.points, task.frames.size)
    return Boxes.on_frames(source, len(task.frames), tracks.frames, corners)
