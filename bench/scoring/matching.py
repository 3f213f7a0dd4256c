"""Scoring animals whose labels have no identities, by matching them on each frame."""

from dataclasses import replace

import numpy as np

from faunabench.bench.datasets.clips import Labels
from faunabench.bench.tracking.linking import pair_poses


def fullest_row(labels: Labels, middle: bool) -> int:
    """The first, or the middle one, of the labelled frames that have the most animals."""
    counts = labels.visible.any(axis=2).sum(axis=1)
    rows = np.flatnonzero(counts == counts.max())
    return int(rows[len(rows) // 2 if middle else 0])


def aligned(labels: Labels, prompted_row: int) -> Labels:
    """The same labels, with each frame's animals in the places of the nearest prompted ones.

    That settles which points are scored, alike for every method: an animal that is left over gets
    a place that is not prompted. Answers are matched afresh, by `matched_answers`.
    """
    poses = _visible_poses(labels)
    places = np.arange(poses.shape[1])
    prompted = np.flatnonzero(labels.visible[prompted_row].any(axis=1))
    order = np.tile(places, (len(poses), 1))
    for row in np.delete(np.arange(len(poses)), prompted_row):
        chosen, partners = pair_poses(poses[prompted_row, prompted], poses[row])
        order[row, prompted[chosen]] = partners
        order[row, np.delete(places, prompted[chosen])] = np.delete(places, partners)
    rows = np.arange(len(poses))[:, None]
    moved = {name: each[rows, order] for name, each in labels.arrays.items() if name != "frames"}
    return replace(labels, **moved)


def matched_answers(answers: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Reorder the animals of (frames, animals, keypoints, 2) answers to suit such truth."""
    matched = np.full_like(answers, np.nan)
    for row, (given, poses) in enumerate(zip(answers, truth, strict=True)):
        animals, partners = pair_poses(poses, given)
        matched[row, animals] = given[partners]
    return matched


def _visible_poses(labels: Labels) -> np.ndarray:
    return np.where(labels.visible[..., None], labels.points, np.nan)
