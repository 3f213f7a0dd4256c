"""A DeepLabCut project: `labeled-data/<video>/` holds `CollectedData_*.csv` and its images."""

import re
from pathlib import Path

import numpy as np

from faunabench.bench.core import InputError
from faunabench.bench.core.limits import MAX_FRAMES
from faunabench.bench.datasets.clips import (
    UNKNOWN,
    Animal,
    Clip,
    Dataset,
    DatasetRecord,
    Keypoint,
    Labels,
    Skeleton,
    read_skeleton,
)
from faunabench.bench.datasets.taxonomy import family_of
from faunabench.bench.formats.deeplabcut_csv import LabelledImages, read_labels
from faunabench.bench.formats.prompt_csv import Names
from faunabench.bench.media.images import ImageFrames, NumberedFrames, list_images
from faunabench.bench.runtime.configs import read_yaml

_UNIQUE_PARTS = "single"  # The individual under which DeepLabCut files landmarks of the scene.


def is_project(root: Path) -> bool:
    """Whether the folder has this layout."""
    return _find_project(root) is not None


def _find_project(root: Path) -> Path | None:
    """The folder itself if it is a project, or the one project directly inside it."""
    if (root / "labeled-data").is_dir():
        return root
    inside = list(root.glob("*/labeled-data"))
    return inside[0].parent if len(inside) == 1 else None


def read_project(root: Path, record: DatasetRecord, split: str) -> Dataset:
    """One clip for each video, made of its extracted images under their frame numbers."""
    project = _find_project(root) or root
    folders = sorted(path for path in (project / "labeled-data").iterdir() if path.is_dir())
    tables = {folder: read_labels(file) for folder in folders if (file := _label_file(folder))}
    if not tables:
        raise InputError(f"{project / 'labeled-data'}: no folder has a CollectedData CSV file")
    keypoints = Names()
    columns = {
        folder: [keypoints.index(name) for name in table.keypoints]
        for folder, table in tables.items()
    }
    skeleton = Skeleton(record.name, tuple(map(Keypoint, keypoints.spellings)))
    species = UNKNOWN
    if skeleton.names == (horse10 := read_skeleton("horse10")).names:
        skeleton, species = horse10, "horse"
    clips = tuple(
        _clip(folder, table, columns[folder], len(keypoints.spellings), species)
        for folder, table in tables.items()
    )
    _refuse_arbitrary_identities(project, clips)
    return Dataset(record, root, split, skeleton, clips)


def _label_file(folder: Path) -> Path | None:
    files = [path for path in folder.iterdir() if path.name.lower().startswith("collecteddata")]
    tables = sorted(path for path in files if path.suffix.lower() == ".csv")
    if len(tables) > 1:
        raise InputError(f"{folder}: keep one of {', '.join(path.name for path in tables)}")
    if files and not tables:
        raise InputError(
            f"{folder}: its labels are not in a CSV file; save them in DeepLabCut again"
        )
    return tables[0] if tables else None


def _clip(
    folder: Path, table: LabelledImages, columns: list[int], keypoint_count: int, species: str
) -> Clip:
    present = {image.name.lower(): image for image in list_images(folder)}
    if missing := [name for name in table.images if name.lower() not in present]:
        raise InputError(f"{folder}: {missing[0]} is labelled, but is not in this folder")
    numbers = np.array([_frame_number(folder / name) for name in table.images])
    if len(set(numbers)) < len(numbers):
        raise InputError(f"{folder}: two labelled images have the same frame number")
    order = np.argsort(numbers)
    images = ImageFrames([present[table.images[row].lower()] for row in order])

    points = np.full((*table.points.shape[:2], keypoint_count, 2), np.nan)
    points[:, :, columns] = table.points[order]
    labels = Labels(
        frames=numbers[order],
        points=points,
        visible=np.isfinite(points).all(axis=-1),
        boxes=np.full((*points.shape[:2], 4), np.nan),
        mask_areas=np.full(points.shape[:2], np.nan),
    )
    frames = NumberedFrames(images, labels.frames)
    animals = tuple(Animal(name, species, family_of(species)) for name in table.individuals)
    return Clip(folder.name, folder.name, frames, animals, labels)


def _frame_number(image: Path) -> int:
    digits = re.search(r"\d+$", image.stem)
    if not digits or int(digits[0]) >= MAX_FRAMES:
        raise InputError(f"{image}: the name must end with a frame number below {MAX_FRAMES:,}")
    return int(digits[0])


def _refuse_arbitrary_identities(project: Path, clips: tuple[Clip, ...]) -> None:
    """Without `identity`, labellers need not give an animal the same name on each frame."""
    for clip in clips:
        labelled = np.flatnonzero(clip.labels.visible.any(axis=(0, 2)))
        if len({clip.animals[index].name for index in labelled} - {_UNIQUE_PARTS}) > 1:
            configs = map(read_yaml, sorted(project.glob("config*.yaml"))[:1])
            if not any(config.get("identity") is True for config in configs):
                raise InputError(
                    f"{project}: several animals are labelled, but config.yaml lacks "
                    "`identity: true`, so their names may change from frame to frame "
                    "and tracking cannot be scored"
                )
