"""`follow`: a sweep forwards from the prompts, and one backwards where that is nearer."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import starmap
from typing import Any

import numpy as np
import torch

from faunabench.bench.core import Prompt, Task, Tracks
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.networks import sparing_threads
from faunabench.methods.backbones.interface import Backbone
from faunabench.methods.follow.animal import Anchor, Frame
from faunabench.methods.follow.settings import Settings
from faunabench.methods.follow.snapshots import freeze, thaw
from faunabench.methods.follow.sweep import Anchors, Memory, Sweep


class Follow:
    """Tracks any keypoints on any animals with a frozen backbone. See `Settings` for the rest."""

    def __init__(self, backbone: Backbone, compute: Compute, **settings: Any) -> None:
        self._backbone, self._compute, self._settings = backbone, compute, Settings(**settings)

    def track(self, task: Task) -> Iterator[Tracks]:
        return (step for step in self.resume(task, None) if isinstance(step, Tracks))

    def resume(self, task: Task, state: bytes | None) -> Iterator[Tracks | Callable[[], bytes]]:
        """Track from the start or from a saved state, and offer to save it after each answer."""
        prompt, share = task.prompt, _BackwardShare(task.prompt, self._settings.causal)
        parts = self._backbone.for_species(prompt.species), self._settings
        memory = thaw(state, parts) if state else Memory(_anchors(prompt))
        if not memory.backwards:
            forwards = np.arange(prompt.frames[0] + memory.seen, len(task.frames))
            for tracks in self._run(Sweep(*parts, prompt.shape, memory), _frames(task, forwards)):
                yield tracks
                yield partial(freeze, memory, parts)
            memory = Memory(memory.anchors, backwards=True)

        sweep = Sweep(*parts, prompt.shape, memory, share.is_needed)
        for tracks in self._run(sweep, _frames(task, share.frames()[memory.seen :])):
            tracks.points[~share.answers(tracks.frames)] = np.nan
            yield tracks
            yield partial(freeze, memory, parts)

    def workload(self, task: Task) -> int:
        """The frames of both sweeps."""
        backwards = _BackwardShare(task.prompt, self._settings.causal).frames()
        return len(task.frames) - int(task.prompt.frames[0]) + len(backwards)

    def stream(self, pictures: Iterable[np.ndarray], prompt: Prompt) -> Iterator[Tracks]:
        """Answer each picture before the next is read."""
        settings = replace(self._settings, causal=True)
        backbone = self._backbone.for_species(prompt.species)
        sweep = Sweep(backbone, settings, prompt.shape, Memory(_anchors(prompt)))
        return self._run(sweep, starmap(Frame, enumerate(pictures)))

    def _run(self, sweep: Sweep, frames: Iterable[Frame]) -> Iterator[Tracks]:
        """Leaves torch as the caller had it whenever the caller has control."""
        chunks = sweep.run(frames)
        while True:
            with torch.inference_mode(), sparing_threads(self._compute):
                tracks = next(chunks, None)
            if tracks is None:
                return
            yield tracks


class _BackwardShare:
    """What the backward sweep answers for.

    That is each point before its first mark and, unless causal, the frames that are nearer to an
    animal's next prompt than to its previous one.
    """

    def __init__(self, prompt: Prompt, causal: bool) -> None:
        marked = prompt.marked
        self._first_marks = np.where(marked.any(axis=0), prompt.frames[marked.argmax(axis=0)], 0)
        self._nearer = np.zeros((prompt.frames[-1] + 1, prompt.shape[0]), bool)
        self._needed = self._nearer.copy()
        for animal, first_marks in enumerate(self._first_marks):
            prompted = prompt.frames[marked[:, animal].any(axis=1)]
            for before, after in zip(prompted, prompted[1:] if not causal else (), strict=False):
                start = (before + after) // 2 + 1
                self._nearer[start:after, animal] = True
                self._needed[start : after + 1, animal] = start < after
            if first_marks.max():
                self._needed[: first_marks.max() + 1, animal] = True

    def frames(self) -> np.ndarray:
        return np.flatnonzero(self._needed.any(axis=1))[::-1]

    def is_needed(self, frame: int, animal: int) -> bool:
        """Whether to follow the animal onto this frame from the one after it."""
        return bool(self._needed[frame : frame + 2, animal].all())

    def answers(self, frames: np.ndarray) -> np.ndarray:
        """(T, animals, keypoints)."""
        return self._nearer[frames, :, None] | (frames[:, None, None] < self._first_marks)


def _anchors(prompt: Prompt) -> Anchors:
    return {
        int(frame): {
            animal: Anchor.from_marks(marks)
            for animal, marks in enumerate(points)
            if np.isfinite(marks).any()
        }
        for frame, points in zip(prompt.frames, prompt.points, strict=True)
    }


def _frames(task: Task, numbers: np.ndarray) -> Iterator[Frame]:
    return map(Frame, numbers.tolist(), task.frames.read(numbers))
