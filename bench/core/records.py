"""What is known about a method without importing it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal


class Record:
    """Base of the dataclasses that are read from YAML: pydantic rejects unknown keys in them."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid"}


@dataclass(frozen=True)
class Weights(Record):
    """A checkpoint file on the Hugging Face hub."""

    repository: str
    file: str
    megabytes: float
    revision: str = "main"


@dataclass(frozen=True)
class Needs(Record):
    """How a tracker must be called. The harness makes up for each restriction.

    Attributes:
        forward_only: Cannot answer before a prompt. Earlier frames are played to it in reverse.
        single_prompt: Takes one prompted frame. Each frame is tracked from the nearest prompt.
        later_frames: Looks at frames after the one it answers, so it cannot run live.
        frames_between: Reads every frame between the prompt and the wanted ones.
        gpu: Cannot run on a CPU.
    """

    forward_only: bool = False
    single_prompt: bool = False
    later_frames: bool = False
    frames_between: bool = True
    gpu: bool = False


@dataclass(frozen=True, kw_only=True)
class Component(Record):
    """Code, with its settings and weights, and where they come from.

    Attributes:
        name: As users type it.
        loader: The class, as `package.module:Class` or `file.py:Class`.
        settings: Keyword arguments for the class, which `--set` can change.
        requires: Top-level modules that must be importable.
        trained_on: The data that the weights have seen.
    """

    name: str
    loader: str
    description: str = ""
    licence: str = "not stated"
    citation: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    weights: Weights | None = None
    requires: tuple[str, ...] = ()
    trained_on: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class MethodRecord(Component):
    """A tracker.

    Attributes:
        backbone: The name of the feature extractor that is passed to the class.
        backbone_settings: Changes to that backbone's own settings.
        tuned_on: The data on which the settings were chosen.
        typical_ms: Rough time per frame on two CPU cores. Used only to estimate a run's length.
    """

    kind: Literal["baseline", "feature matcher", "point tracker", "pose estimator"] = (
        "point tracker"
    )
    needs: Needs = Needs()
    backbone: str | None = None
    backbone_settings: dict[str, Any] = field(default_factory=dict)
    tuned_on: tuple[str, ...] = ()
    typical_ms: float | None = None
