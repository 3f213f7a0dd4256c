"""Finding a dataset by its name or by its folder's layout, and fetching one."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PurePosixPath

from faunabench.bench.core import InputError
from faunabench.bench.datasets import apt, badja, coco_folder, deeplabcut, generated, tigdog
from faunabench.bench.datasets import coco_published as published
from faunabench.bench.datasets.clips import Dataset, DatasetRecord
from faunabench.bench.runtime.configs import read_record, shipped
from faunabench.bench.runtime.downloads import download, unpack
from faunabench.bench.runtime.files import cache_folder
from faunabench.bench.runtime.progress import SILENT, Progress

DEFAULT_DATASET = "synthetic"
_WRAPPING_FOLDERS = 2
_FOLDERS_ABOVE_LABELS = 4


@dataclass(frozen=True)
class Layout:
    """How a dataset lies on disk.

    Attributes:
        read: Takes the folder, the record and one of its splits.
        splits: Those that the folder has, found without reading labels.
        coco: Whether `read` also takes a COCO file, to read in place of the split's.
    """

    signature: str
    recognises: Callable[[Path], bool]
    read: Callable[..., Dataset]
    splits: Callable[[Path, DatasetRecord], tuple[str, ...]] = lambda folder, record: ("all",)
    coco: bool = False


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
    "deeplabcut": Layout("labeled-data/", deeplabcut.is_project, deeplabcut.read_project),
    "coco": Layout(
        "a COCO file of keypoints",
        coco_folder.is_coco,
        coco_folder.read_coco_folder,
        coco_folder.coco_splits,
        coco=True,
    ),
}


def _layout_record(name: str) -> DatasetRecord:
    return read_record(DatasetRecord, shipped("datasets")[name])


def dataset_record(name: str) -> DatasetRecord:
    """The record of a dataset that is known by name."""
    known = {record.name: record for record in named_datasets()}
    if name.lower() not in known:
        raise InputError(f"unknown dataset '{name}'; choose {', '.join(known)}, or name a folder")
    return known[name.lower()]


def named_datasets() -> list[DatasetRecord]:
    """Those that can be had by name, unlike the layouts of users' own projects."""
    records = map(_layout_record, LAYOUTS)
    return [record for record in records if record.downloads or record.by_hand or record.synthetic]


def default_folder(record: DatasetRecord) -> Path:
    """Where the dataset is kept unless the user names a folder."""
    if record.synthetic:
        return generated.cached_folder(generated.Recipe())
    return cache_folder() / "datasets" / record.name


def recognise(source: Path) -> str | None:
    """The name of the dataset whose layout the folder has, or that a COCO file is part of."""
    return next((name for name in LAYOUTS if _find_root(name, source)), None)


def _find_root(name: str, source: Path) -> Path | None:
    """The folder that has this layout: the source, one that it wraps, or one above a file."""
    layout = LAYOUTS[name]
    if not source.is_file():
        return next(filter(layout.recognises, _unwrapped(source)), None)
    if not layout.coco or source.suffix.lower() != ".json":
        return None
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
    while len(folders) <= _WRAPPING_FOLDERS and len(inside := _subfolders(folders[-1], 2)) == 1:
        folders += inside
    return folders


def _subfolders(folder: Path, most: int) -> list[Path]:
    shown = (each for each in folder.glob("*/") if not each.name.startswith((".", "__MACOSX")))
    return sorted(islice(shown, most))


def locate(source: str | Path) -> tuple[DatasetRecord, Path]:
    """Resolve a folder or a COCO file or, failing that, a dataset's name."""
    folder = Path(source).expanduser()
    if name := recognise(folder):
        return _layout_record(name), folder
    if str(source).lower() not in LAYOUTS and folder.exists():
        if inside := [str(each) for each in _subfolders(folder, 50) if recognise(each)]:
            raise InputError(f"{folder} is not one dataset; name one of {', '.join(inside)}")
        expected = ", ".join(f"{layout.signature} ({name})" for name, layout in LAYOUTS.items())
        raise InputError(f"{folder}: not in a known layout; expected a folder holding {expected}")
    if len(folder.parts) > 1 or folder.suffix:
        raise InputError(f"{folder}: no such folder or file")
    record = dataset_record(str(source))
    folder = default_folder(record)
    if not is_present(record, folder) and not record.synthetic:
        raise InputError(
            f"{record.name} is not downloaded. Run `bench data get {record.name}`"
            + ("." if record.downloads else ", which says what to fetch and where to put it.")
        )
    return record, folder


