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
    """A known dataset, its folder, and whether it is there."""

    record: DatasetRecord
    folder: Path
    present: bool


def list_datasets() -> list[DatasetStatus]:
    """Every dataset that is known by name."""
    folders = [(each, catalogue.default_folder(each)) for each in catalogue.named_datasets()]
    return [
        DatasetStatus(record, folder, catalogue.recognise(folder) is not None)
        for record, folder in folders
    ]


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
        progress: Hears of progress, and of anything that must be fetched by hand.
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
    dataset = catalogue.read_dataset(record, folder)
    progress.note(f"{len(dataset.clips)} clips are in {folder}. {record.by_hand}")
    return folder
