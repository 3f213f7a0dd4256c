"""What a trainable method supplies. The harness owns the data, the loop and the checkpoint."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from safetensors import SafetensorError, safe_open

from faunabench.bench.core import Frames, InputError
from faunabench.bench.runtime.progress import Advance

if TYPE_CHECKING:
    import torch

DESIGN_KEY = "design"


@dataclass(frozen=True, eq=False)
class Lesson:
    """A labelled clip. All lessons of one training have the same keypoints.

    Attributes:
        frames: Numbered from 0, without gaps.
        numbers: (L,) the labelled ones, ascending.
        points: (L, animals, keypoints, 2) x and y. A hidden point may have a position, or NaN.
        visible: (L, animals, keypoints).
        boxes: (L, animals, 4) left, top, right and bottom: labelled, or around the visible points.
            NaN where the animal is absent.
        flip_order: For each keypoint, the position of its mirror image.
        species: One for each animal.
    """

    frames: Frames
    numbers: np.ndarray
    points: np.ndarray
    visible: np.ndarray
    boxes: np.ndarray
    keypoints: tuple[str, ...]
    flip_order: tuple[int, ...]
    species: tuple[str, ...]

    @property
    def sizes(self) -> np.ndarray:
        """(L, animals) the boxes' longer sides."""
        return (self.boxes[..., 2:] - self.boxes[..., :2]).max(axis=-1)


@dataclass(frozen=True, eq=False)
class Outcome:
    """A batch's loss, and how many of so many points it got right, which selects the checkpoint."""

    loss: "torch.Tensor"
    correct: float
    count: float


class Examples(Protocol):
    """Numbered examples, which keep what is large on disk."""

    def __len__(self) -> int: ...

    def batch(self, indices: np.ndarray, random: np.random.Generator | None) -> Any:
        """Load some, in a background thread. All chance comes from `random`; None is validation."""


class Learner(Protocol):
    """Built like the tracker, from the method's settings and then its preset's.

    One whose untrained model is pre-trained throughout says so with `starts_whole = True`.
    """

    def cache_megabytes(self, lessons: Sequence[Lesson]) -> float:
        """How much `examples` will keep in the feature cache."""

    def examples(self, lessons: Sequence[Lesson], advance: Advance, *, training: bool) -> Examples:
        """Do the work that every epoch shares. `advance(1)` reports each lesson."""

    def build(self, lessons: Sequence[Lesson]) -> tuple["torch.nn.Module", dict[str, Any]]:
        """The untrained model, and its design: the JSON that a tracker needs to build it again.

        Parameters that do not require gradients are stored and left unchanged. One with the
        attribute `rate_share` learns at that share of the rate.
        """

    def loss(self, model: Any, batch: Any) -> Outcome:
        """Called under autocast, with the model on the chosen device."""


def read_metadata(checkpoint: Path) -> dict[str, str]:
    """The texts in the header of a safetensors file."""
    try:
        with safe_open(checkpoint, "numpy") as file:
            return file.metadata() or {}
    except (OSError, SafetensorError) as error:
        raise InputError(f"{checkpoint} cannot be read as a checkpoint ({error})") from error


def read_design(checkpoint: Path) -> dict[str, Any]:
    """What `Learner.build` said of the model in a checkpoint."""
    metadata = read_metadata(checkpoint)
    if DESIGN_KEY not in metadata:
        raise InputError(f"{checkpoint} was not written by `bench train`")
    return json.loads(metadata[DESIGN_KEY])
