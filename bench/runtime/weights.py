"""Finding and downloading checkpoints."""

import os
from pathlib import Path
from types import ModuleType

from faunabench.bench.core.records import Weights
from faunabench.bench.runtime.digests import digest_files
from faunabench.bench.runtime.downloads import download
from faunabench.bench.runtime.files import atomic_path, cache_folder, file_name
from faunabench.bench.runtime.progress import SILENT, Progress


def find_weights(weights: Weights) -> Path | None:
    """The checkpoint in our cache or in the hub's own, without using the network."""
    ours = _folder(weights) / weights.file
    if ours.is_file():
        return ours
    if weights.url:
        return None
    shared = _hub().try_to_load_from_cache(
        weights.repository, weights.file, revision=weights.revision
    )
    return Path(shared) if isinstance(shared, str) else None


def download_weights(weights: Weights, progress: Progress = SILENT) -> Path:
    """Fetch the checkpoint into our cache."""
    if weights.url:
        download(weights.url, _folder(weights) / weights.file, progress)
        return _folder(weights) / weights.file
    hub, place = _hub(), (weights.repository, weights.file)
    # Without a network this fails at once, where the download itself retries for half a minute.
    hub.get_hf_file_metadata(hub.hf_hub_url(*place, revision=weights.revision))
    return Path(hub.hf_hub_download(*place, revision=weights.revision, local_dir=_folder(weights)))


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


def _hub() -> ModuleType:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub

    return huggingface_hub
