"""Finding and downloading checkpoints."""

import os
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

from faunabench.bench.core.records import Weights
from faunabench.bench.runtime.digests import digest_files
from faunabench.bench.runtime.downloads import download
from faunabench.bench.runtime.files import atomic_path, cache_folder, file_name
from faunabench.bench.runtime.progress import SILENT, Progress


def find_weights(weights: Weights) -> Path | None:
    """The checkpoint in our cache or in the hub's own, without using the network."""
    folder = find_folder(weights)
    return folder / weights.file if folder else None


def find_folder(weights: Weights) -> Path | None:
    """The copy of the repository, in either cache, that has all the needed files."""
    if not absent_files(weights, _folder(weights)):
        return _folder(weights)
    if weights.url or not _may_be_in_hubs_cache(weights.repository):
        return None
    shared = _hub().try_to_load_from_cache(
        weights.repository, weights.file, revision=weights.revision
    )
    if not isinstance(shared, str):
        return None
    folder = Path(shared).parents[weights.file.count("/")]
    return None if absent_files(weights, folder) else folder


def absent_files(weights: Weights, folder: Path) -> list[str]:
    """Those that a copy of the repository lacks."""
    return [file for file in weights.files if not (folder / file).is_file()]


def download_weights(weights: Weights, progress: Progress = SILENT) -> Path:
    """Fetch the files that our cache lacks, and return the checkpoint."""
    folder = _folder(weights)
    for file in absent_files(weights, folder):
        if url := replace(weights, file=file).url:
            download(url, folder / file, progress)
            continue
        hub, place = _hub(), (weights.repository, file)
        # Without a network this fails at once, where the download retries for half a minute.
        hub.get_hf_file_metadata(hub.hf_hub_url(*place, revision=weights.revision))
        hub.hf_hub_download(*place, revision=weights.revision, local_dir=folder)
    return folder / weights.file


def plain_copy(checkpoint: Path) -> Path:
    """The checkpoint's tensors as an .npz file, which is kept in the cache."""
    if checkpoint.suffix == ".npz":
        return checkpoint
    from faunabench.bench.runtime.checkpoints import write_plain

    copy = cache_folder() / "weights" / "plain" / f"{digest_files([checkpoint])}.npz"
    if not copy.exists():
        with atomic_path(copy) as scratch:
            write_plain(checkpoint, scratch)
    return copy


def _folder(weights: Weights) -> Path:
    return cache_folder() / "weights" / file_name(weights.repository) / file_name(weights.revision)


def _may_be_in_hubs_cache(repository: str) -> bool:
    """Spares `bench methods` the import of the hub's client, which is a fifth of its time."""
    cache = _hub("constants").HF_HUB_CACHE
    return Path(cache, f"models--{repository.replace('/', '--')}").is_dir()


def _hub(*submodule: str) -> ModuleType:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    return import_module(".".join(("huggingface_hub", *submodule)))
