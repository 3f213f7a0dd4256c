"""The tracker that all top-down models share: crop, heatmaps, flip test and decoding."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch

from faunabench.bench.core import InputError, Task, Tracks
from faunabench.bench.core.names import match_keypoints
from faunabench.bench.runtime.checkpoints import load_strictly
from faunabench.bench.runtime.configs import validate
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.learning import read_design
from faunabench.methods.topdown.checkpoints import (
    RELEASED_FLIP_ORDER,
    RELEASED_KEYPOINTS,
    is_ours,
    load_released,
)
from faunabench.methods.topdown.crops import Window
from faunabench.methods.topdown.heatmaps import decode, unmirror
from faunabench.methods.topdown.networks import PoseDesign, PoseNetwork

Sighting = tuple[int, np.ndarray, np.ndarray]
"""A frame's number, its picture, and its (animals, 4) boxes, NaN where there is none."""

_VISIBLE_FROM = 0.3
_BATCH_ON_CPU, _BATCH_ON_GPU = 8, 64


class Estimator:
    """Runs a pose network on the boxes of any number of frames.

    Args:
        flip_test: Whether to average the heatmaps with those of the mirrored crop.
    """

    def __init__(self, network: PoseNetwork, compute: Compute, flip_test: bool) -> None:
        self._network = for_inference(network, compute)
        self._design, self._compute, self._flip_test = network.design, compute, flip_test
        self._batch = _BATCH_ON_CPU if compute.device == "cpu" else _BATCH_ON_GPU

    def answers(self, task: Task, sightings: Iterable[Sighting]) -> Iterator[Tracks]:
        """Answer for those of the prompt's keypoints that the network knows by name."""
        design = self._design
        known = match_keypoints(task.prompt.keypoints, design.keypoints)
        if not known:
            raise InputError(
                f"the model knows none of these keypoints; it knows {', '.join(design.keypoints)}"
            )
        waiting: list[tuple[int, int, Window, np.ndarray]] = []
        for number, picture, boxes in sightings:
            for animal in np.flatnonzero(np.isfinite(boxes).all(axis=-1)).tolist():
                window = Window.around(boxes[animal], design.size)
                crop = window.cut(picture, design.size, design.alignment)
                waiting.append((number, animal, window, crop))
            if len(waiting) >= self._batch:
                yield self._answer(task, known, waiting)
                waiting = []
        if waiting:
            yield self._answer(task, known, waiting)

    def _answer(
        self, task: Task, known: dict[int, int], waiting: list[tuple[int, int, Window, np.ndarray]]
    ) -> Tracks:
        numbers, animals, windows, crops = zip(*waiting, strict=True)
        batches = torch.from_numpy(np.stack(crops)).split(self._batch)
        heatmaps = np.concatenate([self._heatmaps(batch) for batch in batches])
        grid, alignment = (heatmaps.shape[3], heatmaps.shape[2]), self._design.alignment
        cells, peaks = decode(heatmaps[:, list(known.values())], alignment, self._design.sigma)
        frames, rows = np.unique(numbers, return_inverse=True)
        tracks = Tracks.unanswered(frames, *task.prompt.shape)
        places = rows[:, None], np.array(animals)[:, None], list(known)
        tracks.points[places] = [
            window.from_grid(each, grid, alignment)
            for window, each in zip(windows, cells, strict=True)
        ]
        tracks.confidence[places] = peaks.clip(0, 1)
        tracks.visible[places] = peaks >= _VISIBLE_FROM
        return tracks

    @torch.inference_mode()
    def _heatmaps(self, crops: torch.Tensor) -> np.ndarray:
        crops = crops.to(self._compute.device)
        with self._compute.autocast():
            heatmaps = self._network(
                torch.cat([crops, crops.flip(2)]) if self._flip_test else crops
            )
        if self._flip_test:
            own, mirrored = heatmaps.chunk(2)
            heatmaps = (
                own + unmirror(mirrored, self._design.flip_order, self._design.alignment)
            ) / 2
        return heatmaps.numpy(force=True)


class TopDown:
    """Looks at each wanted frame alone, and ignores the prompt's positions.

    Args:
        checkpoint: From `bench train`, or one that was released for APTv2 or AP-10K.
        design: The fields of `PoseDesign`, for a released checkpoint. Ours carry their own.
    """

    def __init__(self, checkpoint: Path, compute: Compute, flip_test: bool, **design: Any) -> None:
        self._estimator = Estimator(load_pose_network(checkpoint, design), compute, flip_test)

    def track(self, task: Task) -> Iterator[Tracks]:
        return self._estimator.answers(task, in_given_boxes(task))


def in_given_boxes(task: Task) -> Iterator[Sighting]:
    """The wanted frames on which the task has a box."""
    assert task.boxes
    corners, wanted = task.boxes.corners, task.wanted_frames
    numbers = wanted[np.isfinite(corners[wanted]).all(axis=-1).any(axis=-1)]
    return zip(numbers.tolist(), task.frames.read(numbers), corners[numbers], strict=True)


def load_pose_network(checkpoint: Path, settings: dict[str, Any]) -> PoseNetwork:
    """Build the network that a checkpoint is for, which must be on the settings' backbone."""
    ours = is_ours(checkpoint)
    released = settings | {"keypoints": RELEASED_KEYPOINTS, "flip_order": RELEASED_FLIP_ORDER}
    design = validate(PoseDesign, read_design(checkpoint) if ours else released, checkpoint)
    if design.network != settings["network"]:
        raise InputError(f"{checkpoint} is for {design.network}, not {settings['network']}")
    network = PoseNetwork(design)
    (load_strictly if ours else load_released)(network, checkpoint)
    return network


def for_inference(network: torch.nn.Module, compute: Compute) -> Any:
    """The same module on the device, with its convolutions in the order that is quickest."""
    network = network.eval().requires_grad_(False).to(compute.device)
    return network.to(memory_format=torch.channels_last)
