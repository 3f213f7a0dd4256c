"""The conventions that the models of DeepMind's TAP repository share."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from faunabench.bench.core import Task, Tracks, Transform


@dataclass(frozen=True)
class SquareClip:
    """A task on frames squashed to a square, where the first pixel's centre is at (0.5, 0.5).

    TAPIR accepts other shapes, but its sampler divides both axes by the height.
    """

    task: Task
    side: int
    device: str

    @property
    def _to_square(self) -> Transform:
        return Transform.resize(self.task.frames.size, (self.side, self.side))

    def videos(self, length: int) -> Iterator[tuple[np.ndarray, torch.Tensor]]:
        """Frame numbers, and (1, T, side, side, 3) RGB from -1 to 1, `length` frames at a time."""
        for numbers, pictures in self.task.frames.chunks(length, size=(self.side, self.side)):
            yield numbers, torch.from_numpy(pictures).to(self.device)[None].float() / 255 * 2 - 1

    def queries(self) -> torch.Tensor:
        """(1, N, 3) frame, y and x."""
        starts, points = self.task.prompt.queries()
        rows = np.column_stack([starts, self._to_square(points)[:, ::-1] + 0.5])
        return torch.tensor(rows[None], dtype=torch.float32, device=self.device)

    def answer(self, numbers: np.ndarray, points: torch.Tensor, chance: torch.Tensor) -> Tracks:
        """Tracks from (T, N, 2) x and y in the square, and the (T, N) chance of being visible."""
        found = self._to_square.inverse(points.cpu().numpy() - 0.5)
        confidence = chance.cpu().numpy()
        return self.task.prompt.answer(numbers, found, confidence, confidence > 0.5)
