"""Finding and downloading checkpoints."""

import os
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

from faunabench.bench.core.records import Weights
from faunabench.bench.runtime.digests import digest_files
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
    if weights.url:
        return None
    folder = _hubs_snapshot(weights)
    return None if absent_files(weights, folder) else folder


def absent_files(weights: Weights, folder: Path) -> list[str]:
    """Those that a copy of the repository lacks."""
    return [file for file in weights.files if not (folder / file).is_file()]


def download_weights(weights: Weights, progress: Progress = SILENT) -> Path:
    """Fetch the files that our cache lacks, and return the checkpoint."""
    from faunabench.bench.runtime.downloads import download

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


def _hubs_snapshot(weights: Weights) -> Path:
    """By the hub cache's documented layout. Its client would take a fifth of `bench methods`."""
    name = f"models--{weights.repository.replace('/', '--')}"
    repository = Path(_hub("constants").HF_HUB_CACHE, name)
    branch = repository / "refs" / weights.revision
    return repository / "snapshots" / (branch.read_text() if branch.is_file() else weights.revision)


def _hub(*submodule: str) -> ModuleType:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    return import_module(".".join(("huggingface_hub", *submodule)))
