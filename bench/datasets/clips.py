"""What every dataset loads into."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from faunabench.bench.core import Frames
from faunabench.bench.core.records import Record
from faunabench.bench.runtime.configs import read_record, shipped
from faunabench.bench.runtime.digests import digest_values

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Keypoint(Record):
    """A named point, and the part of the body that it counts towards."""

    name: str
    region: str = UNKNOWN


@dataclass(frozen=True)
class Skeleton(Record):
    """The keypoints that a dataset labels."""

    name: str
    keypoints: tuple[Keypoint, ...]


@dataclass(frozen=True)
class Download(Record):
    """A file to fetch. `{clip}` in the URL or in the prefixes stands for each of `clips`.

    Attributes:
        into: The subfolder that it is saved or unpacked in.
        unpack: For a zip archive, the prefixes of the members to keep.
    """

    url: str
    clips: tuple[str, ...] = ("",)
    into: str = "."
    unpack: tuple[str, ...] = ()


@dataclass(frozen=True)
class DatasetRecord(Record):
    """What is known about a dataset without having it.

    Attributes:
        skeleton: Its name, for layouts whose files do not list their keypoints.
        by_hand: What the user must fetch themselves.
        splits: Named groups of clips, for layouts that have no splits of their own.
        species: By clip, for layouts that do not name it.
        families: By species.
    """

    name: str
    description: str
    skeleton: str = ""
    licence: str = ""
    citation: str = ""
    synthetic: bool = False
    downloads: tuple[Download, ...] = ()
    by_hand: str = ""
    splits: dict[str, tuple[str, ...]] = field(default_factory=dict)
    species: dict[str, str] = field(default_factory=dict)
    families: dict[str, str] = field(default_factory=dict)

    def read_skeleton(self) -> Skeleton:
        """The skeleton that the record names."""
        return read_record(Skeleton, shipped("skeletons")[self.skeleton])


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
    """

    frames: np.ndarray
    points: np.ndarray
    visible: np.ndarray
    boxes: np.ndarray
    mask_areas: np.ndarray


@dataclass(frozen=True, eq=False)
class Clip:
    """Frames with their labels.

    Attributes:
        video: The recording that it was cut from, which is the unit of evidence.
    """

    name: str
    video: str
    frames: Frames
    animals: tuple[Animal, ...]
    labels: Labels


@dataclass(frozen=True, eq=False)
class Dataset:
    """The clips of one split.

    Attributes:
        notes: What a reader of the scores should know, such as clips that were left out.
        alias: Tells it from another dataset of the same layout in one run.
    """

    record: DatasetRecord
    folder: Path
    split: str
    skeleton: Skeleton
    clips: tuple[Clip, ...]
    notes: tuple[str, ...] = ()
    alias: str | None = None

    @property
    def name(self) -> str:
        return self.alias or self.record.name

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
            [(clip.name, clip.video, clip.frames.key, vars(clip.labels)) for clip in self.clips]
        )
