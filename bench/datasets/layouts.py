"""The layouts of datasets on disk, and telling which of them a folder or file has."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from faunabench.bench.datasets import (
    apt,
    badja,
    coco_folder,
    deeplabcut,
    generated,
    poseinterface,
    recordings,
    sleap,
    tigdog,
    yolo,
)
from faunabench.bench.datasets import coco_published as published
from faunabench.bench.datasets.clips import Dataset, DatasetRecord

_WRAPPING_FOLDERS = 2
_FOLDERS_ABOVE_LABELS = 4


@dataclass(frozen=True)
class Layout:
    """How a dataset lies on disk.

    Attributes:
        read: Takes the folder, the record and one of its splits.
        splits: Those that the folder has, found without reading labels.
        coco: Whether `read` also takes a COCO file, to read in place of the split's.
        own: Whether it is one of labs' own layouts, whose `read` takes the root and a `Request`.
        home: For a file that stands for such a dataset, its root.
    """

    signature: str
    recognises: Callable[[Path], bool]
    read: Callable[..., Dataset]
    splits: Callable[[Path, DatasetRecord], tuple[str, ...]] = lambda folder, record: ("all",)
    coco: bool = False
    own: bool = False
    home: Callable[[Path], Path | None] = lambda file: None


def _own(
    signature: str,
    finds: Callable[[Path], object],
    read: Callable[[Path, recordings.Request], Dataset],
    home: Callable[[Path], Path | None] | None = None,
) -> Layout:
    """Without a `home`, a file that `finds` accepts is a dataset by itself."""
    return Layout(
        signature,
        lambda root: bool(finds(root)),
        read,
        lambda folder, record: recordings.SPLITS,
        own=True,
        home=home or (lambda file: file if finds(file) else None),
    )


# The first that fits is taken, so the general layouts are last.
LAYOUTS = {
    "badja": Layout("joint_annotations/", badja.is_badja, badja.read_badja, badja.badja_splits),
    "synthetic": Layout(
        "synthetic.json",
        generated.is_generated,
        generated.read_generated,
        generated.generated_splits,
    ),
    "aptv2": Layout(
        "annotations/ and data/easy/", apt.is_aptv2, apt.read_aptv2, apt.aptv2_splits, coco=True
    ),
    "apt36k": Layout("apt36k_annotations.json", apt.is_apt36k, apt.read_apt36k, coco=True),
    "tigdog": Layout("ranges/", tigdog.is_tigdog, tigdog.read_tigdog, tigdog.tigdog_splits),
    "horse10": Layout(
        "annotations/horse10-*.json",
        published.is_horse10,
        published.read_horse10,
        published.numbered_splits,
        coco=True,
    ),
    "ap10k": Layout(
        "annotations/ap10k-*.json",
        published.is_ap10k,
        published.read_ap10k,
        published.numbered_splits,
        coco=True,
    ),
    "animal-pose": Layout(
        "keypoints.json", published.is_animal_pose, published.read_animal_pose, coco=True
    ),
    "deeplabcut": _own(
        "labeled-data/", deeplabcut.is_project, deeplabcut.read_project, deeplabcut.project_of
    ),
    "poseinterface": _own("sub-*labels.json", poseinterface.label_files, poseinterface.read_tree),
    "coco": Layout(
        "a COCO file of keypoints",
        coco_folder.is_coco,
        coco_folder.read_coco_folder,
        coco_folder.coco_splits,
        coco=True,
    ),
    "sleap": _own("a .slp file", sleap.sleap_files, sleap.read_file),
    "yolo": _own("a data.yaml with kpt_shape", yolo.is_folder, yolo.read_folder, yolo.folder_of),
    "deeplabcut-predictions": _own(
        "*DLC_*.h5", deeplabcut.prediction_files, deeplabcut.read_predictions
    ),
}


def recognise(source: Path) -> str | None:
    """The name of the dataset whose layout the folder has, or that a COCO file is part of."""
    return next((name for name in LAYOUTS if find_root(name, source)), None)


def find_root(name: str, source: Path) -> Path | None:
    """The folder that has this layout: the source, one that it wraps, or one above a file."""
    layout = LAYOUTS[name]
    if not source.is_file():
        return next(filter(layout.recognises, _unwrapped(source)), None)
    if not layout.coco or source.suffix.lower() != ".json":
        return layout.home(source)
    # A dataset's own files are in its folder or under `annotations`.
    above = source.absolute().parents[:_FOLDERS_ABOVE_LABELS]
    homes = [each.parent for each in above if each.name.lower().startswith("annotations")]
    if name == "coco":
        return homes[0] if homes and above[0].parent == homes[0] else above[0]
    if name == "animal-pose" and source.name != published.ANIMAL_POSE_LABELS:
        return None
    return next(filter(layout.recognises, (above[0], *homes)), None)


def _unwrapped(folder: Path) -> list[Path]:
    """The folder, then the only folder in it, and so on, as unpacking an archive leaves them."""
    folders = [folder]
    while len(folders) <= _WRAPPING_FOLDERS and len(inside := subfolders(folders[-1], 2)) == 1:
        folders += inside
    return folders


def subfolders(folder: Path, most: int) -> list[Path]:
    """Up to so many, without the hidden ones and macOS's additions to archives."""
    shown = (each for each in folder.glob("*/") if not each.name.startswith((".", "__MACOSX")))
    return sorted(islice(shown, most))
