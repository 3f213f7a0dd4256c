"""The options of `bench run` that give a row again."""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from faunabench.bench.core import InputError
from faunabench.bench.datasets.catalogue import default_folder
from faunabench.bench.datasets.clips import DatasetRecord
from faunabench.bench.datasets.midpoints import midpoints_of
from faunabench.bench.runtime.loading import split_loader
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.tracking.discovery import find_method, known_methods
from faunabench.bench.tracking.methods import Method

_known_methods = cache(known_methods)


def board_arguments(evaluator: Evaluator, *, holdout: bool) -> list[str]:
    """Those that choose the board."""
    dataset = evaluator.dataset
    limited = any(note.startswith("Limited to the first") for note in dataset.notes)
    return [
        *("--dataset", dataset_argument(dataset.record, dataset.folder), "--split", dataset.split),
        *("--protocol", evaluator.protocol.name),
        *["--reference", evaluator.reference] * evaluator.protocol.prompts,
        *["--limit", str(len(dataset.clips))] * limited,
        *(word for pair in midpoints_of(dataset) for word in ("--midpoint", pair)),
        *["--holdout", "family"] * holdout,
        *["--trust-predictions"] * dataset.trusted_predictions,
    ]


def dataset_argument(record: DatasetRecord, folder: Path) -> str:
    """Its name, or FOLDER for data that cannot be had by name."""
    by_name = bool(record.downloads or record.by_hand)
    if record.synthetic:
        by_name = folder.resolve() == default_folder(record).resolve()
    return record.name if by_name else "FOLDER"


def method_arguments(method: Method) -> list[str]:
    """Those that name the method, and change it from its record."""
    name, original = _original(method)
    before = _changeable(original) if original else {}
    changes = [
        f"{key}={value if isinstance(value, str) else json.dumps(value, default=str)}"
        for key, value in _changeable(method).items()
        if value != before.get(key) and (original or key in method.settings)
    ]
    return ["--methods", name, *(word for change in changes for word in ("--set", change))]


def _original(method: Method) -> tuple[str, Method | None]:
    """How the method is named, and what that gives. Where a YAML record lay is not known."""
    loader, known = method.record.loader, _known_methods().get(method.name)
    if known and known.record.loader == loader:
        return method.name, known
    try:
        declared = find_method(loader) if split_loader(loader)[0].endswith(".py") else None
    except InputError:
        declared = None
    if declared and declared.name == method.name:
        return loader, declared
    return f"{method.name}.yaml", None


def _changeable(method: Method) -> dict[str, Any]:
    """The values that `--set` reaches, by key."""
    values = method.settings | {"max_frames": method.record.needs.max_frames}
    if training := method.record.training:
        preset = asdict(training.presets[training.preset])
        values |= {key: getattr(training, key) for key in ("preset", "seed", "checkpoint")}
        values |= {f"training.{key}": x for key, x in (preset.pop("settings") | preset).items()}
    return values
