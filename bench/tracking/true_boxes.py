"""The boxes that labels give."""

import numpy as np

from faunabench.bench.core import Size
from faunabench.bench.tracking.boxes import boxes_around


def true_corners(
    points: np.ndarray, visible: np.ndarray, boxes: np.ndarray, size: Size
) -> np.ndarray:
    """(..., 4) the labelled boxes or, where there is none, boxes around the visible points."""
    labelled = (boxes[..., 2:] > boxes[..., :2]).all(axis=-1, keepdims=True)
    if labelled.all():
        return boxes
    return np.where(
        labelled, boxes, boxes_around(np.where(visible[..., None], points, np.nan), size)
    )
