"""From the name that a user types to a method that is ready to track their own pictures."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from faunabench.bench.runtime.progress import Progress
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.methods import apply_settings
from faunabench.bench.tracking.preparation import PreparedMethod, compute_for, prepare


@dataclass(frozen=True)
class MethodChoice:
    """A method, as the options of `bench track` give it."""

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    device: str = "auto"
    precision: str = "auto"
    runtime: str = "auto"


def ready_method(choice: MethodChoice, progress: Progress) -> PreparedMethod:
    """Find the method, apply its settings and download what it lacks.

    Raises:
        InputError: If there is no such method or setting, or the method cannot run.
    """
    (selected,) = apply_settings([find_method(choice.name)], choice.settings)
    compute = compute_for(selected, choice.device, choice.precision, choice.runtime)
    return prepare(selected, compute, progress, named=True)
