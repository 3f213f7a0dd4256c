"""User-defined points: the midpoints of pairs of joints, whose truth follows from the labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from faunabench.bench.core import InputError
from faunabench.bench.core.names import match_keypoints
from faunabench.bench.datasets.clips import Dataset, Keypoint, Labels

_REGION = "midpoints"


def _joints_of(midpoint: str, dataset: Dataset) -> list[int]:
    """The positions in the skeleton of the two keypoints that `a:b` names."""
    ends = [name.strip() for name in midpoint.split(":")]
    if len(ends) != 2:
        raise InputError(f"write a midpoint as KEYPOINT:KEYPOINT, not '{midpoint}'")
    known = [keypoint.name for keypoint in dataset.skeleton.keypoints]
    found = match_keypoints(ends, known)
    if absent := [name for index, name in enumerate(ends) if index not in found]:
        raise InputError(f"{dataset.name} has no keypoint {absent[0]}; it has {', '.join(known)}")
    return [found[0], found[1]]


def with_midpoints(dataset: Dataset, midpoints: Sequence[str]) -> Dataset:
    """The dataset with a keypoint named `a:b` for each pair, visible where both joints are."""
    if not midpoints:
        return dataset
    pairs = np.array([_joints_of(midpoint, dataset) for midpoint in midpoints])
    added = tuple(Keypoint(midpoint, _REGION) for midpoint in midpoints)
    return replace(
        dataset,
        alias=f"{dataset.name}+midpoints",
        skeleton=replace(dataset.skeleton, keypoints=dataset.skeleton.keypoints + added),
        clips=tuple(replace(clip, labels=_extended(clip.labels, pairs)) for clip in dataset.clips),
    )


def midpoints_of(dataset: Dataset) -> list[str]:
    """The pairs that were added to it."""
    return [keypoint.name for keypoint in dataset.skeleton.keypoints if keypoint.region == _REGION]


def _extended(labels: Labels, pairs: np.ndarray) -> Labels:
    return replace(
        labels,
        points=np.concatenate([labels.points, labels.points[:, :, pairs].mean(axis=3)], axis=2),
        visible=np.concatenate([labels.visible, labels.visible[:, :, pairs].all(axis=3)], axis=2),
    )
