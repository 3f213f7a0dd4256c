"""A Kalman filter that fuses matches, which jitter, with optical flow, which drifts."""

from dataclasses import dataclass

import cv2
import numpy as np

from faunabench.methods.follow.crops import Crop

_FLOW_PIXELS_PER_CELL = 12
_FLOW_WINDOW = 11
_FLOW_LEVELS = 1
# Standard deviations, in cells.
_MATCH_NOISE, _FLOW_NOISE = 0.4, 0.08
_SURPRISE = 1.5  # A match this far from the flow's prediction starts to overrule it.
_INCONSISTENCY_WEIGHT = 3.0


@dataclass(frozen=True, eq=False)
class Step:
    """K points on one frame, in its pixels.

    Attributes:
        points: (K, 2) given this frame and earlier ones.
        predicted: (K, 2) given earlier ones alone.
        carry: (K,) the share of a later correction that passes on to the frame before.
    """

    points: np.ndarray
    predicted: np.ndarray
    carry: np.ndarray

    @classmethod
    def alone(cls, points: np.ndarray) -> "Step":
        """Points that owe nothing to other frames."""
        return cls(points, points, np.zeros(len(points)))


class Steadier:
    """Filters K points, starting from exact positions."""

    def __init__(self, grey: np.ndarray, crop: Crop, points: np.ndarray) -> None:
        self._picture, self._crop = crop.cut(grey, _FLOW_PIXELS_PER_CELL), crop
        self._points, self._variance = points, np.zeros(len(points))

    def step(
        self, grey: np.ndarray, crop: Crop, matched: np.ndarray, confidence: np.ndarray
    ) -> Step:
        """Take in the next frame and its (K, 2) matches."""
        picture = crop.cut(grey, _FLOW_PIXELS_PER_CELL)
        predicted, inconsistency = self._flow(picture, crop, matched)
        surprise = np.hypot(*(matched - predicted).T) / crop.cell
        drift = (
            _FLOW_NOISE**2
            + _INCONSISTENCY_WEIGHT * inconsistency**2
            + (surprise / _SURPRISE) ** 4 * _MATCH_NOISE**2
        )
        spread = self._variance + drift
        gain = spread / (spread + _MATCH_NOISE**2 / np.sqrt(confidence.clip(min=0.01)))
        step = Step(
            predicted + gain[:, None] * (matched - predicted), predicted, self._variance / spread
        )
        self._picture, self._crop = picture, crop
        self._points, self._variance = step.points, (1 - gain) * spread
        return step

    def _flow(
        self, picture: np.ndarray, crop: Crop, guesses: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where Lucas-Kanade carries the points, and how many cells it misses by coming back."""
        side = max(*picture.shape, *self._picture.shape)
        before, after = (
            cv2.copyMakeBorder(
                each, 0, side - len(each), 0, side - each.shape[1], cv2.BORDER_REPLICATE
            )
            for each in (self._picture, picture)
        )
        start = _to_pixels(self._crop, self._points)
        end, found = _lucas_kanade(before, after, start, _to_pixels(crop, guesses))
        back, returned = _lucas_kanade(after, before, end, start)
        miss = np.hypot(*(back - start).T) / _FLOW_PIXELS_PER_CELL
        carried = crop.to_frame((end + 0.5) / _FLOW_PIXELS_PER_CELL - 0.5)
        return np.where(found[:, None], carried, guesses), np.where(found & returned, miss, 10)


def smooth(points: np.ndarray, predicted: np.ndarray, carry: np.ndarray) -> np.ndarray:
    """Rauch, Tung and Striebel's pass from the last frame to the first, over stacked steps."""
    smoothed = points.copy()
    for frame in range(len(points) - 2, -1, -1):
        correction = np.nan_to_num(smoothed[frame + 1] - predicted[frame + 1])
        smoothed[frame] += carry[frame + 1, ..., None] * correction
    return smoothed


def _to_pixels(crop: Crop, points: np.ndarray) -> np.ndarray:
    return ((crop.to_grid(points) + 0.5) * _FLOW_PIXELS_PER_CELL - 0.5).astype(np.float32)


def _lucas_kanade(
    before: np.ndarray, after: np.ndarray, points: np.ndarray, guesses: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    moved, status, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        points,
        guesses.copy(),
        winSize=(_FLOW_WINDOW, _FLOW_WINDOW),
        maxLevel=_FLOW_LEVELS,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return moved, status.ravel().astype(bool)
