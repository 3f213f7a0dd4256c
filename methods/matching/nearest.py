"""The unsupervised route of "Promptable Animal Pose Tracking Across Species", equations 1 to 3."""

from collections.abc import Iterator

import numpy as np
import torch

from faunabench.bench.core import Task, Tracks, Transform
from faunabench.methods.backbones.interface import Backbone
from faunabench.methods.matching.similarity import EnlargedGrid

# Pixels that go through the backbone at once, and similarities that are held at once.
_CPU_BUDGETS = 8 * 224**2, 2**21
_GPU_BUDGETS = 64 * 224**2, 2**27


class NearestNeighbour:
    """Moves each keypoint to the pixel whose feature is most like its own on the prompted frame.

    Args:
        backbone: Supplies the features.
        side: Frames are squashed to a square of this many pixels, and features enlarged to it.
    """

    def __init__(self, backbone: Backbone, side: int) -> None:
        if not 0 < side <= 2048 or side % backbone.stride:
            raise ValueError(f"side must be a multiple of {backbone.stride}, up to 2048")
        self._backbone = backbone
        self._size = side, side
        cells = side // backbone.stride
        self._grid = EnlargedGrid((cells, cells), self._size, backbone.device)
        budgets = _CPU_BUDGETS if backbone.device.type == "cpu" else _GPU_BUDGETS
        self._batch, self._maps = (max(1, budget // side**2) for budget in budgets)

    @torch.inference_mode()
    def track(self, task: Task) -> Iterator[Tracks]:
        to_square = Transform.resize(task.frames.size, self._size)
        pixels = to_square(task.prompt.queries()[1]).round().clip(0, self._size[0] - 1)
        reference = task.prompt.frames[0]
        order = np.append(reference, np.setdiff1d(task.wanted_frames, reference))
        queries = None
        for numbers, pictures in task.frames.chunks(self._batch, order, self._size):
            features = self._backbone.features(pictures)
            if queries is None:
                where = torch.as_tensor(pixels.astype(np.int64), device=features.device)
                queries = self._grid.describe(features[0], where)
            points, cosines = self._match(features, queries)
            yield task.prompt.answer(numbers, to_square.inverse(points), cosines.clip(0, 1))

    def _match(
        self, features: torch.Tensor, queries: torch.Tensor
    ) -> tuple[np.ndarray, np.ndarray]:
        points = features.new_empty(len(features), len(queries), 2)
        cosines = features.new_empty(len(features), len(queries))
        frames_at_once = max(1, self._maps // len(queries))
        for start in range(0, len(features), frames_at_once):
            for first in range(0, len(queries), self._maps):
                part = slice(start, start + frames_at_once), slice(first, first + self._maps)
                points[part], cosines[part] = self._grid.best_matches(
                    features[part[0]], queries[part[1]]
                )
        return points.cpu().numpy(), cosines.cpu().numpy()
