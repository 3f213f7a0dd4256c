"""TAPNext, through upstream's torch port."""

from collections.abc import Iterator
from pathlib import Path

import torch
from tapnet.tapnext.tapnext_torch import TAPNext
from tapnet.tapnext.tapnext_torch_utils import restore_model_from_jax_checkpoint

from faunabench.adapters.tap import SquareClip
from faunabench.bench.core import InputError, Task, Tracks
from faunabench.bench.runtime.devices import Compute

_SIDE = 256


class TapNext:
    """Sees one frame at a time, and takes up each point on the frame where it is marked."""

    def __init__(self, weights: Path, compute: Compute) -> None:
        self.model = TAPNext(image_size=(_SIDE, _SIDE)).requires_grad_(False)
        # Upstream's reader copies tensor by tensor, so any that it passes over stay NaN.
        for parameter in self.model.parameters():
            parameter.fill_(torch.nan)
        try:
            restore_model_from_jax_checkpoint(self.model, str(weights))
        except (KeyError, ValueError, RuntimeError) as error:
            raise InputError(f"{weights} is for another model: {error}") from error
        for name, parameter in self.model.named_parameters():
            if parameter.isnan().any():
                raise InputError(f"{weights} has no values for {name}")
        self.model.to(compute.device).eval()
        self._device = compute.device

    @torch.no_grad()
    def track(self, task: Task) -> Iterator[Tracks]:
        clip = SquareClip(task, _SIDE, self._device)
        memory = {"query_points": clip.queries()}
        for numbers, video in clip.videos(1):
            y_and_x, _, visibility, state = self.model(video=video, **memory)
            memory = {"state": state}
            yield clip.answer(numbers, y_and_x[0].flip(-1), visibility[0, ..., 0].sigmoid())
