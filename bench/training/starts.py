"""What a training starts from: a published checkpoint, a file, or another method's training."""

from dataclasses import replace
from pathlib import Path

from faunabench.bench.core import MethodUnavailableError
from faunabench.bench.core.records import Weights
from faunabench.bench.runtime.configs import shipped
from faunabench.bench.runtime.pretrained import pretrained_checkpoints
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.runtime.weights import download_weights, find_weights
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.preparation import PreparedMethod, prepare
from faunabench.bench.tracking.readiness import CHECKPOINT_NAME
from faunabench.bench.training.lineage import read_lineage

_NAME_IT = "name the file with --set training.start=FILE."


def find_start(
    prepared: PreparedMethod, without: str | None
) -> Weights | Path | PreparedMethod | None:
    """Resolve the preset's `start`, for a training that must not have seen the family `without`."""
    name, training = prepared.record.name, prepared.record.training
    if not (training and (start := training.chosen.start)):
        return None
    if published := pretrained_checkpoints().get(start):
        if without and published.animals:
            cause = f"{start} was trained on animals' poses, and may have seen {without}"
            raise MethodUnavailableError(name, cause, "Choose another preset.")
        if published.weights:
            return published.weights
        way = f"Get it from {published.page}" if published.page else "Train it with `bench train`"
        raise MethodUnavailableError(
            name, f"{start} cannot be downloaded", f"{way}, and {_NAME_IT}"
        )
    if start in shipped("methods"):
        method = find_method(start)
        if method.record.training and method.record.training.learner != training.learner:
            record = replace(
                method.record, training=replace(method.record.training, seed=training.seed)
            )
            return prepare(replace(method, record=record), prepared.compute, SILENT, named=True)
    path = Path(start).expanduser()
    path = path / CHECKPOINT_NAME if path.is_dir() else path
    if not path.is_file():
        raise MethodUnavailableError(name, f"{path} does not exist", "Correct training.start.")
    if without and read_lineage(path) is None:
        cause = f"nothing records whether {path.name} has seen {without}"
        raise MethodUnavailableError(name, cause, "Start from a preset's own checkpoint.")
    return path


def fetch_start(name: str, weights: Weights, progress: Progress) -> Path:
    """The published checkpoint that the method of that name starts from."""
    if found := find_weights(weights):
        return found
    progress.note(f"Downloading {weights.origin} ({weights.megabytes:.0f} MB).")
    try:
        return download_weights(weights, progress)
    except Exception as error:
        cause = f"{weights.origin} could not be downloaded ({type(error).__name__})"
        remedy = f"Connect to the internet, or copy {Path(weights.file).name} here and {_NAME_IT}"
        raise MethodUnavailableError(name, cause, remedy) from error
