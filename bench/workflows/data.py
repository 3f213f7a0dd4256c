"""`bench data`: where datasets are, and getting them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from faunabench.bench.core import InputError
from faunabench.bench.datasets import catalogue, generated
from faunabench.bench.datasets.clips import DatasetRecord
from faunabench.bench.runtime.configs import validate
from faunabench.bench.runtime.progress import SILENT, Progress


@dataclass(frozen=True)
class DatasetStatus:
    """A known dataset, its folder, whether it is there, and the splits that it has there."""

    record: DatasetRecord
    folder: Path
    present: bool
    splits: tuple[str, ...] = ()


def list_datasets() -> list[DatasetStatus]:
    """Every dataset that is known by name."""
    statuses = []
    for record in catalogue.named_datasets():
        folder = catalogue.default_folder(record)
        present = catalogue.is_present(record, folder)
        splits = catalogue.split_names(record, folder) if present else ()
        statuses.append(DatasetStatus(record, folder, present, splits))
    return statuses


def get_dataset(
    name: str,
    out: str | Path | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = SILENT,
) -> Path:
    """Download a dataset from its publishers, or generate the synthetic one. Returns its folder.

    Args:
        name: As `list_datasets` gives it.
        out: Where to put it, if not in the cache.
        settings: For the synthetic one: `seed`, `clips`, `frames`, `width` and `height`.
        progress: Hears of progress, and of optional parts that must be fetched by hand.

    Raises:
        InputError: If it has no direct link and is not there. The message says what to fetch.
    """
    record = catalogue.dataset_record(name)
    if record.synthetic:
        recipe = validate(generated.Recipe, dict(settings or {}), "--set")
        folder = Path(out) if out else generated.cached_folder(recipe)
        for split in generated.SPLITS:
            generated.generate(folder, recipe, split, progress)
        return folder
    if settings:
        raise InputError(f"{record.name} has no settings")
    folder = Path(out) if out else catalogue.default_folder(record)
    progress.note(f"{record.citation}. {record.licence}.")
    catalogue.download_dataset(record, folder, progress)
    if not (record.downloads or catalogue.is_present(record, folder)):
        folder.mkdir(parents=True, exist_ok=True)
        raise InputError(
            f"{record.name} has no direct link. It belongs in {folder.absolute()}\n"
            f"{record.by_hand}\nThen run `bench data check` on it. "
            "A copy in any other folder works as `--dataset FOLDER`."
        )
    dataset = catalogue.read_dataset(*catalogue.locate(folder.absolute()), "all")
    kind = "stills" if dataset.stills else "clips"
    optional = record.by_hand if record.downloads else ""
    progress.note(f"{len(dataset.clips):,} {kind} are in {folder}. {optional}".strip())
    return folder
