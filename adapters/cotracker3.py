"""CoTracker3, offline and online."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from faunabench.bench.core import Task, Tracks
from faunabench.bench.runtime.checkpoints import load_strictly
from faunabench.bench.runtime.devices import Compute


class _CoTracker:
    """Upstream's predictor, given pictures and points that are already at its working size."""

    def __init__(self, predictor: str, weights: Path, compute: Compute, **options: Any) -> None:
        # Importing upstream seeds torch's generator.
        with torch.random.fork_rng():
            import cotracker.predictor

        self.predictor = getattr(cotracker.predictor, predictor)(checkpoint=None, **options)
        load_strictly(self.predictor.model, weights)
        self.predictor.to(compute.device).eval()
        self._device = compute.device
        self._shape = tuple(self.predictor.interp_shape)

    def pictures(self, task: Task) -> Iterator[torch.Tensor]:
        """(3, height, width) each, stretched as upstream would but one at a time, for memory."""
        for picture in task.frames:
            planes = torch.from_numpy(picture).to(self._device).permute(2, 0, 1)[None].float()
            yield functional.interpolate(planes, self._shape, mode="bilinear", align_corners=True)[
                0
            ]

    def scale(self, task: Task) -> np.ndarray:
        """From the frames' x and y to the working size's, corner pixel to corner pixel."""
        return np.subtract(self._shape[::-1], 1) / np.subtract(task.frames.size, 1).clip(min=1)

    def queries(self, task: Task) -> torch.Tensor:
        """(1, N, 3) frame, x and y."""
        starts, points = task.prompt.queries()
        rows = np.column_stack([starts, points * self.scale(task)])
        return torch.tensor(rows[None], dtype=torch.float32, device=self._device)

    def answer(self, task: Task, first: int, points: torch.Tensor, visible: torch.Tensor) -> Tracks:
        """Tracks from (1, T, N, 2) and (1, T, N), which begin on frame `first`."""
        frames = first + np.arange(points.shape[1])
        found = points[0].cpu().numpy() / self.scale(task)
        return task.prompt.answer(frames, found, visible=visible[0].cpu().numpy())


class Offline(_CoTracker):
    """Sees a whole clip at once."""

    def __init__(self, weights: Path, compute: Compute) -> None:
        super().__init__("CoTrackerPredictor", weights, compute, offline=True, window_len=60)

    @torch.no_grad()
    def track(self, task: Task) -> Iterator[Tracks]:
        video = torch.stack(list(self.pictures(task)))[None]
        # The backward pass doubles the time, and changes only the frames before a prompt.
        backward = bool(task.prompt.queries()[0].any())
        found = self.predictor(video, queries=self.queries(task), backward_tracking=backward)
        yield self.answer(task, 0, *found)


class Online(_CoTracker):
    """Slides a window of 16 frames forwards, 8 at a time."""

    def __init__(self, weights: Path, compute: Compute) -> None:
        super().__init__("CoTrackerOnlinePredictor", weights, compute, window_len=16)

    @torch.no_grad()
    def track(self, task: Task) -> Iterator[Tracks]:
        step, start, window = self.predictor.step, 0, []
        for count, picture in enumerate(self.pictures(task), 1):
            window.append(picture)
            is_last = count == len(task.frames)
            if len(window) < 2 * step and not is_last:
                continue
            video = torch.stack(window)[None]
            if start == 0:
                self.predictor(video, is_first_step=True, queries=self.queries(task))
            points, visible = self.predictor(video)
            # The next window revises the second half of this one.
            settled = slice(start, None if is_last else start + step)
            yield self.answer(task, start, points[:, settled], visible[:, settled])
            start, window = start + step, window[step:]
