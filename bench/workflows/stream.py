"""Tracking frames as they arrive, such as a camera's."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from faunabench.bench.core import InputError, Prompt, Tracks
from faunabench.bench.core.tracker import LiveTracker
from faunabench.bench.media.reader import ArrayFrames
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.tracking.session import loaded
from faunabench.bench.workflows.prompts import PromptSource, check_fit, open_prompt
from faunabench.bench.workflows.ready import MethodChoice, ready_method


def stream(
    pictures: Iterable[np.ndarray],
    prompt: PromptSource,
    *,
    method: str = "follow-fast",
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    precision: str = "auto",
    runtime: str = "auto",
    progress: Progress = SILENT,
) -> Iterator[Tracks]:
    """Yield each picture's answers before reading the next. The other arguments are `track`'s.

    Args:
        pictures: (height, width, 3) uint8 RGB, numbered from 0. Those before an animal's first
            prompted frame get no answer for it.
    """
    marks, origin = open_prompt(prompt)
    prepared = ready_method(
        MethodChoice(method, settings or {}, device, precision, runtime), progress
    )
    with loaded(prepared) as ready:
        if not isinstance(ready.tracker, LiveTracker):
            raise InputError(f"{prepared.record.name} cannot follow live frames; follow-fast can")
        yield from ready.tracker.stream(_checked(pictures, marks, origin), marks)


def _checked(pictures: Iterable[np.ndarray], prompt: Prompt, origin: str) -> Iterator[np.ndarray]:
    first_size = None
    for number, picture in enumerate(pictures):
        size = ArrayFrames(np.asarray(picture)[None]).size
        if first_size is None:
            first_size = size
            check_fit(prompt, size, math.inf, origin)
        if size != first_size:
            raise InputError(
                f"frame {number} is {size[0]}×{size[1]} pixels, unlike those before it"
            )
        # Cameras reuse their buffers, and a tracker may keep a picture.
        yield np.array(picture, order="C")
