"""Gathering the annotations of COCO files into clips, for every layout that uses them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from natsort import natsorted, ns

from faunabench.bench.core import Frames, InputError
from faunabench.bench.core.limits import MAX_CLIP_LABELS, MAX_FRAMES
from faunabench.bench.datasets.clips import Animal, Clip, Dataset, DatasetRecord, Labels, Skeleton
from faunabench.bench.datasets.skeletons import columns_of
from faunabench.bench.datasets.taxonomy import family_of, species_name
from faunabench.bench.formats.coco import CocoFile, Id, Image, Instance
from faunabench.bench.formats.problems import Problem
from faunabench.bench.formats.prompt_csv import DEFAULT_INDIVIDUAL
from faunabench.bench.media.images import ImageFrames, NumberedFrames

_NUMBERED_NAME = re.compile(r"(.*?)(\d{1,18})\.\w+")
_UNTRACKED = (
    "several animals lack a track_id, so the video's frames are kept as stills, not tracked"
)
_TRACKED_TWICE = "two annotations of one image have this track_id, so both are left out"


@dataclass(frozen=True, slots=True)
class Place:
    """Where an image belongs: `path` is its file, or None if that is not here."""

    clip: str
    video: str
    path: Path | None
    difficulty: str = ""
    still: bool = False


Placer = Callable[[Image], Place | None]
"""Gives None for an image that is not in the split."""


@dataclass(slots=True)
class _Frame:
    image: Image
    place: Place
    file: Path
    rows: list[int] = field(default_factory=list)


class ClipBuilder:
    """Takes files one after another. Images of the same clip come together, from any of them.

    Args:
        renumber: Whether frames are numbered from 0 in order, whatever their files are called.
    """

    def __init__(self, record: DatasetRecord, skeleton: Skeleton, renumber: bool = False) -> None:
        self._record, self._skeleton, self._renumber = record, skeleton, renumber
        self._frames: dict[str, dict[str, _Frame]] = {}
        self._instances: list[Instance] = []
        self._parts: list[tuple[np.ndarray, ...]] = []
        self._arrays: list[np.ndarray] = []
        self._problems: list[Problem] = []
        self._untracked: dict[str, dict[int, _Frame]] = {}

    def add(self, coco: CocoFile, placer: Placer) -> None:
        """Take the images that the placer accepts, and their annotations."""
        columns = columns_of(self._skeleton, coco, fixed_order=bool(self._record.skeleton))
        frames = {}
        for image in coco.images:
            if place := placer(image):
                of_clip = self._frames.setdefault(place.clip, {})
                frame = _Frame(image, place, coco.path)
                frames[image.id] = of_clip.setdefault(image.file_name, frame)
        for row, instance in enumerate(coco.instances, len(self._instances)):
            if instance.image.id in frames:
                frames[instance.image.id].rows.append(row)
        self._instances += coco.instances
        self._parts.append(
            (coco.points[:, columns], coco.visible[:, columns], coco.boxes, coco.areas)
        )
        self._problems += coco.problems

    def build(self, root: Path, split: str, notes: Sequence[str] = ()) -> Dataset:
        """The clips in natural order, without those that lack labels or pictures.

        Videos without identities are matched frame by frame only if no other can be tracked.
        """
        self._arrays = [np.concatenate(each) for each in zip(*self._parts, strict=True)]
        clips: list[Clip] = []
        for name in natsorted(self._frames, alg=ns.IGNORECASE):
            frames = list(self._frames[name].values())
            if any(frame.rows for frame in frames):
                clips += self._clips(name, self._numbered(frames))
            elif frames[0].place.still:
                self._report(frames[0], "the still has no annotation, so it is left out")
        if self._untracked and all(len(clip.labels.frames) == 1 for clip in clips):
            clips = [clip for clip in clips if clip.name.rpartition("#")[0] not in self._untracked]
            clips += [self._matched_clip(*each) for each in self._untracked.items()]
            self._problems = [each for each in self._problems if each.cause != _UNTRACKED]
        problems = tuple(self._problems)
        skeleton = self._skeleton
        return Dataset(self._record, root, split, skeleton, tuple(clips), (*notes,), None, problems)

    def _matched_clip(self, name: str, frames: dict[int, _Frame]) -> Clip:
        """Each frame's animals in the order of the file, to be matched when they are scored."""
        animals = {}
        for frame in frames.values():
            rows = [row for row in frame.rows if not self._instances[row].crowd]
            for place, row in enumerate(rows, 1):
                animals[row] = replace(self._animal(row, None), name=f"{DEFAULT_INDIVIDUAL}{place}")
        return replace(self._clip(name, frames, animals), identified=False)

    def _report(self, frame: _Frame, cause: str, fatal: bool = False) -> None:
        record, name = f"image {frame.image.id}", frame.image.file_name
        self._problems.append(Problem(frame.file, record, cause, name, fatal))

    def _numbered(self, frames: list[_Frame]) -> dict[int, _Frame]:
        """Those whose pictures are here, by frame number, ascending."""
        numbered = dict(enumerate(frames)) if frames[0].place.still else self._in_order(frames)
        for frame in numbered.values():
            if not frame.place.path:
                self._report(frame, "the picture is not here, so it is left out")
        return {number: frame for number, frame in numbered.items() if frame.place.path}

    def _in_order(self, frames: list[_Frame]) -> dict[int, _Frame]:
        numbers = [frame.image.frame_id for frame in frames if frame.image.frame_id is not None]
        if len(numbers) < len(frames):
            numbers = _numbers_in_names([frame.image.file_name for frame in frames])
        if not numbers:
            return dict(
                enumerate(natsorted(frames, lambda f: f.image.file_name, alg=ns.IGNORECASE))
            )
        numbered: dict[int, _Frame] = {}
        for number, frame in sorted(zip(numbers, frames, strict=True), key=lambda pair: pair[0]):
            if numbered.setdefault(number, frame) is not frame:
                self._report(frame, "another image of its video has this frame_id", fatal=True)
        if self._renumber or max(numbers) >= MAX_FRAMES:
            return dict(enumerate(numbered.values()))
        return numbered

    def _clips(self, name: str, frames: dict[int, _Frame]) -> Iterator[Clip]:
        """One clip or, where identities are unknown, one for each labelled frame."""
        labelled = {number: frame for number, frame in frames.items() if frame.rows}
        if not labelled:
            return
        animals = self._one_frame(frames) if len(frames) == 1 else self._identities(labelled)
        if animals is None:
            self._report(next(iter(labelled.values())), _UNTRACKED)
            self._untracked[name] = frames
            for number, frame in labelled.items():
                yield from self._clips(f"{name}#{number}", {0: frame})
        elif animals:
            yield self._clip(name, frames, animals)

    def _one_frame(self, frames: dict[int, _Frame]) -> dict[int, Animal]:
        (frame,) = frames.values()
        return {row: self._animal(row, place) for place, row in enumerate(frame.rows)}

    def _identities(self, frames: dict[int, _Frame]) -> dict[int, Animal] | None:
        """The animal of each annotation, by its row. None if they cannot be told apart."""
        instances = self._instances
        rows = [[row for row in each.rows if not instances[row].crowd] for each in frames.values()]
        tracks = {(instances[r].track, instances[r].category.name) for each in rows for r in each}
        if any(track is None for track, _ in tracks) and (
            len(tracks) > 1 or max(map(len, rows)) > 1
        ):
            return None
        animals = {}
        for frame, on_frame in zip(frames.values(), rows, strict=True):
            found = {row: self._animal(row, instances[row].track) for row in on_frame}
            names = [animal.name for animal in found.values()]
            if len(set(names)) < len(names):
                counts = Counter(names)
                for row in [row for row, animal in found.items() if counts[animal.name] > 1]:
                    record, track = instances[row].record, str(instances[row].track)
                    self._problems.append(Problem(frame.file, record, _TRACKED_TWICE, track))
                    del found[row]
            animals.update(found)
        return animals

    def _animal(self, row: int, identity: Id | None) -> Animal:
        category = self._instances[row].category
        return _named_animal(category.name, category.supercategory or "", identity)

    def _clip(self, name: str, frames: dict[int, _Frame], animals: dict[int, Animal]) -> Clip:
        numbers = {row: number for number, frame in frames.items() for row in frame.rows}
        cast = {animal.name: animal for animal in animals.values()}
        positions = {each: position for position, each in enumerate(cast)}
        rows = list(animals)
        labelled = sorted({numbers[row] for row in rows})
        first = next(iter(frames.values()))
        if len(labelled) * len(cast) * len(self._skeleton.keypoints) > MAX_CLIP_LABELS:
            raise InputError(
                f"{first.file}: {name} has {len(cast):,} tracks over {len(labelled):,} frames, "
                f"which is over the limit of {MAX_CLIP_LABELS:,} points in a clip"
            )
        cells = (
            np.searchsorted(labelled, [numbers[row] for row in rows]),
            [positions[animal.name] for animal in animals.values()],
        )

        def spread(values: np.ndarray) -> np.ndarray:
            blank = False if values.dtype == bool else np.nan
            grid = np.full((len(labelled), len(cast), *values.shape[1:]), blank)
            grid[cells] = values[rows]
            return grid

        points, visible, boxes, areas = map(spread, self._arrays)
        no_masks = np.full(areas.shape, np.nan)
        labels = Labels(np.array(labelled), points, visible, boxes, no_masks, areas)
        scenery = {frame.image.background for frame in frames.values()} - {None}
        return Clip(
            name,
            first.place.video,
            _pictures(frames),
            tuple(cast.values()),
            labels,
            first.place.difficulty,
            frozenset(map(str, scenery)),
        )


@lru_cache(maxsize=4096)
def _named_animal(category: str, supercategory: str, identity: Id | None) -> Animal:
    species = species_name(category)
    name = DEFAULT_INDIVIDUAL if identity is None else f"{species}-{identity}"
    return Animal(name, species, family_of(species, supercategory))


def _numbers_in_names(names: list[str]) -> list[int]:
    """The numbers that end the names, if these differ in nothing else. Otherwise none."""
    matches = [match for name in names if (match := _NUMBERED_NAME.fullmatch(name))]
    numbers = [int(match[2]) for match in matches]
    alike = len({match[1] for match in matches}) == 1
    return numbers if alike and len(set(numbers)) == len(names) else []


def _pictures(frames: dict[int, _Frame]) -> Frames:
    image = next(iter(frames.values())).image
    size = (image.width, image.height) if image.width and image.height else None
    pictures = ImageFrames([each.place.path for each in frames.values() if each.place.path], size)
    if max(frames) == len(frames) - 1:
        return pictures
    return NumberedFrames(pictures, np.array(list(frames)))
