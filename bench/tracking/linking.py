"""Giving identities to poses that have none, from the prompt alone."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from faunabench.bench.core import Prompt

_NOTHING_IN_COMMON = 1e9


def pair_poses(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions in two sets of (animals, keypoints, 2) poses, paired for the least distance."""
    distances = np.linalg.norm(first[:, None] - second, axis=-1)
    shared = np.isfinite(distances)
    mean = distances.sum(axis=-1, where=shared) / shared.sum(axis=-1).clip(min=1)
    return linear_sum_assignment(np.where(shared.any(axis=-1), mean, _NOTHING_IN_COMMON))


def link_poses(
    poses: Mapping[int, Sequence[np.ndarray]], prompt: Prompt
) -> dict[tuple[int, int], np.ndarray]:
    """Match each frame's (keypoints, 2) poses to where the animals last were, away from the prompt.

    Returns:
        A pose by frame and animal. Those that are left over on a frame are dropped.
    """
    animals = np.flatnonzero(prompt.marked.any(axis=(0, 2)))
    rows = prompt.marked.any(axis=2).argmax(axis=0)[animals]
    starts, first = prompt.frames[rows], prompt.frames[rows].min()
    later = sorted(frame for frame in poses if frame >= first)
    earlier = sorted((frame for frame in poses if frame < first), reverse=True)
    linked = {}
    for frames in (later, earlier):
        latest = prompt.points[rows, animals]
        for frame in frames:
            candidates = np.array(poses[frame])
            for index, choice in zip(*pair_poses(latest, candidates), strict=True):
                pose = linked[frame, int(animals[index])] = candidates[choice]
                # An animal that is prompted later is looked for at its mark until then.
                if frame < first or frame > starts[index]:
                    latest[index] = np.where(np.isnan(pose), latest[index], pose)
    return linked
