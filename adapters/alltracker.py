"""AllTracker, which follows every pixel of a clip's first frame."""

from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from nets.alltracker import Net
from torch.nn import functional

from faunabench.bench.core import Task, Tracks, Transform, shrink_to_fit
from faunabench.bench.runtime.checkpoints import load_strictly
from faunabench.bench.runtime.devices import Compute

_SMALLEST_SIDE = 128  # its correlation pyramid shrinks by this much
_VISIBLE_FROM = 0.6


class AllTracker:
    """Reads the dense motion at each prompted point.

    Args:
        longer_side: Larger frames are shrunk to this. Memory grows with its fourth power.
        iterations: Of refinement.
    """

    def __init__(self, weights: Path, compute: Compute, longer_side: int, iterations: int) -> None:
        if longer_side < _SMALLEST_SIDE or iterations < 1:
            raise ValueError(f"longer_side must be at least {_SMALLEST_SIDE}, and iterations 1")
        self.model = Net(16, init_weights=False)
        load_strictly(self.model, weights)
        self.model.to(compute.device).eval()
        self._device, self._longer_side, self._iterations = compute.device, longer_side, iterations

    @torch.no_grad()
    def track(self, task: Task) -> Iterator[Tracks]:
        width, height = shrink_to_fit(task.frames.size, self._longer_side)
        size = max(width, _SMALLEST_SIDE), max(height, _SMALLEST_SIDE)
        to_working = Transform.resize(task.frames.size, size)
        ((numbers, pictures),) = task.frames.chunks(len(task.frames), size=size)
        video = torch.from_numpy(pictures).to(self._device).permute(0, 3, 1, 2)[None].float()
        # Upstream calls .cuda() whatever the device.
        with mock.patch.object(torch.Tensor, "cuda", lambda tensor: tensor.to(self._device)):
            motion, chances, *_ = self.model.forward_sliding(
                video, iters=self._iterations, sw=None, is_training=False
            )
        points = to_working(task.prompt.queries()[1])
        found = to_working.inverse(points + _read_at(motion[0], points))
        confidence = _read_at(chances[0], points).prod(axis=-1)
        yield task.prompt.answer(numbers, found, confidence, confidence >= _VISIBLE_FROM)


def _read_at(maps: torch.Tensor, points: np.ndarray) -> np.ndarray:
    """(T, N, channels) from (T, channels, height, width), bilinearly."""
    last = np.subtract(maps.shape[:1:-1], 1)
    grid = maps.new_tensor(2 * points / last - 1).expand(len(maps), 1, -1, 2)
    values = functional.grid_sample(maps, grid, padding_mode="border", align_corners=True)
    return values[:, :, 0].transpose(1, 2).cpu().numpy()
