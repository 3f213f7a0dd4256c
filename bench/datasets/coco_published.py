"""AP-10K, Horse-10 and Animal-Pose."""

import re
from pathlib import Path
from typing import Any

from faunabench.bench.core import InputError
from faunabench.bench.datasets import deeplabcut
from faunabench.bench.datasets.clips import Dataset, DatasetRecord
from faunabench.bench.datasets.coco_clips import ClipBuilder, Place, Placer
from faunabench.bench.datasets.coco_folder import json_ends
from faunabench.bench.datasets.finder import Finder, path_parts
from faunabench.bench.datasets.recordings import Request
from faunabench.bench.formats.coco import Image, parse_coco, read_coco
from faunabench.bench.runtime.configs import read_json
from faunabench.bench.runtime.progress import SILENT

ANIMAL_POSE_LABELS = "keypoints.json"
_A_HORSE10_VIDEO = "labeled-data/BrownHorseinShadow"


def is_ap10k(root: Path) -> bool:
    """Whether the folder has this layout."""
    return bool(_split_files(root, "ap10k"))


def is_horse10(root: Path) -> bool:
    """Whether the folder has MMPose's annotations, or is the DeepLabCut project."""
    return bool(_split_files(root, "horse10")) or (root / _A_HORSE10_VIDEO).is_dir()


def numbered_splits(root: Path, record: DatasetRecord) -> tuple[str, ...]:
    """The first official division is `train`, `val` and `test`; the others end in -2 and -3."""
    return (*_split_files(root, record.name), "all")


def read_ap10k(root: Path, record: DatasetRecord, split: str, only: Path | None = None) -> Dataset:
    """Read the stills of a split."""
    return _read_split(root, record, split, only, _stills(Finder(root / "data")))


def read_horse10(
    root: Path, record: DatasetRecord, split: str, only: Path | None = None
) -> Dataset:
    """One clip for each video, made of the split's images under their frame numbers."""
    if not (only or _split_files(root, record.name)):
        return deeplabcut.read_project(root, Request(record, split, False, SILENT))
    finder = Finder(root / "labeled-data")

    def place(image: Image) -> Place:
        parts = path_parts(image.file_name)[-2:]
        return Place(parts[0], parts[0], finder.find(parts)) if parts else Place("", "", None)

    return _read_split(root, record, split, only, place)


def is_animal_pose(root: Path) -> bool:
    """Whether the folder has a `keypoints.json` whose images are not a list, as COCO's are."""
    file = root / ANIMAL_POSE_LABELS
    return file.is_file() and bool(re.search(rb'"images"\s*:\s*\{', json_ends(file)))


def read_animal_pose(
    root: Path, record: DatasetRecord, split: str, only: Path | None = None
) -> Dataset:
    """Read the stills whose pictures are here."""
    file = only or root / ANIMAL_POSE_LABELS
    content = read_json(file)
    try:
        content["images"] = [{"id": n, "file_name": name} for n, name in content["images"].items()]
        content["annotations"] = [_as_coco(each) for each in content["annotations"]]
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"{file}: not laid out as Animal-Pose's labels are") from error
    builder = ClipBuilder(record, record.read_skeleton())
    builder.add(parse_coco(content, file), _stills(Finder(root / "images")))
    return builder.build(root, split)


def _as_coco(annotation: Any) -> Any:
    """Its boxes go from corner to corner, its keypoints are nested, and 1 means visible."""
    try:
        left, top, right, bottom = annotation["bbox"]
        flat = [value for x, y, seen in annotation["keypoints"] for value in (x, y, 2 * bool(seen))]
        return annotation | {"bbox": [left, top, right - left, bottom - top], "keypoints": flat}
    except (KeyError, TypeError, ValueError):
        # The parser then names the record and the field.
        return annotation | {"keypoints": "expected four corners and [x, y, visible] lists"}


def _split_files(root: Path, name: str) -> dict[str, Path]:
    files = {
        split + f"-{number}" * (number > 1): root / f"annotations/{name}-{split}-split{number}.json"
        for number in (1, 2, 3)
        for split in ("train", "val", "test")
    }
    return {split: file for split, file in files.items() if file.is_file()}


def _read_split(
    root: Path, record: DatasetRecord, split: str, only: Path | None, placer: Placer
) -> Dataset:
    files = _split_files(root, record.name)
    # Each division covers the same pictures, so `all` is made of the first that is here.
    division = next(iter(files), "").partition("-")[2]
    whole = [file for name, file in files.items() if name.partition("-")[2] == division]
    builder = ClipBuilder(record, record.read_skeleton())
    for file in [only] if only else whole if split == "all" else [files[split]]:
        builder.add(read_coco(file), placer)
    return builder.build(root, split)


def _stills(finder: Finder) -> Placer:
    return lambda image: Place(
        image.file_name, image.file_name, finder.find(path_parts(image.file_name)), still=True
    )
