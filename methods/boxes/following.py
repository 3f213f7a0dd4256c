"""What the box trackers share: starting at the prompt, and answering as a Tracker."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

import numpy as np

from faunabench.bench.core import Task, Tracks
from faunabench.bench.runtime.boxes import prompted_boxes

Target = TypeVar("Target")


class BoxTracker(ABC, Generic[Target]):
    """Moves the marks with their animal's box. Prompted with its two corners, it answers the box.

    It goes forwards only.
    """

    @abstractmethod
    def begin(self, picture: np.ndarray, box: np.ndarray) -> Target:
        """What is remembered of the animal in (left, top, right, bottom)."""

    @abstractmethod
    def find(self, picture: np.ndarray, targets: Sequence[Target]) -> np.ndarray:
        """(targets, 5) their boxes on the next frame, NaN if lost, and confidences."""

    def follow(self, task: Task) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Each frame's number, picture and (animals, 5), from the first prompted frame on."""
        prompt = task.prompt
        given = dict(
            zip(prompt.frames.tolist(), prompted_boxes(prompt, task.frames.size), strict=True)
        )
        numbers = range(min(given, default=len(task.frames)), len(task.frames))
        targets: dict[int, Target] = {}
        for number, picture in zip(numbers, task.frames.read(numbers), strict=True):
            found = np.full((prompt.shape[0], 5), np.nan)
            if targets:
                found[list(targets)] = self.find(picture, list(targets.values()))
            for animal, box in enumerate(given.get(number, ())):
                if np.isfinite(box).all():
                    found[animal] = *box[:2], *np.maximum(box[2:], box[:2] + 1), 1
                    targets[animal] = self.begin(picture, found[animal, :4].copy())
            yield number, picture, found

    def track(self, task: Task) -> Iterator[Tracks]:
        prompt = task.prompt
        marks = dict(zip(prompt.frames.tolist(), prompt.points, strict=True))
        shares = np.full((*prompt.shape, 2), np.nan)
        for number, _, found in self.follow(task):
            low, sides = found[:, None, :2], found[:, None, 2:4] - found[:, None, :2]
            if number in marks:
                shares = np.where(np.isnan(marks[number]), shares, (marks[number] - low) / sides)
            points = (low + shares * sides)[None]
            confidence = np.broadcast_to(found[None, :, 4:], points.shape[:3])
            yield Tracks(np.array([number]), points, confidence, np.isfinite(points[..., 0]))
