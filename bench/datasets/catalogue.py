"""Finding a dataset by its name or by its folder's layout, and fetching one."""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath

from faunabench.bench.core import InputError
from faunabench.bench.datasets import generated
from faunabench.bench.datasets.clips import Dataset, DatasetRecord
from faunabench.bench.datasets.layouts import LAYOUTS, find_root, recognise, subfolders
from faunabench.bench.datasets.moved_files import files_below
from faunabench.bench.datasets.recordings import Request, refuse_predictions
from faunabench.bench.runtime.configs import read_record, shipped
from faunabench.bench.runtime.downloads import download, unpack
from faunabench.bench.runtime.files import cache_folder
from faunabench.bench.runtime.progress import SILENT, Progress

DEFAULT_DATASET = "synthetic"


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


def locate(source: str | Path) -> tuple[DatasetRecord, Path]:
    """Resolve a folder or a file of labels or, failing that, a dataset's name."""
    folder = Path(source).expanduser()
    if name := recognise(folder):
        return _layout_record(name), folder
    if str(source).lower() not in LAYOUTS and folder.exists():
        inside = [str(each) for each in subfolders(folder, 50) if recognise(each)]
        files = (str(Path(*each)) for each in files_below(folder) if each[1].endswith(".slp"))
        if inside := inside or list(islice(files, 50)):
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
    return find_root(record.name, folder) is not None


def split_names(record: DatasetRecord, folder: Path) -> tuple[str, ...]:
    """The splits that this copy has, found without reading its labels."""
    if _is_generated_on_use(record, folder):
        return (*generated.SPLITS, "all")
    if folder.is_file() and not LAYOUTS[record.name].own:
        return ("all",)
    return LAYOUTS[record.name].splits(find_root(record.name, folder) or folder, record)


def _is_generated_on_use(record: DatasetRecord, folder: Path) -> bool:
    return record.synthetic and folder.resolve() == default_folder(record).resolve()


def read_dataset(
    record: DatasetRecord,
    folder: Path,
    split: str | None = None,
    progress: Progress = SILENT,
    trust_predictions: bool = False,
) -> Dataset:
    """Read what `locate` found, refusing faulty labels. Lesser problems become notes."""
    dataset = read_despite_faults(record, folder, split, progress, trust_predictions)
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
    record: DatasetRecord,
    folder: Path,
    split: str | None = None,
    progress: Progress = SILENT,
    trust_predictions: bool = False,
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
    root, layout = find_root(record.name, folder) or folder, LAYOUTS[record.name]
    only = [folder.absolute()] * folder.is_file()
    request = Request(record, split, trust_predictions, progress)
    with _collector_paused():
        dataset = layout.read(root, *([request] if layout.own else [record, split, *only]))
    if dataset.trusted_predictions and not trust_predictions:
        raise refuse_predictions(folder)
    notes = [f"Only the labels in {folder.name}."] * bool(only and record.skeleton)
    return replace(dataset, folder=folder, notes=(*dataset.notes, *notes))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Searching large labels for cycles, which they never have, doubles the time to read them."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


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
