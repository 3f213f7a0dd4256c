"""The box trackers that come with OpenCV."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from faunabench.bench.core import InputError
from faunabench.methods.boxes.following import BoxTracker

_NANO_HEAD = "nanotrack_head_sim.onnx"
_SMALLEST_SIDE = 8  # MIL never returns from a box too small for its features.


class OpenCv(BoxTracker[Any]):
    """One of OpenCV's trackers for each animal.

    Args:
        algorithm: "mil", which has no weights and keeps the box's size, "nano" or "vit".
    """

    def __init__(self, algorithm: str, weights: Path | None = None) -> None:
        if algorithm not in ("mil", "nano", "vit") or (algorithm == "mil") != (weights is None):
            raise InputError("algorithm must be mil without weights, or nano or vit with them")
        self._algorithm, self._weights = algorithm, weights
        self._create()

    def begin(self, picture: np.ndarray, box: np.ndarray) -> Any:
        """None for a box that OpenCV refuses: a tiny one, or for MIL one with no background."""
        # MIL needs room around the box.
        limits = np.tile(picture.shape[1::-1], 2) - 2
        left, top, right, bottom = box.round().clip(1, limits).astype(int).tolist()
        if min(right - left, bottom - top) < _SMALLEST_SIDE:
            return None
        tracker = self._create()
        try:
            tracker.init(_bgr(picture), (left, top, right - left, bottom - top))
        except cv2.error:
            return None
        return tracker

    def find(self, picture: np.ndarray, targets: Sequence[Any]) -> np.ndarray:
        found, picture = np.full((len(targets), 5), np.nan), _bgr(picture)
        for row, tracker in zip(found, targets, strict=True):
            seen, (left, top, width, height) = tracker.update(picture) if tracker else (0, [0] * 4)
            if seen and width > 0 and height > 0:
                score = np.nan if self._algorithm == "mil" else tracker.getTrackingScore()
                row[:] = left, top, left + width, top + height, np.clip(score, 0, 1)
        return found

    def _create(self) -> Any:
        if self._weights is None:
            cv2.setRNGSeed(0)
            return cv2.TrackerMIL.create()

        def network(file: Path) -> cv2.dnn.Net:
            # From bytes, since OpenCV cannot open non-ASCII paths on Windows.
            return cv2.dnn.readNetFromONNX(np.fromfile(file, np.uint8))

        if self._algorithm == "vit":
            return cv2.TrackerVit.create(network(self._weights))
        head = self._weights.with_name(_NANO_HEAD)
        return cv2.TrackerNano.create(network(self._weights), network(head))


def _bgr(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
