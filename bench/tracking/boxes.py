"""Getting boxes from another method: a box tracker, or any point tracker."""

from dataclasses import replace

import numpy as np

from faunabench.bench.core import Boxes, Prompt, Task, Tracks
from faunabench.bench.core.records import MethodRecord
from faunabench.bench.runtime.boxes import CORNERS, boxes_around, prompted_boxes

_OUR_BOX_TRACKERS = "faunabench.methods.boxes."  # which answer for any other keypoints too
# Where a point tracker is prompted within a box whose animal has no marks, as shares of its sides.
_SEEDS = np.stack(np.meshgrid(*[[0.35, 0.5, 0.65]] * 2), axis=-1).reshape(-1, 2)


class BoxErrand:
    """What another method is asked so that a task gets its boxes, and how its answers are read.

    Args:
        task: Any boxes that it has are where the tracking starts, one for each animal. Without
            them, it starts around the marks.
        record: The method's. A box tracker is prompted with each box's two corners.

    Attributes:
        task: What the method is to track.
    """

    def __init__(self, task: Task, record: MethodRecord) -> None:
        self._source = record.name
        prompt, self._size = task.prompt, task.frames.size
        self._margins: np.ndarray | None = None
        if task.boxes:
            frames = np.flatnonzero(np.isfinite(task.boxes.corners).any(axis=(1, 2)))
            starts = task.boxes.corners[frames]
        else:
            frames, starts = prompt.frames, prompted_boxes(prompt, self._size)
        if record.needs.keypoints == CORNERS or record.loader.startswith(_OUR_BOX_TRACKERS):
            corners = starts.reshape(*starts.shape[:2], 2, 2)
            prompt = replace(prompt, frames=frames, points=corners, keypoints=CORNERS)
        elif task.boxes:
            prompt = _marks_within(prompt, frames, starts)
            around = boxes_around(prompt.points, self._size)
            self._margins = np.nansum((starts - around) / _sides(around), axis=0)
        wanted = np.union1d(task.wanted_frames, prompt.frames)
        self.task = Task(task.frames, prompt, wanted)

    def corners(self, points: np.ndarray) -> np.ndarray:
        """(T, animals, 4) boxes from the method's (T, animals, keypoints, 2) answers."""
        if self.task.prompt.keypoints == CORNERS:
            return points.reshape(*points.shape[:2], 4)
        around = boxes_around(points, self._size)
        return around if self._margins is None else around + self._margins * _sides(around)

    def boxes(self, tracks: Tracks) -> Boxes:
        """Boxes on the frames that the method has tracked."""
        corners = self.corners(tracks.points)
        return Boxes.on_frames(self._source, len(self.task.frames), tracks.frames, corners)


def _marks_within(prompt: Prompt, frames: np.ndarray, starts: np.ndarray) -> Prompt:
    """Each animal's marks on the frame of its first box or, if it has none, points in that box."""
    marks = np.full((len(frames), *prompt.shape, 2), np.nan)
    _, theirs, ours = np.intersect1d(prompt.frames, frames, return_indices=True)
    marks[ours] = prompt.points[theirs]
    marks[np.isnan(starts[..., 0])] = np.nan
    seeds = starts[:, :, None, :2] + _SEEDS * _sides(starts)[:, :, None, :2]
    seeds[np.isfinite(marks).any(axis=(2, 3))] = np.nan
    names = (*prompt.keypoints, *(f"box point {number}" for number in range(len(_SEEDS))))
    return replace(prompt, frames=frames, points=np.concatenate([marks, seeds], 2), keypoints=names)


def _sides(boxes: np.ndarray) -> np.ndarray:
    """(..., 4) width, height, width and height."""
    return np.tile(boxes[..., 2:] - boxes[..., :2], 2)
