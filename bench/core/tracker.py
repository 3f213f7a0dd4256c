"""The interface between the harness and every method."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

import numpy as np

from faunabench.bench.core.errors import TrackerError
from faunabench.bench.core.frames import Frames
from faunabench.bench.core.prompt import Prompt
from faunabench.bench.core.tracks import Tracks


@dataclass(frozen=True, eq=False)
class Boxes:
    """A box for each animal on each frame.

    Attributes:
        source: Where they come from: "truth", "file" or a box tracker's name.
        corners: (frames, animals, 4) left, top, right and bottom in pixels. NaN means none.
    """

    source: str
    corners: np.ndarray

    @classmethod
    def on_frames(cls, source: str, length: int, frames: np.ndarray, corners: np.ndarray) -> Boxes:
        """Boxes for a clip of that length, given the corners on some of its frames."""
        everywhere = np.full((length, *corners.shape[1:]), np.nan)
        everywhere[frames] = corners
        return cls(source, everywhere)


@dataclass(frozen=True, eq=False)
class Task:
    """One clip to track.

    Attributes:
        frames: The pictures, read lazily.
        prompt: What to track.
        wanted: The frames that need answers, ascending. None means all.
        boxes: Given only to a method whose record asks for them.
    """

    frames: Frames
    prompt: Prompt
    wanted: np.ndarray | None = None
    boxes: Boxes | None = None

    @property
    def wanted_frames(self) -> np.ndarray:
        """`wanted`, spelled out."""
        return self.frames.numbers if self.wanted is None else self.wanted

    def without_gaps(self) -> Task:
        """The same task with the frames that exist numbered from 0."""
        numbers = self.frames.numbers
        if len(numbers) == len(self.frames):
            return self
        prompt = replace(self.prompt, frames=np.searchsorted(numbers, self.prompt.frames))
        return self.on_frames(numbers, prompt, np.searchsorted(numbers, self.wanted_frames))

    def on_frames(self, numbers: np.ndarray, prompt: Prompt, wanted: np.ndarray | None) -> Task:
        """A task whose frame i is frame `numbers[i]` of this one, with its boxes."""
        boxes = self.boxes and replace(self.boxes, corners=self.boxes.corners[numbers])
        return Task(self.frames.select(numbers), prompt, wanted, boxes)


@runtime_checkable
class Tracker(Protocol):
    """Anything that follows prompted keypoints. One instance serves many tasks in turn."""

    def track(self, task: Task) -> Iterator[Tracks]:
        """Yield answers, any number of frames at a time and in any order."""


@runtime_checkable
class LiveTracker(Protocol):
    """A tracker that can also follow frames as they arrive."""

    def stream(self, pictures: Iterable[np.ndarray], prompt: Prompt) -> Iterator[Tracks]:
        """Yield each picture's answers before reading the next."""


def checked_answer(chunk: object, task: Task) -> Tracks:
    """What a tracker yielded, unless it breaks the interface."""
    if not isinstance(chunk, Tracks):
        raise TrackerError(f"track() must yield Tracks, not {type(chunk).__name__}")
    if chunk.points.shape[1:3] != task.prompt.shape:
        raise TrackerError(
            f"the tracker answered for {chunk.points.shape[1:3]} animals and keypoints, "
            f"but the prompt has {task.prompt.shape}"
        )
    outside = chunk.frames[(chunk.frames < 0) | (chunk.frames >= len(task.frames))]
    if outside.size:
        raise TrackerError(
            f"the tracker answered for frame {outside[0]}, "
            f"but was given frames 0 to {len(task.frames) - 1}"
        )
    return chunk
