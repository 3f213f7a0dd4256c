"""Dividing a clip's labels into what a tracker is told and what it is scored on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from faunabench.bench.core import InputError, Prompt, Task, Tracks
from faunabench.bench.datasets.clips import Clip, Dataset, Labels
from faunabench.bench.media.images import NumberedFrames
from faunabench.bench.scoring.matching import aligned, fullest_row, matched_answers
from faunabench.bench.scoring.protocols import EACH, REFERENCES, Protocol

MOST_PAIRS = 200
"""Of one clip. Each pair costs a seek, and more of them add nothing to a video's one vote."""


@dataclass(frozen=True, eq=False)
class Trial:
    """A clip under one protocol. Only `task` ever reaches a tracker.

    Attributes:
        scored: Three (N,) index arrays into the labels: labelled frame, animal and keypoint.
        reference_frames: (animals,) the frame on which each animal is prompted.
        whole: The dataset's clip, if `clip` is only a pair of its labelled frames.
    """

    clip: Clip
    task: Task
    scored: tuple[np.ndarray, ...]
    reference_frames: np.ndarray
    whole: Clip | None = None

    @property
    def source(self) -> str:
        """The name of the dataset's clip."""
        return (self.whole or self.clip).name

    def predicted(self, tracks: Tracks | None) -> np.ndarray:
        """(N, 2) answers for the scored points, from tracks of the task's wanted frames."""
        rows, animals, keypoints = self.scored
        if tracks is None:
            return np.full((len(rows), 2), np.nan)
        labels, answers = self.clip.labels, tracks.points
        positions = np.searchsorted(tracks.frames, labels.frames[rows])
        if not self.clip.identified:
            truth = np.full_like(answers, np.nan)
            truth[positions, animals, keypoints] = labels.points[self.scored]
            asked = np.expand_dims(self.task.prompt.marked.any(axis=0), -1)
            answers = matched_answers(np.where(asked, answers, np.nan), truth)
        return answers[positions, animals, keypoints]


def make_trials(dataset: Dataset, protocol: Protocol, reference: str) -> list[Trial]:
    """A trial for each clip, or each pair of labelled frames, that has something to score."""
    keypoints = dataset.skeleton.names
    if not protocol.prompts:
        return [_unprompted(clip, keypoints) for clip in dataset.clips if clip.labels.visible.any()]
    if reference not in REFERENCES:
        raise InputError(f"unknown reference '{reference}'; choose {', '.join(REFERENCES)}")
    if reference != EACH:
        trials = (_trial(clip, keypoints, protocol, reference) for clip in dataset.clips)
        return list(filter(None, trials))
    return [
        replace(trial, whole=clip)
        for clip in dataset.clips
        for pair in _pairs(clip)
        if (trial := _trial(pair, keypoints, protocol, reference))
    ]


def trial_notes(dataset: Dataset, trials: list[Trial]) -> list[str]:
    """What a reader of the board should know about how its trials were made."""
    clips = {trial.whole or trial.clip for trial in trials}
    skipped = len(dataset.clips) - len(clips)
    notes = [f"Clips left out because they have nothing to score: {skipped}."] * bool(skipped)
    if any(trial.whole for trial in trials):
        notes.append("Each labelled frame is prompted and the next is scored; a clip is one pair.")
        if any(len(_labelled_rows(clip.labels)) > MOST_PAIRS + 1 for clip in clips):
            notes.append(f"Of a video with more pairs than {MOST_PAIRS}, that many are used.")
    if matched := sum(not clip.identified for clip in clips):
        notes.append(
            f"In {matched} of {len(clips)} videos the labels' identities cannot be trusted, so "
            "animals are matched frame by frame and swapping them is not penalised."
        )
    return notes


def _labelled_rows(labels: Labels) -> np.ndarray:
    return np.flatnonzero(labels.visible.any(axis=(1, 2)))


def _pairs(clip: Clip) -> Iterator[Clip]:
    """A clip from each labelled frame to the next, or an even spread of `MOST_PAIRS`."""
    pairs, numbers = np.array(list(pairwise(_labelled_rows(clip.labels)))), clip.frames.numbers
    for rows in pairs[
        np.linspace(0, len(pairs) - 1, min(len(pairs), MOST_PAIRS)).round().astype(int)
    ]:
        labels = Labels(**{name: each[rows] for name, each in clip.labels.arrays.items()})
        first, last = np.searchsorted(numbers, labels.frames)
        span = numbers[first : last + 1]
        frames = NumberedFrames(clip.frames.select(span), span)
        yield replace(clip, name=f"{clip.name}@{span[0]}", frames=frames, labels=labels)


def _prompted_rows(clip: Clip, reference: str) -> np.ndarray:
    """(animals,) the labelled frame on which each is prompted."""
    if reference == EACH:
        return np.zeros(len(clip.animals), int)
    if not clip.identified:
        return np.full(len(clip.animals), fullest_row(clip.labels, reference == "middle"))
    labelled = clip.labels.visible.any(axis=2)
    wanted_rank = labelled.sum(axis=0) // 2 if reference == "middle" else 0
    return (labelled.cumsum(axis=0) > wanted_rank).argmax(axis=0)


def _unprompted(clip: Clip, keypoints: tuple[str, ...]) -> Trial:
    """Every visible point is scored. The boxes say which animal is which."""
    labels = clip.labels
    marks = np.empty((0, len(clip.animals), len(keypoints), 2))
    task = Task(
        clip.frames,
        _prompt(clip, keypoints, labels.frames[:0], marks),
        wanted=labels.frames[labels.present.any(axis=1)],
    )
    first_frames = labels.frames[labels.present.argmax(axis=0)]
    return Trial(replace(clip, identified=True), task, np.nonzero(labels.visible), first_frames)


def _prompt(
    clip: Clip, keypoints: tuple[str, ...], frames: np.ndarray, marks: np.ndarray
) -> Prompt:
    individuals, species = zip(*((each.name, each.species) for each in clip.animals), strict=True)
    return Prompt(frames, marks, individuals, keypoints, species)


def _trial(
    clip: Clip, keypoints: tuple[str, ...], protocol: Protocol, reference: str
) -> Trial | None:
    if not clip.labels.visible.any():
        return None
    rows, animals = _prompted_rows(clip, reference), np.arange(len(clip.animals))
    if not clip.identified:
        clip = replace(clip, labels=aligned(clip.labels, rows[0]))
    labels = clip.labels

    asked = labels.visible[rows, animals]
    if protocol.prompts_hidden:
        asked = np.broadcast_to(asked.any(axis=1, keepdims=True), asked.shape)
    scored = labels.visible & asked
    scored[rows, animals] = False
    if not scored.any():
        return None

    prompted_rows = np.unique(rows[asked.any(axis=1)])
    given = (prompted_rows[:, None] == rows)[:, :, None] & asked
    marks = np.where(given[..., None], labels.points[prompted_rows], np.nan)
    prompt = _prompt(clip, keypoints, labels.frames[prompted_rows], marks)
    task = Task(clip.frames, prompt, wanted=labels.frames[scored.any(axis=(1, 2))])
    return Trial(clip, task, np.nonzero(scored), labels.frames[rows])
