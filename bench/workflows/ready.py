"""From the name that a user types to a method that is ready to track their own pictures."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from faunabench.bench.runtime.progress import Progress
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.methods import apply_settings
from faunabench.bench.tracking.preparation import PreparedMethod, compute_for, prepare
from faunabench.bench.tracking.readiness import check_trains_unasked
from faunabench.bench.training.courses import Syllabus
from faunabench.bench.training.guard import lineage_of
from faunabench.bench.training.trainer import Trainer, needs_training, parts_of


@dataclass(frozen=True)
class MethodChoice:
    """A method, as the options of `bench track` give it."""

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    device: str = "auto"
    precision: str = "auto"
    runtime: str = "auto"


def ready_method(choice: MethodChoice, progress: Progress) -> PreparedMethod:
    """Find the method, apply its settings and download or train what it lacks.

    Raises:
        InputError: If there is no such method or setting, or the method cannot run.
    """
    (selected,) = apply_settings([find_method(choice.name)], choice.settings)
    compute = compute_for(selected, choice.device, choice.precision, choice.runtime)
    return with_checkpoint(prepare(selected, compute, progress, named=True), progress)


def with_checkpoint(prepared: PreparedMethod, progress: Progress) -> PreparedMethod:
    """Outside a benchmark, a method that is quick to train learns from the generated clips."""
    for part in parts_of(prepared):
        if not part.blueprint.checkpoint:
            check_trains_unasked(part.method)
        lineage_of(part)
    if not needs_training(prepared):
        return prepared
    progress.note(
        f"{prepared.record.name} has no checkpoint of yours, so it uses one that is trained on "
        "generated clips. `bench train` makes one from your own labels."
    )
    return Trainer(progress).trained(prepared, Syllabus((), progress).generated())
