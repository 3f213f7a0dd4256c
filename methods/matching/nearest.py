"""The unsupervised route of "Promptable Animal Pose Tracking Across Species", equations 1 to 6."""

from collections.abc import Iterator

import numpy as np
import torch

from faunabench.bench.core import Task, Tracks, Transform
from faunabench.methods.backbones.interface import Backbone
from faunabench.methods.matching.drift import SearchRegions
from faunabench.methods.matching.similarity import EnlargedGrid

# Pixels that go through the backbone at once, and similarities that are held at once.
_CPU_BUDGETS = 8 * 224**2, 2**21
_GPU_BUDGETS = 64 * 224**2, 2**27


class NearestNeighbour:
    """Moves each keypoint to the pixel whose feature is most like its own on the prompted frame.

    Given boxes, it searches only those in which the keypoint's animal may be.

    Args:
        backbone: Supplies the features.
        side: Frames are squashed to a square of this many pixels, and features enlarged to it.
        own_box: Trust the boxes' identities, instead of pairing them by their centres.
    """

    def __init__(self, backbone: Backbone, side: int, own_box: bool = False) -> None:
        if not 0 < side <= 2048 or side % backbone.stride:
            raise ValueError(f"side must be a multiple of {backbone.stride}, up to 2048")
        self._backbone, self._side, self._own_box = backbone, side, own_box
        budgets = _CPU_BUDGETS if backbone.device.type == "cpu" else _GPU_BUDGETS
        self._batch, self._maps = (max(1, budget // side**2) for budget in budgets)

    @torch.inference_mode()
    def track(self, task: Task) -> Iterator[Tracks]:
        backbone, size = self._backbone.for_species(task.prompt.species), (self._side, self._side)
        to_square = Transform.resize(task.frames.size, size)
        marks, reference = task.prompt.queries()[1], task.prompt.frames[0]
        pixels = to_square(marks).round().clip(0, self._side - 1).astype(np.int64)
        regions = None
        if task.boxes:
            columns, rows = to_square.inverse(np.arange(self._side)[:, None]).T
            owners = np.nonzero(task.prompt.marked[0])[0] if self._own_box else None
            regions = SearchRegions(task.boxes.corners[reference], marks, columns, rows, owners)
        order = np.append(reference, np.setdiff1d(task.wanted_frames, reference))
        for numbers, pictures in task.frames.chunks(self._batch, order, size):
            features = backbone.features(pictures)
            if numbers[0] == reference:
                grid = EnlargedGrid((features.shape[1], features.shape[2]), size, features.device)
                queries = grid.describe(features[0], torch.as_tensor(pixels).to(features.device))
            points = features.new_empty(len(features), len(queries), 2)
            cosines = features.new_empty(len(features), len(queries))
            for frames, keypoints in self._parts(len(features), len(queries)):
                allowed = None
                if regions and task.boxes:
                    boxes = task.boxes.corners[numbers[frames]]
                    allowed = regions.masks(boxes, keypoints, features.device)
                points[frames, keypoints], cosines[frames, keypoints] = grid.best_matches(
                    features[frames], queries[keypoints], allowed
                )
            found = to_square.inverse(points.cpu().numpy())
            yield task.prompt.answer(numbers, found, cosines.cpu().numpy().clip(0, 1))

    def _parts(self, frames: int, keypoints: int) -> Iterator[tuple[slice, slice]]:
        """Frames and keypoints whose similarity maps fit the budget together."""
        frames_at_once = max(1, self._maps // keypoints)
        for start in range(0, frames, frames_at_once):
            for first in range(0, keypoints, self._maps):
                yield slice(start, start + frames_at_once), slice(first, first + self._maps)
