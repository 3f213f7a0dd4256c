"""Finding a dataset by its name or by its folder's layout, and fetching one."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from faunabench.bench.core import InputError
from faunabench.bench.datasets import badja, deeplabcut, generated
from faunabench.bench.datasets.clips import Dataset, DatasetRecord
from faunabench.bench.runtime.configs import read_record, shipped
from faunabench.bench.runtime.downloads import download, unpack
from faunabench.bench.runtime.files import cache_folder
from faunabench.bench.runtime.progress import SILENT, Progress

DEFAULT_DATASET = "synthetic"


@dataclass(frozen=True)
class Layout:
    """How a dataset lies on disk. `read` takes the folder, the record and a split or None."""

    signature: str
    recognises: Callable[[Path], bool]
    read: Callable[[Path, DatasetRecord, str | None], Dataset]


LAYOUTS = {
    "badja": Layout("joint_annotations/", badja.is_badja, badja.read_badja),
    "synthetic": Layout("synthetic.json", generated.is_generated, generated.read_generated),
    "deeplabcut": Layout("labeled-data/", deeplabcut.is_project, deeplabcut.read_project),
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
    return [record for record in records if record.downloads or record.synthetic]


def default_folder(record: DatasetRecord) -> Path:
    """Where the dataset is kept unless the user names a folder."""
    if record.synthetic:
        return generated.cached_folder(generated.Recipe())
    return cache_folder() / "datasets" / record.name


def recognise(folder: Path) -> str | None:
    """The name of the dataset whose layout the folder has."""
    return next((name for name, layout in LAYOUTS.items() if layout.recognises(folder)), None)


def locate(source: str | Path) -> tuple[DatasetRecord, Path]:
    """Resolve a folder or, failing that, a dataset's name."""
    folder = Path(source).expanduser()
    if name := recognise(folder):
        return _layout_record(name), folder
    if str(source).lower() not in LAYOUTS and folder.exists():
        expected = ", ".join(f"{layout.signature} ({name})" for name, layout in LAYOUTS.items())
        raise InputError(f"{folder}: not in a known layout; expected a folder holding {expected}")
    if len(folder.parts) > 1:
        raise InputError(f"{folder}: no such folder")
    record = dataset_record(str(source))
    folder = default_folder(record)
    if not record.synthetic and not recognise(folder):
        raise InputError(f"{record.name} is not downloaded. Run `bench data get {record.name}`.")
    return record, folder


def read_dataset(
    record: DatasetRecord, folder: Path, split: str | None = None, progress: Progress = SILENT
) -> Dataset:
    """Read what `locate` found. The default dataset is generated on first use."""
    split = split and split.lower()
    if record.synthetic and folder.resolve() == default_folder(record).resolve():
        generated.generate(folder, generated.Recipe(), split or "test", progress)
    return LAYOUTS[record.name].read(folder, record, split)


def download_dataset(record: DatasetRecord, folder: Path, progress: Progress) -> None:
    """Fetch all that has a direct link, keeping any file that is already there."""
    for item in record.downloads:
        target = folder / item.into
        prefixes = [prefix.format(clip=clip) for prefix in item.unpack for clip in item.clips]
        for url in dict.fromkeys(item.url.format(clip=clip) for clip in item.clips):
            file = target / PurePosixPath(url).name
            receipt = file.with_name(f".{file.name}.unpacked")
            if receipt.exists() and all((target / prefix).exists() for prefix in prefixes):
                continue
            users_own = file.exists()
            download(url, file, progress)
            if prefixes:
                unpack(file, target, prefixes)
                receipt.touch()
                if not users_own:
                    file.unlink()
