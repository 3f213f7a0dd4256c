"""Optical flow, chained from each frame to the next."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

import cv2
import numpy as np

from faunabench.bench.core import Task, Tracks, Transform, shrink_to_fit

_SMALLEST_SIDE = 32  # DIS refuses less

Step = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""Moves (N, 2) float32 points from one grey picture to the next, and says which were found."""


class ChainedFlow(ABC):
    """Carries points forwards from frame 0, on grey pictures of a capped size."""

    def __init__(self, longer_side: int) -> None:
        if longer_side < _SMALLEST_SIDE:
            raise ValueError(f"longer_side must be at least {_SMALLEST_SIDE}")
        self._longer_side = longer_side

    @abstractmethod
    def _new_step(self) -> Step:
        """A solver for one clip. OpenCV's keep buffers and settings that depend on the size."""

    def track(self, task: Task) -> Iterator[Tracks]:
        width, height = shrink_to_fit(task.frames.size, self._longer_side)
        size = max(width, _SMALLEST_SIDE), max(height, _SMALLEST_SIDE)
        to_working = Transform.resize(task.frames.size, size)
        points = to_working(task.prompt.queries()[1]).astype(np.float32)
        found = np.ones(len(points), bool)
        step, before = self._new_step(), None
        for number, picture in enumerate(task.frames.read(size=size)):
            after = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
            if before is not None:
                points, found = step(before, after, points)
            before = after
            inside = ((points >= -0.5) & (points <= np.subtract(size, 0.5))).all(axis=1)
            yield task.prompt.answer([number], to_working.inverse(points), visible=found & inside)


class LucasKanade(ChainedFlow):
    """Pyramidal Lucas-Kanade. A point that is lost waits where it was last seen."""

    def __init__(self, longer_side: int, window: int, levels: int) -> None:
        super().__init__(longer_side)
        if window < 3 or levels < 0:
            raise ValueError("window must be at least 3, and levels at least 0")
        self._window, self._levels = (window, window), levels

    def _new_step(self) -> Step:
        solver = cv2.SparsePyrLKOpticalFlow.create(self._window, self._levels)

        def step(
            before: np.ndarray, after: np.ndarray, points: np.ndarray
        ) -> tuple[np.ndarray, np.ndarray]:
            moved, status, _ = solver.calc(before, after, points, points.copy())
            found = status.ravel().astype(bool)
            return np.where(found[:, None], moved.reshape(-1, 2), points), found

        return step


class DisFlow(ChainedFlow):
    """Dense inverse search, read at each point."""

    def _new_step(self) -> Step:
        solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)

        def step(
            before: np.ndarray, after: np.ndarray, points: np.ndarray
        ) -> tuple[np.ndarray, np.ndarray]:
            flow = solver.calc(before, after, None)  # type: ignore[call-overload]
            x, y = points.T[:, None].copy()
            motion = cv2.remap(flow, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]
            return points + motion, np.ones(len(points), bool)

        return step
