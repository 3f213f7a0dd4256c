"""The table of scored points: where each truly is, what it belongs to, and its thresholds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from faunabench.bench.core import Transform
from faunabench.bench.datasets.clips import UNKNOWN, Clip, Skeleton
from faunabench.bench.scoring.protocols import Protocol
from faunabench.bench.scoring.trials import Trial

_TOLERANCE = 1 + 1e-6
_POINTS_FOR_AN_EXTENT = 3


@dataclass(frozen=True, eq=False)
class Grouping:
    """A label for every point, as (N,) indices into `names`."""

    names: tuple[str, ...]
    codes: np.ndarray

    @classmethod
    def of(cls, labels: Sequence[str], indices: np.ndarray) -> "Grouping":
        """Give point i the label `labels[indices[i]]`, keeping the labels' order."""
        order = {name: code for code, name in enumerate(dict.fromkeys(labels))}
        return cls(tuple(order), np.array([order[label] for label in labels], np.int32)[indices])

    @cached_property
    def present(self) -> list[str]:
        """The names that some point has."""
        return [self.names[code] for code in np.flatnonzero(np.bincount(self.codes))]


@dataclass(frozen=True, eq=False)
class PointTable:
    """The N scored points of a dataset, in the order of its trials.

    Attributes:
        groups: By video, clip, difficulty, individual, species, family, keypoint and region.
        frames: (N,) frame numbers.
        distances: (N,) frames between the point and its prompt.
        truth: (N, 2) in the frames' pixels.
        scale: (N, 2) from those pixels to the protocol's.
        thresholds: (N,) for each metric that the labels allow, NaN where they do not.
    """

    groups: dict[str, Grouping]
    frames: np.ndarray
    distances: np.ndarray
    truth: np.ndarray
    scale: np.ndarray
    thresholds: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.frames)

    def errors(self, predicted: np.ndarray) -> np.ndarray:
        """(N,) distances in the protocol's pixels. NaN where there is no answer."""
        return np.hypot(*((predicted - self.truth) * self.scale).T)

    def correct(self, errors: np.ndarray, metric: str) -> np.ndarray:
        """(N,) booleans. No answer is a wrong answer."""
        return errors <= self.thresholds[metric] * _TOLERANCE


def animal_groups(
    clips: Sequence[Clip], owners: np.ndarray, animals: np.ndarray
) -> dict[str, Grouping]:
    """The groupings of N rows, given the clip of each and the position of its animal there."""
    every = [animal for clip in clips for animal in clip.animals]
    places = np.cumsum([0] + [len(clip.animals) for clip in clips])[owners] + animals
    return {
        "video": Grouping.of([clip.video for clip in clips], owners),
        "clip": Grouping.of([clip.name for clip in clips], owners),
        "difficulty": Grouping.of([clip.difficulty or UNKNOWN for clip in clips], owners),
        "individual": Grouping.of([animal.name for animal in every], places),
        "species": Grouping.of([animal.species for animal in every], places),
        "family": Grouping.of([animal.family for animal in every], places),
    }


def tabulate(trials: Sequence[Trial], skeleton: Skeleton, protocol: Protocol) -> PointTable:
    """Gather the scored points of all trials."""
    clips = [trial.clip for trial in trials]
    scales = [_scale(clip, protocol) for clip in clips]
    sizes = _animal_sizes(clips, scales)
    parts = defaultdict(list)
    for index, (trial, scale) in enumerate(zip(trials, scales, strict=True)):
        rows, animals, keypoints = trial.scored
        labels = trial.clip.labels
        for name, values in {
            "clip": np.full(len(rows), index),
            "animal": animals,
            "keypoint": keypoints,
            "frame": labels.frames[rows],
            "distance": np.abs(labels.frames[rows] - trial.reference_frames[animals]),
            "truth": labels.points[trial.scored],
            "box": sizes[index][rows, animals],
            "seg": np.sqrt(labels.mask_areas[rows, animals] * scale.prod()),
        }.items():
            parts[name].append(values)
    column = {name: np.concatenate(values) for name, values in parts.items()}
    sides = [(scale * clip.frames.size).max() for clip, scale in zip(clips, scales, strict=True)]
    column["img"] = np.array(sides)[column["clip"]]
    column["px"] = np.ones(len(column["clip"]))

    groups = {
        **animal_groups(clips, column["clip"], column["animal"]),
        "keypoint": Grouping.of([each.name for each in skeleton.keypoints], column["keypoint"]),
        "region": Grouping.of([each.region for each in skeleton.keypoints], column["keypoint"]),
    }
    thresholds = {
        metric.name: metric.factor * column[metric.length]
        for metric in protocol.metrics
        if np.isfinite(column[metric.length]).any()
    }
    scale = np.array(scales)[column["clip"]]
    return PointTable(
        groups, column["frame"], column["distance"], column["truth"], scale, thresholds
    )


def _scale(clip: Clip, protocol: Protocol) -> np.ndarray:
    return np.array(Transform.resize(clip.frames.size, protocol.canvas or clip.frames.size).scale)


def _animal_sizes(clips: Sequence[Clip], scales: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each clip's (L, animals) longer box sides, with its video's median where there is none."""
    sizes = [_own_sizes(clip, scale) for clip, scale in zip(clips, scales, strict=True)]
    known = defaultdict(list)
    for clip, size in zip(clips, sizes, strict=True):
        known[clip.video].append(size[np.isfinite(size)])
    joined = {video: np.concatenate(parts) for video, parts in known.items()}
    medians = {video: np.median(each) if each.size else np.nan for video, each in joined.items()}
    return [
        np.where(np.isfinite(size), size, medians[clip.video])
        for clip, size in zip(clips, sizes, strict=True)
    ]


def _own_sizes(clip: Clip, scale: np.ndarray) -> np.ndarray:
    labels = clip.labels
    box = ((labels.boxes[..., 2:] - labels.boxes[..., :2]) * scale).max(axis=-1)
    visible = labels.visible[..., None]
    low = labels.points.min(axis=2, where=visible, initial=np.inf)
    high = labels.points.max(axis=2, where=visible, initial=-np.inf)
    enough = labels.visible.sum(axis=2) >= _POINTS_FOR_AN_EXTENT
    extent = np.where(enough, ((high - low) * scale).max(axis=-1), np.nan)
    return np.where(box > 0, box, extent)
