"""Making a pass so that it can be stopped, and taken up again with the same answers."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Protocol, runtime_checkable

import numpy as np

from faunabench.bench.core import Task, Tracker, Tracks
from faunabench.bench.core.records import Needs
from faunabench.bench.core.tracker import checked_answer
from faunabench.bench.tracking.fitting import track_fitted
from faunabench.bench.tracking.windows import Handover, track_in_windows

WINDOW_FRAMES = 1000
_BATCH_FRAMES = 256

Bookmark = Callable[[], bytes]
"""Gives all that is needed to go on from here. It holds until the next answer is asked for."""


@runtime_checkable
class ResumableTracker(Protocol):
    """A tracker that can save its own state, and so needs no windows to be resumed."""

    def resume(self, task: Task, state: bytes | None) -> Iterator[Tracks | Bookmark]:
        """Answer as `track` does, from the start or from a bookmark's state, offering bookmarks."""

    def workload(self, task: Task) -> int:
        """How many frames it answers, counting one as often as it is answered."""


class BookmarkedPasses:
    """Makes a tracker's passes in the way that disturbs it least.

    One that saves its state runs straight through. One that answers each frame from the prompt
    alone is asked for a batch of frames at a time. Any other is run in windows.

    Attributes:
        needs: The restrictions under which to plan the passes.
    """

    def __init__(self, tracker: Tracker, needs: Needs) -> None:
        self._follow = partial(track_fitted, tracker, needs)
        fitted = needs.keypoints or needs.single_animal or needs.min_frames > 1 or needs.max_frames
        self._resumable = tracker if isinstance(tracker, ResumableTracker) and not fitted else None
        if needs.frames_between and not (self._resumable or needs.max_frames):
            needs = replace(needs, max_frames=max(WINDOW_FRAMES, needs.min_frames))
        self.needs = needs

    def workload(self, task: Task) -> int:
        """About how many frames a pass answers."""
        if self._resumable:
            return self._resumable.workload(task)
        return len(task.frames if self.needs.frames_between else task.wanted_frames)

    def run(self, task: Task, state: bytes | None) -> Iterator[Tracks | Bookmark]:
        """Yield a pass's checked answers, and bookmarks between them."""
        if self._resumable:
            steps = self._resumable.resume(task, state)
            return (step if callable(step) else checked_answer(step, task) for step in steps)
        if self.needs.max_frames:
            return self._in_windows(task, state)
        return self._in_batches(task, int(state or 0))

    def _in_batches(self, task: Task, done: int) -> Iterator[Tracks | Bookmark]:
        wanted = task.wanted_frames
        for start in range(done, len(wanted), _BATCH_FRAMES):
            stop = start + _BATCH_FRAMES
            prompt = replace(task.prompt, points=task.prompt.points.copy())
            yield from self._follow(replace(task, prompt=prompt, wanted=wanted[start:stop].copy()))
            yield str(stop).encode

    def _in_windows(self, task: Task, state: bytes | None) -> Iterator[Tracks | Bookmark]:
        after = None
        if state:
            done, frames, flat = json.loads(state)
            points = np.reshape(flat, (len(frames), *task.prompt.shape, 2))
            after = Handover(done, replace(task.prompt, frames=frames, points=points))
        for step in track_in_windows(self._follow, self.needs, task, after):
            if isinstance(step, Tracks):
                yield step
            else:
                marks = step.carried
                yield json.dumps([step.done, marks.frames.tolist(), marks.points.tolist()]).encode
