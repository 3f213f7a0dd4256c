"""The one path by which anything is tracked."""

import time
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from faunabench.bench.core import Boxes, Prompt, Task, Tracker, TrackerError, Tracks
from faunabench.bench.core.records import Needs
from faunabench.bench.runtime.progress import Advance, ignore
from faunabench.bench.tracking.fitting import track_fitted
from faunabench.bench.tracking.passes import Pass, plan_passes
from faunabench.bench.tracking.windows import track_in_windows


@dataclass(frozen=True)
class Tracked:
    """A finished task.

    Attributes:
        tracks: One row for each wanted frame.
        seconds: Wall-clock time, decoding included.
        frames_answered: How many frames the tracker answered, wanted or not.
        reversed_passes: How often frames were played to it backwards.
        windowed_passes: How many passes were too long for it, and were made in windows.
        boxes: Those that its box tracker found, if it has one.
    """

    tracks: Tracks
    seconds: float
    frames_answered: int
    reversed_passes: int
    windowed_passes: int = 0
    boxes: Boxes | None = None


def run_task(tracker: Tracker, needs: Needs, task: Task, advance: Advance = ignore) -> Tracked:
    """Track a task within the tracker's restrictions, and check what comes back.

    Args:
        tracker: A loaded method.
        needs: Its restrictions.
        task: What to track.
        advance: Told of progress, in steps that add up to the number of wanted frames.
    """
    if needs.boxes and task.boxes is None:
        raise TrackerError("the tracker needs boxes, and the task has none")
    start = time.perf_counter()
    numbers, task = task.wanted_frames, task.without_gaps()
    result = Tracks.unanswered(task.wanted_frames, *task.prompt.shape)
    answered = np.zeros(len(task.frames), bool)
    passes = plan_passes(task, needs)
    subtasks = [each.as_task(task) for each in passes]
    step = len(result) / max(1, sum(len(subtask.wanted_frames) for subtask in subtasks))
    for each, subtask in zip(passes, subtasks, strict=True):
        for chunk in track_in_windows(partial(track_fitted, tracker, needs), needs, subtask):
            if isinstance(chunk, Tracks):
                answered[each.numbers(chunk.frames)] = True
                advance(step * keep_answers(result, chunk, each))
    restore_marks(result, task.prompt)
    return Tracked(
        replace(result, frames=numbers),
        time.perf_counter() - start,
        int(answered.sum()),
        sum(each.order.step < 0 for each in passes),
        sum(each.too_long(needs) for each in passes),
    )


def frames_to_process(needs: Needs, task: Task) -> int:
    """About how many frames a tracker with these needs works through."""
    if needs.frames_between:
        return sum(len(each.order) for each in plan_passes(task.without_gaps(), needs))
    return len(task.wanted_frames)


def keep_answers(result: Tracks, chunk: Tracks, source: Pass) -> int:
    """Copy the answers that this pass is responsible for. Returns the wanted frames among them."""
    numbers = source.numbers(chunk.frames)
    rows = np.searchsorted(result.frames, numbers).clip(max=len(result) - 1)
    wanted = result.frames[rows] == numbers
    frames = numbers[:, None, None]
    usable = wanted[:, None, None] & (source.first <= frames) & (frames <= source.last)
    usable &= np.isfinite(chunk.points).all(axis=-1)
    index, animal, keypoint = np.nonzero(usable)
    target = rows[index], animal, keypoint
    result.points[target] = chunk.points[usable]
    result.confidence[target] = chunk.confidence[usable]
    result.visible[target] = chunk.visible[usable]
    return int(wanted.sum())


def restore_marks(result: Tracks, prompt: Prompt) -> None:
    """On a prompted frame, the user's own marks stand."""
    usable = prompt.marked & np.isin(prompt.frames, result.frames)[:, None, None]
    index, animal, keypoint = np.nonzero(usable)
    target = np.searchsorted(result.frames, prompt.frames[index]), animal, keypoint
    result.points[target] = prompt.points[usable]
    result.confidence[target] = 1
    result.visible[target] = True
