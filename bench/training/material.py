"""Choosing the clips that a method learns from, and those that pick its best epoch."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest

import numpy as np

from faunabench.bench.core.names import keypoint_meaning, match_keypoints
from faunabench.bench.core.records import Preset
from faunabench.bench.datasets.clips import UNKNOWN, Clip, Dataset, Labels
from faunabench.bench.datasets.families import families_in, of_families
from faunabench.bench.runtime.learning import Lesson
from faunabench.bench.tracking.true_boxes import true_corners
from faunabench.bench.training.warps import as_pair

_VALIDATION_SHARE = 0.15
_VIDEOS_TO_SPARE_ONE = 3
_FRAMES_TO_SPARE_TWO = 6


@dataclass(frozen=True, eq=False)
class Source:
    """A dataset's training clips, with its validation split if it has one."""

    training: Dataset
    validation: Dataset | None = None


@dataclass(frozen=True, eq=False)
class Material:
    """The data of one training.

    Attributes:
        without: A family of which nothing may be seen, in training or in validation.
    """

    sources: tuple[Source, ...]
    without: str | None = None

    def divide(self, preset: Preset, seed: int = 0) -> "Division":
        """The limits apply before a family is taken out, so that folds share their features."""
        training, validation = [], []
        for source in self.sources:
            own = self._kept(of_families(source.training, preset.families), preset.clips)
            if source.validation:
                spared = self._kept(
                    of_families(source.validation, preset.families), preset.validation_clips
                )
            else:
                own, spared = _spare_some(own, preset.validation_clips)
            training.append(_few_images(own, preset.images, seed) if preset.images else own)
            validation.append(spared)
        return Division(training, validation)

    def _kept(self, dataset: Dataset, limit: int | None) -> Dataset:
        labelled = [clip for clip in dataset.clips if clip.labels.visible.any()]
        # An animal of unknown family might be of the one that is held out.
        barred = {self.without, UNKNOWN} if self.without else set()
        clips = [x for x in _families_in_turn(labelled)[:limit] if not barred & families_in([x])]
        return replace(dataset, clips=tuple(clips))


@dataclass(frozen=True, eq=False)
class Division:
    """For each source, the clips that are trained on and those that validate."""

    training: list[Dataset]
    validation: list[Dataset]

    @property
    def datasets(self) -> list[Dataset]:
        return [each for each in self.training + self.validation if each.clips]

    @cached_property
    def keypoints(self) -> tuple[str, ...]:
        """Those of all the skeletons. Names that mean the same count once."""
        names = list(self.training[0].skeleton.names)
        for dataset in self.training[1:]:
            known = set(map(keypoint_meaning, names))
            names += [x for x in dataset.skeleton.names if keypoint_meaning(x) not in known]
        return tuple(names)

    def lessons(self, datasets: Sequence[Dataset], *, pairs: bool) -> list[Lesson]:
        """With `pairs`, a clip that has one labelled frame is given a warped second."""
        lessons = []
        places = {dataset: self._places(dataset) for dataset in self.training + self.validation}
        flip_order = np.arange(len(self.keypoints))
        for dataset in reversed(self.training):
            flip_order[places[dataset]] = places[dataset][dataset.skeleton.flip_order]
        for dataset in datasets:
            for clip in dataset.clips:
                lesson = _lesson(clip, self.keypoints, places[dataset], flip_order)
                is_still = pairs and len(lesson.numbers) == 1
                lessons.append(
                    as_pair(lesson, int(clip.frames.key[:8], 16)) if is_still else lesson
                )
        return lessons

    def _places(self, dataset: Dataset) -> np.ndarray:
        found = match_keypoints(dataset.skeleton.names, self.keypoints)
        return np.array(list(found.values()))


def _families_in_turn(clips: Sequence[Clip]) -> list[Clip]:
    by_family = defaultdict(list)
    for clip in clips:
        by_family[clip.animals[0].family].append(clip)
    return [clip for clip in chain.from_iterable(zip_longest(*by_family.values())) if clip]


def _spare_some(dataset: Dataset, limit: int | None) -> tuple[Dataset, Dataset]:
    """Whole videos validate or, where there are too few, each clip's last labelled frames."""
    videos = list(dict.fromkeys(clip.video for clip in dataset.clips))
    if len(videos) >= _VIDEOS_TO_SPARE_ONE:
        last = set(videos[-max(1, round(_VALIDATION_SHARE * len(videos))) :])
        kept = [clip for clip in dataset.clips if clip.video not in last]
        spared = [clip for clip in dataset.clips if clip.video in last]
    else:
        kept, spared = [], []
        for clip in dataset.clips:
            count = len(clip.labels.frames)
            cut = count - max(2, round(_VALIDATION_SHARE * count)) * (count >= _FRAMES_TO_SPARE_TWO)
            kept.append(_rows(clip, slice(cut)))
            spared += [_rows(clip, slice(cut, None))] * (cut < count)
    return replace(dataset, clips=tuple(kept)), replace(dataset, clips=tuple(spared[:limit]))


def _few_images(dataset: Dataset, count: int, seed: int) -> Dataset:
    """So many labelled frames of each species. A larger count keeps those of a smaller one."""
    by_species: dict[str, list[tuple[Clip, int]]] = defaultdict(list)
    chosen = defaultdict(list)
    for clip in dataset.clips:
        rows = np.flatnonzero(clip.labels.visible.any(axis=(1, 2))).tolist()
        by_species[clip.animals[0].species] += [(clip, row) for row in rows]
    for images in by_species.values():
        for index in np.random.default_rng(seed).permutation(len(images))[:count]:
            chosen[images[index][0]].append(images[index][1])
    return replace(dataset, clips=tuple(_rows(clip, sorted(x)) for clip, x in chosen.items()))


def _rows(clip: Clip, rows: slice | list[int]) -> Clip:
    return replace(clip, labels=Labels(**{k: v[rows] for k, v in clip.labels.arrays.items()}))


def _lesson(
    clip: Clip, keypoints: tuple[str, ...], places: np.ndarray, flip_order: np.ndarray
) -> Lesson:
    labels, numbers = clip.labels, clip.frames.numbers
    points = np.full((*labels.points.shape[:2], len(keypoints), 2), np.nan)
    visible = np.zeros(points.shape[:3], bool)
    points[:, :, places], visible[:, :, places] = labels.points, labels.visible
    return Lesson(
        frames=clip.frames if len(numbers) == len(clip.frames) else clip.frames.select(numbers),
        numbers=np.searchsorted(numbers, labels.frames),
        points=points,
        visible=visible,
        boxes=true_corners(labels.points, labels.visible, labels.boxes, clip.frames.size),
        keypoints=keypoints,
        flip_order=tuple(flip_order.tolist()),
        species=tuple(animal.species for animal in clip.animals),
    )
