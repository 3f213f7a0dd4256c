"""Dividing a clip's labels into what a tracker is told and what it is scored on."""

from dataclasses import dataclass

import numpy as np

from faunabench.bench.core import InputError, Prompt, Task, Tracks
from faunabench.bench.datasets.clips import Clip, Dataset
from faunabench.bench.scoring.protocols import REFERENCES, Protocol


@dataclass(frozen=True, eq=False)
class Trial:
    """A clip under one protocol. Only `task` ever reaches a tracker.

    Attributes:
        scored: Three (N,) index arrays into the labels: labelled frame, animal and keypoint.
        reference_frames: (animals,) the frame on which each animal is prompted.
    """

    clip: Clip
    task: Task
    scored: tuple[np.ndarray, ...]
    reference_frames: np.ndarray

    def predicted(self, tracks: Tracks | None) -> np.ndarray:
        """(N, 2) answers for the scored points, from tracks of the task's wanted frames."""
        rows, animals, keypoints = self.scored
        if tracks is None:
            return np.full((len(rows), 2), np.nan)
        positions = np.searchsorted(tracks.frames, self.clip.labels.frames[rows])
        return tracks.points[positions, animals, keypoints]


def make_trials(dataset: Dataset, protocol: Protocol, reference: str) -> list[Trial]:
    """A trial for each clip that has something to score."""
    if reference not in REFERENCES:
        raise InputError(f"unknown reference '{reference}'; choose {', '.join(REFERENCES)}")
    keypoints = tuple(keypoint.name for keypoint in dataset.skeleton.keypoints)
    trials = [_trial(clip, keypoints, protocol, reference) for clip in dataset.clips]
    return [trial for trial in trials if trial]


def trial_notes(dataset: Dataset, trials: list[Trial]) -> list[str]:
    """What a reader of the board should know about how its trials were made."""
    skipped = len(dataset.clips) - len(trials)
    return [f"Clips left out because they have nothing to score: {skipped}."] * bool(skipped)


def _trial(
    clip: Clip, keypoints: tuple[str, ...], protocol: Protocol, reference: str
) -> Trial | None:
    labels = clip.labels
    if not labels.visible.any():
        return None
    animals = np.arange(len(clip.animals))
    labelled = labels.visible.any(axis=2)
    wanted_rank = labelled.sum(axis=0) // 2 if reference == "middle" else 0
    rows = (labelled.cumsum(axis=0) > wanted_rank).argmax(axis=0)

    asked = labels.visible[rows, animals]
    if protocol.prompts_hidden:
        asked = np.broadcast_to(asked.any(axis=1, keepdims=True), asked.shape)
    scored = labels.visible & asked
    scored[rows, animals] = False
    if not scored.any():
        return None

    prompted_rows = np.unique(rows[asked.any(axis=1)])
    given = (prompted_rows[:, None] == rows)[:, :, None] & asked
    prompt = Prompt(
        labels.frames[prompted_rows],
        np.where(given[..., None], labels.points[prompted_rows], np.nan),
        individuals=tuple(animal.name for animal in clip.animals),
        keypoints=keypoints,
        species=tuple(animal.species for animal in clip.animals),
    )
    task = Task(clip.frames, prompt, wanted=labels.frames[scored.any(axis=(1, 2))])
    return Trial(clip, task, np.nonzero(scored), labels.frames[rows])
