"""Drift correction: equations 4 to 6 of "Promptable Animal Pose Tracking Across Species".

The best pixel in a region is the frame's best pixel whenever that lies in the region, so both
cases of equation 4 are one search within the region.
"""

import numpy as np
import torch


class SearchRegions:
    """Where each keypoint may go: into the boxes that succeed those around it when prompted.

    Args:
        boxes: (M, 4) left, top, right and bottom on the prompted frame. NaN means none.
        keypoints: (N, 2) on that frame.
        columns: (width,) the x of each searched pixel, in the boxes' coordinates.
        rows: (height,) likewise its y.
        owners: (N,) each keypoint's animal. With these, it keeps to that animal's box, where the
            paper assumes no identities.
    """

    def __init__(
        self,
        boxes: np.ndarray,
        keypoints: np.ndarray,
        columns: np.ndarray,
        rows: np.ndarray,
        owners: np.ndarray | None = None,
    ) -> None:
        self._containing: np.ndarray
        self._centres = _centres(boxes) if owners is None else None
        if owners is None:
            within = (boxes[:, :2] <= keypoints[:, None]) & (keypoints[:, None] <= boxes[:, 2:])
            self._containing = within[..., 0] & within[..., 1]
        else:
            self._containing = owners[:, None] == np.arange(len(boxes))
        self._columns, self._rows = columns, rows

    def masks(self, boxes: np.ndarray, keypoints: slice, device: torch.device) -> torch.Tensor:
        """(T, n, height, width): the pixels open to some keypoints, given (T, M, 4) boxes.

        A keypoint whose region has no pixel may go anywhere.
        """
        if self._centres is not None:
            distances = np.linalg.norm(self._centres[:, None] - _centres(boxes)[:, None], axis=-1)
            nearest = np.nan_to_num(distances, nan=np.inf).argmin(axis=-1)
            boxes = np.take_along_axis(boxes, nearest[..., None], axis=1)
        left, top, right, bottom = np.split(boxes, 4, axis=-1)
        across = (left <= self._columns) & (self._columns <= right)
        down = (top <= self._rows) & (self._rows <= bottom)
        has_pixels = np.asarray(across.any(axis=-1) & down.any(axis=-1))
        chosen = self._containing[keypoints] & has_pixels[:, None]
        open_rows = chosen[:, :, None] & down.swapaxes(1, 2)[:, None]
        cover = _tensor(open_rows, device) @ _tensor(across[:, None], device)
        return cover >= _tensor(chosen.any(axis=-1, keepdims=True), device)[..., None]


def _centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def _tensor(flags: np.ndarray, device: torch.device) -> torch.Tensor:
    return torch.as_tensor(flags.astype(np.float32), device=device)
