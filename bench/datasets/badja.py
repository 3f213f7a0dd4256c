"""BADJA: `joint_annotations/<clip>.json` beside `DAVIS/` and, optionally, `extra_videos/`."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Annotated

import numpy as np
from pydantic import Field, FiniteFloat

from faunabench.bench.core import InputError, Size, Transform
from faunabench.bench.datasets.clips import UNKNOWN, Animal, Clip, Dataset, DatasetRecord, Labels
from faunabench.bench.datasets.taxonomy import family_of
from faunabench.bench.media.images import ImageFrames, list_images, open_image
from faunabench.bench.runtime.configs import read_json, validate

_JOINTS = [8, 9, 10, 12, 13, 14, 15, 18, 19, 20, 22, 23, 24, 25, 28, 31, 32, 33, 35, 36]
_LABELLED_RESOLUTION = "Full-Resolution"
_LABELLED_SIZE = (1920, 1080)
_RESOLUTIONS = (_LABELLED_RESOLUTION, "1080p", "480p")


@dataclass(frozen=True)
class _Entry:
    image_path: str
    segmentation_path: str
    joints: Annotated[list[tuple[FiniteFloat, FiniteFloat]], Field(min_length=37, max_length=37)]
    visibility: Annotated[list[bool], Field(min_length=37, max_length=37)]


def is_badja(root: Path) -> bool:
    """Whether the folder has this layout."""
    return (root / "joint_annotations").is_dir()


def badja_splits(root: Path, record: DatasetRecord) -> tuple[str, ...]:
    """All, and the named groups of which some clip has labels here."""
    present = {file.stem for file in (root / "joint_annotations").glob("*.json")}
    return ("all", *(name for name, clips in record.splits.items() if present & set(clips)))


def read_badja(root: Path, record: DatasetRecord, split: str) -> Dataset:
    """Read the clips whose frames are present, at the highest resolution that is."""
    files = {file.stem: file for file in (root / "joint_annotations").glob("[!.]*.json")}
    clips, absent = [], []
    for name in sorted(files) if split == "all" else record.splits[split]:
        clip = _read_clip(root, files[name], record) if name in files else None
        if clip:
            clips.append(clip)
        else:
            absent.append(name)
    if not clips:
        raise InputError(f"{root}: no BADJA clip has both its labels and its frames here")
    notes = (f"Left out, for lack of frames or labels: {', '.join(absent)}.",) if absent else ()
    return Dataset(record, root, split, record.read_skeleton(), tuple(clips), notes)


def _read_clip(root: Path, file: Path, record: DatasetRecord) -> Clip | None:
    entries = validate(list[_Entry], read_json(file), file)
    if not entries:
        return None
    entries.sort(key=lambda entry: entry.image_path)
    for resolution in _RESOLUTIONS:
        folder = _locate(root, entries[0].image_path, resolution).parent
        if folder.is_dir() and (images := list_images(folder)):
            break
    else:
        return None
    frames = ImageFrames(images)
    resized = resolution != _LABELLED_RESOLUTION
    to_frames = Transform.resize(_LABELLED_SIZE, frames.size) if resized else Transform()

    joints = np.array([entry.joints for entry in entries])[:, _JOINTS, ::-1]
    visible = np.array([entry.visibility for entry in entries])[:, _JOINTS]
    placed = visible | joints.any(axis=-1)
    points = np.where(placed[..., None], to_frames(joints), np.nan)
    masks = [_locate(root, entry.segmentation_path, resolution) for entry in entries]
    labels = Labels(
        frames=_frame_numbers(file, entries, images),
        points=points[:, None],
        visible=visible[:, None],
        boxes=np.full((len(entries), 1, 4), np.nan),
        mask_areas=_mask_areas(masks, points, visible, frames.size)[:, None],
    )
    species = record.species.get(file.stem, UNKNOWN)
    animal = Animal(species, species, family_of(species))
    return Clip(file.stem, file.stem, frames, (animal,), labels)


def _locate(root: Path, labelled_path: str, resolution: str) -> Path:
    path = PurePosixPath(labelled_path.replace("\\", "/").replace(_LABELLED_RESOLUTION, resolution))
    if path.is_absolute() or ".." in path.parts or ":" in labelled_path:
        raise InputError(f"{root}: a label points outside this folder, at {labelled_path}")
    return root / path


def _frame_numbers(file: Path, entries: list[_Entry], images: list[Path]) -> np.ndarray:
    numbers = {image.stem: number for number, image in enumerate(images)}
    stems = [PurePosixPath(entry.image_path.replace("\\", "/")).stem for entry in entries]
    if missing := [stem for stem in stems if stem not in numbers]:
        raise InputError(f"{file} labels frame {missing[0]}, which is not in {images[0].parent}")
    labelled = np.array([numbers[stem] for stem in stems])
    if np.any(np.diff(labelled) <= 0):
        raise InputError(f"{file} labels a frame twice")
    return labelled


def _mask_areas(
    files: list[Path], points: np.ndarray, visible: np.ndarray, size: Size
) -> np.ndarray:
    """The animal's area on each frame. Of a mask's objects, it is the one under most joints."""
    if not any(file.is_file() for file in files):
        return np.full(len(files), np.nan)
    areas, votes = [], np.zeros(256)
    for file, frame_points, frame_visible in zip(files, points, visible, strict=True):
        objects = _read_objects(file)
        height, width = objects.shape
        under = Transform.resize(size, (width, height))(frame_points[frame_visible]).round()
        x, y = under.clip(0, (width - 1, height - 1)).astype(int).T
        votes += np.bincount(objects[y, x], minlength=256)
        counts = np.bincount(objects[objects > 0], minlength=256)
        areas.append(counts * (size[0] * size[1] / objects.size))
    return np.array(areas)[:, 1 + votes[1:].argmax()]


def _read_objects(file: Path) -> np.ndarray:
    """Object numbers from a DAVIS 2017 palette image, or 0 and 1 from a binary mask."""
    with open_image(file) as image:
        try:
            if image.mode == "P":
                return np.asarray(image)
            return (np.asarray(image.getchannel(0)) > 0).astype(np.uint8)
        except OSError as error:
            raise InputError(f"{file}: the image is damaged") from error
