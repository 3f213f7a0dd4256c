"""What every dataset loads into."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from faunabench.bench.core import Frames
from faunabench.bench.core.records import Record
from faunabench.bench.formats.problems import Problem
from faunabench.bench.runtime.configs import read_record, shipped
from faunabench.bench.runtime.digests import digest_values

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Keypoint(Record):
    """A named point, the part of the body that it counts towards, and its sigma in OKS."""

    name: str
    region: str = UNKNOWN
    sigma: float | None = None


@dataclass(frozen=True)
class Skeleton(Record):
    """The keypoints that a dataset labels.

    Attributes:
        flips: Pairs of names that change places in a mirrored picture.
        edges: Pairs of names that are joined in a drawing.
    """

    name: str
    keypoints: tuple[Keypoint, ...]
    flips: tuple[tuple[str, str], ...] = ()
    edges: tuple[tuple[str, str], ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(keypoint.name for keypoint in self.keypoints)

    @property
    def sigmas(self) -> np.ndarray | None:
        """(keypoints,), or None unless every keypoint has one."""
        sigmas = [keypoint.sigma for keypoint in self.keypoints]
        return None if None in sigmas else np.array(sigmas)

    @property
    def flip_order(self) -> list[int]:
        """For each keypoint, the position of its mirror image."""
        partners = dict(self.flips) | {second: first for first, second in self.flips}
        return [self.names.index(partners.get(name, name)) for name in self.names]

    @property
    def edge_indices(self) -> list[tuple[int, int]]:
        return [(self.names.index(start), self.names.index(end)) for start, end in self.edges]


@cache
def read_skeleton(name: str) -> Skeleton:
    """One of the skeletons in the package."""
    return read_record(Skeleton, shipped("skeletons")[name])


@dataclass(frozen=True)
class Download(Record):
    """A file to fetch. `{clip}` in the URL or in the prefixes stands for each of `clips`.

    Attributes:
        into: The subfolder that it is saved or unpacked in.
        unpack: For a zip or tar archive, the prefixes of the members to keep.
        flat: Whether to disregard the archive's folders, in matching and in unpacking.
    """

    url: str
    clips: tuple[str, ...] = ("",)
    into: str = "."
    unpack: tuple[str, ...] = ()
    flat: bool = False


@dataclass(frozen=True)
class Counts(Record):
    """The size of a dataset, in the columns of Table I of the APTv2 paper. None if unknown."""

    species: int | None = None
    families: int | None = None
    frames: int | None = None
    keypoints: int | None = None
    sequences: int | None = None
    instances: int | None = None
    backgrounds: int | None = None


@dataclass(frozen=True)
class DatasetRecord(Record):
    """What is known about a dataset without having it.

    Attributes:
        skeleton: Its name, for layouts whose files do not list their keypoints.
        default_split: The one to use if a copy has it. Otherwise it is "all".
        by_hand: What the user must fetch themselves.
        splits: Named groups of clips, for layouts that have no splits of their own.
        species: By clip, for layouts that do not name it.
        published: Its size according to that table.
    """

    name: str
    description: str
    skeleton: str = ""
    licence: str = ""
    citation: str = ""
    synthetic: bool = False
    downloads: tuple[Download, ...] = ()
    default_split: str = "all"
    by_hand: str = ""
    splits: dict[str, tuple[str, ...]] = field(default_factory=dict)
    species: dict[str, str] = field(default_factory=dict)
    published: Counts | None = None

    def read_skeleton(self) -> Skeleton:
        """The skeleton that the record names."""
        return read_skeleton(self.skeleton)


@dataclass(frozen=True)
class Animal:
    """One individual in one clip."""

    name: str
    species: str = UNKNOWN
    family: str = UNKNOWN


@dataclass(frozen=True, eq=False)
class Labels:
    """The truth on a clip's labelled frames, in pixels of the frames at hand.

    Attributes:
        frames: (L,) frame numbers, ascending.
        points: (L, animals, keypoints, 2) x and y. A hidden point may have a position, or NaN.
        visible: (L, animals, keypoints).
        boxes: (L, animals, 4) left, top, right and bottom, NaN where there is none.
        mask_areas: (L, animals) in pixels, NaN where there is no mask.
        areas: (L, animals) COCO's `area`, NaN where it is absent or 0. None in other formats.
    """

    frames: np.ndarray
    points: np.ndarray
    visible: np.ndarray
    boxes: np.ndarray
    mask_areas: np.ndarray
    areas: np.ndarray | None = None

    @property
    def labelled(self) -> np.ndarray:
        """(L, animals, keypoints) whether the point has a position, though it may be hidden."""
        return np.isfinite(self.points).all(axis=-1)

    @property
    def present(self) -> np.ndarray:
        """(L, animals) whether the animal has a box or a visible point."""
        return np.isfinite(self.boxes).all(axis=-1) | self.visible.any(axis=-1)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """The fields that are given, by name."""
        return {name: array for name, array in vars(self).items() if array is not None}


@dataclass(frozen=True, eq=False)
class Clip:
    """Frames with their labels.

    Attributes:
        video: The recording that it was cut from, which is the unit of evidence.
            A still is a clip of one frame, whose video is the image itself.
        difficulty: "easy" or "hard", where the dataset says.
        backgrounds: The kinds of scenery on its frames, where the dataset says.
        identified: Whether an animal has the same place in the labels on every frame.
        images: The files that were labelled, where `frames` may come from their video instead.
    """

    name: str
    video: str
    frames: Frames
    animals: tuple[Animal, ...]
    labels: Labels
    difficulty: str = ""
    backgrounds: frozenset[str] = frozenset()
    identified: bool = True
    images: Frames | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """The clips of one split.

    Attributes:
        notes: What a reader of the scores should know, such as clips that were left out.
        alias: Tells it from another dataset of the same layout in one run.
        problems: The faults that were met in reading it.
        only_families: Those that it was cut down to, if any.
        trusted_predictions: Whether some of its labels are a model's output.
    """

    record: DatasetRecord
    folder: Path
    split: str
    skeleton: Skeleton
    clips: tuple[Clip, ...]
    notes: tuple[str, ...] = ()
    alias: str | None = None
    problems: tuple[Problem, ...] = ()
    only_families: tuple[str, ...] = ()
    trusted_predictions: bool = False

    @property
    def name(self) -> str:
        return self.alias or self.record.name

    @property
    def stills(self) -> bool:
        """Whether every clip is a single picture, so that there is nothing to track."""
        return all(len(clip.frames.numbers) == 1 for clip in self.clips)

    def limited(self, limit: int | None) -> "Dataset":
        """The first so many clips, with a note if that leaves any out."""
        if limit is None or limit >= len(self.clips):
            return self
        note = f"Limited to the first {limit} of {len(self.clips)} clips."
        return replace(self, clips=self.clips[:limit], notes=(*self.notes, note))

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the frames and labels."""
        return digest_values(
            [(clip.name, clip.video, clip.frames.key, clip.labels.arrays) for clip in self.clips],
            *(clip.name for clip in self.clips if not clip.identified),
        )
