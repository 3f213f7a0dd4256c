"""Splitting a task into passes that a restricted tracker can make."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from faunabench.bench.core import Prompt, Task
from faunabench.bench.core.records import Needs


@dataclass(frozen=True, eq=False)
class Pass:
    """One call of a tracker, on a run of frames played in either direction.

    Attributes:
        order: The task's frame numbers in the order in which the tracker sees them.
        prompt: The marks that it is given, by the task's frame numbers.
        first: (animals, keypoints) the lowest frame on which this pass answers for each point.
        last: Likewise the highest. Below `first` for a point that other passes answer for.
    """

    order: range
    prompt: Prompt
    first: np.ndarray
    last: np.ndarray

    def positions(self, frames: np.ndarray) -> np.ndarray:
        """Where the task's frames come in this pass."""
        return (frames - self.order.start) * self.order.step

    def numbers(self, positions: np.ndarray) -> np.ndarray:
        """The task's numbers for frames of this pass."""
        return self.order.start + positions * self.order.step

    def too_long(self, needs: Needs) -> bool:
        """Whether it must be made in windows."""
        return needs.max_frames is not None and len(self.order) > needs.max_frames

    def as_task(self, whole: Task) -> Task:
        """The task that the tracker sees, with frames numbered from 0 in its order."""
        order, step = np.asarray(self.order), self.order.step
        prompt = replace(
            self.prompt,
            frames=self.positions(self.prompt.frames)[::step],
            points=self.prompt.points[::step].copy(),
        )
        wanted = None
        if whole.wanted is not None:
            wanted = self.positions(_within(whole.wanted, order.min(), order.max()))[::step]
        return whole.on_frames(order, prompt, wanted)


def plan_passes(task: Task, needs: Needs) -> list[Pass]:
    """Cover every wanted frame of every marked point once, reading no more frames than needed.

    A prompt without positions asks for every point.
    """
    wanted, end = task.wanted_frames, len(task.frames) - 1
    if not len(task.prompt.frames):
        first, last = (np.full(task.prompt.shape, each) for each in (0, end))
        return [Pass(range(end + 1), task.prompt, first, last)]
    prompts = _each_animal(task.prompt) if needs.single_animal else [task.prompt]
    return [each for prompt in prompts for each in _passes_for(prompt, needs, wanted, end)]


def _each_animal(prompt: Prompt) -> Iterator[Prompt]:
    """For each animal that is marked, a prompt in which the others are not."""
    for animal in np.flatnonzero(prompt.marked.any(axis=(0, 2))):
        rows = prompt.marked[:, animal].any(axis=1)
        points = np.full_like(prompt.points[rows], np.nan)
        points[:, animal] = prompt.points[rows, animal]
        yield replace(prompt, frames=prompt.frames[rows], points=points)


def _passes_for(prompt: Prompt, needs: Needs, wanted: np.ndarray, end: int) -> list[Pass]:
    asked = prompt.marked.any(axis=0)
    if needs.single_prompt:
        shares = list(_nearest_prompt_shares(prompt, end))
    else:
        shares = [(prompt, np.zeros(prompt.shape, int), np.where(asked, end, -1))]
    passes = []
    for marks, first, last in shares:
        both_ways = _pass(marks, first, last, wanted, step=1)
        # Windows lead away from the prompt, so they too go one way at a time.
        if needs.forward_only or any(each.too_long(needs) for each in both_ways):
            passes += _one_way_passes(marks, first, last, wanted)
        else:
            passes += both_ways
    return passes


def _nearest_prompt_shares(
    prompt: Prompt, end: int
) -> Iterator[tuple[Prompt, np.ndarray, np.ndarray]]:
    """For each prompted frame, its marks and the frames that are nearer to it than to others."""
    marked = prompt.marked
    frames = prompt.frames[:, None, None]
    far = 2 * end + 2
    latest = np.maximum.accumulate(np.where(marked, frames, -far))
    soonest = np.minimum.accumulate(np.where(marked, frames, far)[::-1])[::-1]
    for row, frame in enumerate(prompt.frames):
        before = latest[row - 1] if row else np.full(prompt.shape, -far)
        after = soonest[row + 1] if row + 1 < len(frames) else np.full(prompt.shape, far)
        first = np.maximum((before + frame) // 2 + 1, 0)
        last = np.where(marked[row], np.minimum((frame + after) // 2, end), -1)
        yield _marks_on(prompt, row, marked[row]), first, last


def _one_way_passes(
    prompt: Prompt, first: np.ndarray, last: np.ndarray, wanted: np.ndarray
) -> list[Pass]:
    """One pass forwards, and one in reverse from each frame on which points are first marked."""
    asked = prompt.marked.any(axis=0)
    first_rows = prompt.marked.argmax(axis=0)
    passes = _pass(prompt, prompt.frames[first_rows], last, wanted, step=1)
    for row in np.unique(first_rows[asked]):
        starting = asked & (first_rows == row)
        before = np.where(starting, prompt.frames[row] - 1, -1)
        passes += _pass(_marks_on(prompt, row, starting), first, before, wanted, step=-1)
    return passes


def _pass(
    prompt: Prompt, first: np.ndarray, last: np.ndarray, wanted: np.ndarray, step: int
) -> list[Pass]:
    """The shortest pass that reaches the wanted frames, or none if it would answer nothing."""
    active = first <= last
    if not active.any():
        return []
    needed = _within(wanted, first[active].min(), last[active].max())
    if not needed.size:
        return []
    low, high = min(needed[0], prompt.frames[0]), max(needed[-1], prompt.frames[-1])
    return [Pass(range(low, high + 1)[::step], prompt, first, last)]


def _marks_on(prompt: Prompt, row: int, chosen: np.ndarray) -> Prompt:
    points = np.where(chosen[..., None], prompt.points[row], np.nan)
    return replace(prompt, frames=prompt.frames[row : row + 1], points=points[None])


def _within(ascending: np.ndarray, low: int, high: int) -> np.ndarray:
    return ascending[np.searchsorted(ascending, low) : np.searchsorted(ascending, high, "right")]
