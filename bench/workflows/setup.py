"""`bench setup`: get a method ready, and remember where its parts are."""

import shutil
from dataclasses import replace
from pathlib import Path

from faunabench.bench.core import InputError, MethodUnavailableError
from faunabench.bench.runtime.environments import make_environment
from faunabench.bench.runtime.isolation.interpreter import Interpreter
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.methods import Method
from faunabench.bench.tracking.preparation import PreparedMethod, compute_for, prepare
from faunabench.bench.tracking.readiness import weight_files
from faunabench.bench.tracking.session import loaded
from faunabench.bench.tracking.setups import (
    Setup,
    forget_setup,
    read_backbone_weights,
    read_setup,
    write_backbone_weights,
    write_setup,
)
from faunabench.bench.training.jobs import load_learner


def setup(
    method: str,
    *,
    source: str | Path | None = None,
    python: str | Path | None = None,
    weights: str | Path | None = None,
    progress: Progress = SILENT,
) -> Setup:
    """Remember the paths given, download the weights, and load the method once to be sure.

    Args:
        method: A name, `file.py:Class` or `file.yaml`.
        source: A checkout of the code that the method adapts.
        python: An interpreter, or its environment's folder, to run the method under.
        weights: A checkpoint, or its folder, to use instead of downloading the published one. A
            backbone's serves every method on that backbone.
        progress: Hears of installations and downloads.

    Raises:
        InputError: For a path that is not what it should be. Nothing is remembered then.
        MethodUnavailableError: For what is still missing. The paths are remembered, apart from
            weights that did not load.
    """
    selected = find_method(method)
    chosen = before = read_setup(selected.record)
    if source is not None:
        chosen = replace(chosen, source=_checkout(selected, Path(source).expanduser()))
    if python is not None:
        chosen = replace(chosen, python=_interpreter(Path(python).expanduser()))
    if weights is not None:
        chosen = replace(chosen, weights=_checkpoint(selected, Path(weights).expanduser()))
    upstream = selected.upstream
    if upstream and upstream.environment and not (chosen.python and Path(chosen.python).exists()):
        made = make_environment(upstream.name, upstream.environment, progress)
        chosen = replace(chosen, python=str(made))
    backbone = selected.record.backbone if weights and not selected.record.weights else None
    shared_before = backbone and read_backbone_weights(backbone)
    if backbone:
        write_backbone_weights(backbone, chosen.weights)
    own = replace(chosen, weights=None) if backbone else chosen
    if own != Setup() or own != before:
        write_setup(selected.record, own)
    prepared = prepare(selected, compute_for(selected), progress, named=True)
    try:
        _load_once(prepared, progress)
    except MethodUnavailableError:
        if backbone:
            write_backbone_weights(backbone, shared_before)
        if own.weights != before.weights:
            write_setup(selected.record, replace(own, weights=before.weights))
        raise
    return chosen


def _load_once(prepared: PreparedMethod, progress: Progress) -> None:
    if prepared.method.is_untrained:
        load_learner(prepared)
        progress.note(f"Train it with `bench train {prepared.record.name}`, or name it in a run.")
        return
    with loaded(prepared):
        pass


def forget(method: str) -> None:
    """Forget a method's checkout, interpreter and weights, without deleting any of them."""
    forget_setup(find_method(method).record)


def _checkout(method: Method, folder: Path) -> str:
    if not folder.is_dir():
        raise InputError(f"--source {folder}: no such folder")
    if upstream := method.upstream:
        landmark = Path(upstream.packages[0], upstream.landmark)
        if not (folder / landmark).is_file():
            raise InputError(
                f"--source {folder}: it has no {landmark}, so it is not a checkout of "
                f"{upstream.name}. See {upstream.url}."
            )
    return str(folder.resolve())


def _interpreter(path: Path) -> str:
    inside = (path / "bin" / "python", path / "Scripts" / "python.exe", path / "python.exe")
    found = next((each for each in (path, *inside) if each.is_file()), shutil.which(path))
    if found is None:
        raise InputError(f"--python {path}: no such interpreter or environment")
    # Not resolved: a virtual environment's python is a link to one without its packages.
    python = str(Path(found).absolute())
    Interpreter(python).survey([])
    return python


def _checkpoint(method: Method, path: Path) -> str:
    component = method.weighted_component
    if component is None:
        raise InputError(f"--weights: {method.name} has no weights")
    return str(weight_files(replace(method, weights_path=path.absolute()), component)[0])