def is_present(record: DatasetRecord, folder: Path) -> bool:
    """Whether the folder holds this dataset."""
    return _find_root(record.name, folder) is not None


def split_names(record: DatasetRecord, folder: Path) -> tuple[str, ...]:
    """The splits that this copy has, found without reading its labels."""
    if _is_generated_on_use(record, folder):
        return (*generated.SPLITS, "all")
    if folder.is_file():
        return ("all",)
    return LAYOUTS[record.name].splits(_find_root(record.name, folder) or folder, record)


def _is_generated_on_use(record: DatasetRecord, folder: Path) -> bool:
    return record.synthetic and folder.resolve() == default_folder(record).resolve()


def read_dataset(
    record: DatasetRecord, folder: Path, split: str | None = None, progress: Progress = SILENT
) -> Dataset:
    """Read what `locate` found, refusing faulty labels. Lesser problems become notes."""
    dataset = read_despite_faults(record, folder, split, progress)
    if faults := [problem for problem in dataset.problems if problem.fatal]:
        others = f" `bench data check` lists all {len(faults):,} faults." * (len(faults) > 1)
        raise InputError(f"{faults[0]}.{others}")
    if not dataset.clips:
        cause = f" {dataset.problems[-1]}." if dataset.problems else ""
        raise InputError(
            f"{folder}: nothing in {dataset.split} has both labels and pictures.{cause}"
        )
    counts = Counter(problem.cause for problem in dataset.problems)
    notes = (f"{cause[0].upper()}{cause[1:]} ({count:,}×)." for cause, count in counts.items())
    return replace(dataset, notes=(*dataset.notes, *notes))


def read_despite_faults(
    record: DatasetRecord, folder: Path, split: str | None = None, progress: Progress = SILENT
) -> Dataset:
    """Read all that is sound. The default dataset is generated on first use."""
    names = split_names(record, folder)
    default = record.default_split if record.default_split in names else "all"
    split = split.lower() if split else default
    if split not in names:
        raise InputError(
            f"{record.name} in {folder} has no split '{split}'; choose {', '.join(names)}"
        )
    if _is_generated_on_use(record, folder):
        for part in generated.SPLITS if split == "all" else [split]:
            generated.generate(folder, generated.Recipe(), part, progress)
    root, read = _find_root(record.name, folder) or folder, LAYOUTS[record.name].read
    if not folder.is_file():
        return replace(read(root, record, split), folder=folder)
    dataset = read(root, record, split, folder.absolute())
    notes = [f"Only the labels in {folder.name}."] * bool(record.skeleton)
    return replace(dataset, folder=folder, notes=(*dataset.notes, *notes))


def download_dataset(record: DatasetRecord, folder: Path, progress: Progress) -> None:
    """Fetch all that has a direct link, keeping any file that is already there."""
    for item in record.downloads:
        target = folder / item.into
        prefixes = [prefix.format(clip=clip) for prefix in item.unpack for clip in item.clips]
        for url in dict.fromkeys(item.url.format(clip=clip) for clip in item.clips):
            file = target / PurePosixPath(url).name
            receipt = file.with_name(f".{file.name}.unpacked")
            if receipt.exists() and all(any(target.glob(f"{prefix}*")) for prefix in prefixes):
                continue
            users_own = file.exists()
            download(url, file, progress)
            if prefixes:
                unpack(file, target, prefixes, item.flat)
                receipt.touch()
                if not users_own:
                    file.unlink()
