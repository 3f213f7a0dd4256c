"""A dataset in figures: Table I and Figures 2 and 3 of the APTv2 paper."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from faunabench.bench.datasets.clips import UNKNOWN, Counts, Dataset


@dataclass(frozen=True)
class SpeciesCount:
    """How many instances a species has. `easy` and `hard` are 0 where a dataset does not say."""

    species: str
    family: str
    instances: int
    easy: int
    hard: int


@dataclass(frozen=True)
class CrowdCount:
    """The frames that have just so many animals, and the instances on them."""

    animals: int
    frames: int
    instances: int


@dataclass(frozen=True)
class Census:
    """An instance is one animal on one frame, with a box or a visible keypoint.

    Attributes:
        counts: Table I. Only frames with an instance count.
        videos: Source videos, which are the units of evidence.
        without_keypoints: Instances that have only a box.
        species: Figure 2, the commonest first.
        crowding: Figure 3.
    """

    counts: Counts
    videos: int
    without_keypoints: int
    species: tuple[SpeciesCount, ...]
    crowding: tuple[CrowdCount, ...]


def take_census(dataset: Dataset) -> Census:
    """Count from the labels alone."""
    levels: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    frames: Counter[int] = Counter()
    without_keypoints = 0
    for clip in dataset.clips:
        present = clip.labels.present
        frames.update(filter(None, present.sum(axis=1).tolist()))
        without_keypoints += int((present & ~clip.labels.visible.any(axis=2)).sum())
        for animal, count in zip(clip.animals, present.sum(axis=0).tolist(), strict=True):
            if count:
                levels[animal.species, animal.family][clip.difficulty] += count
    species = [
        SpeciesCount(*names, each.total(), each["easy"], each["hard"])
        for names, each in sorted(levels.items(), key=lambda item: (-item[1].total(), item[0]))
    ]
    counts = Counts(
        species=len({each.species for each in species} - {UNKNOWN}) or None,
        families=len({each.family for each in species} - {UNKNOWN}) or None,
        frames=frames.total(),
        keypoints=len(dataset.skeleton.keypoints),
        sequences=None if dataset.stills else len(dataset.clips),
        instances=sum(each.instances for each in species),
        backgrounds=len({name for clip in dataset.clips for name in clip.backgrounds}) or None,
    )
    crowding = tuple(CrowdCount(n, frames[n], n * frames[n]) for n in sorted(frames))
    videos = len({clip.video for clip in dataset.clips})
    return Census(counts, videos, without_keypoints, tuple(species), crowding)
