"""The interface between the harness and every method."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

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
        return np.arange(len(self.frames)) if self.wanted is None else self.wanted


@runtime_checkable
class Tracker(Protocol):
    """Anything that follows prompted keypoints. One instance serves many tasks in turn."""

    def track(self, task: Task) -> Iterator[Tracks]:
        """Yield answers, any number of frames at a time and in any order."""
