"""One call of a tracker, fitted to its skeleton, to one animal and to its shortest clip."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from faunabench.bench.core import Prompt, Task, Tracker, Tracks
from faunabench.bench.core.names import match_keypoints
from faunabench.bench.core.records import Needs
from faunabench.bench.core.tracker import checked_answer


def track_fitted(tracker: Tracker, needs: Needs, task: Task) -> Iterator[Tracks]:
    """Yield checked answers for the task's own frames, animals and keypoints."""
    if not (needs.keypoints or needs.single_animal):
        yield from _track_padded(tracker, needs.min_frames, task)
        return
    prompt = task.prompt
    present = prompt.marked.any(axis=(0, 2)) | (not needs.single_animal)
    animals = np.flatnonzero(present)
    names = needs.keypoints or prompt.keypoints
    matches = match_keypoints(prompt.keypoints, names)
    ours, theirs = list(matches), list(matches.values())
    points = np.full((len(prompt.frames), len(animals), len(names), 2), np.nan)
    points[:, :, theirs] = prompt.points[:, animals][:, :, ours]
    if not matches or (points.size and np.isnan(points).all()):
        return
    individuals = tuple(prompt.individuals[animal] for animal in animals)
    species = prompt.species and tuple(prompt.species[animal] for animal in animals)
    narrowed = replace(
        task,
        prompt=Prompt(prompt.frames, points, individuals, names, species),
        boxes=task.boxes and replace(task.boxes, corners=task.boxes.corners[:, animals]),
    )
    for chunk in _track_padded(tracker, needs.min_frames, narrowed):
        whole = Tracks.unanswered(chunk.frames, *prompt.shape)
        for field in ("points", "confidence", "visible"):
            getattr(whole, field)[:, animals[:, None], ours] = getattr(chunk, field)[:, :, theirs]
        yield whole


def covered_keypoints(needs: Needs, names: tuple[str, ...]) -> tuple[str, ...]:
    """Those of the names that a tracker with these needs can answer for."""
    return tuple(names[index] for index in match_keypoints(names, needs.keypoints or names))


def _track_padded(tracker: Tracker, min_frames: int, task: Task) -> Iterator[Tracks]:
    """Repeat the last frame of a clip that is too short, and drop the answers for the repeats."""
    length = len(task.frames)
    if length < min_frames:
        task = task.on_frames(np.arange(min_frames).clip(max=length - 1), task.prompt, task.wanted)
    for answer in tracker.track(task):
        chunk = checked_answer(answer, task)
        yield chunk.take(chunk.frames < length) if length < min_frames else chunk
