"""ViTTrack and ViTPoseTrack as trackers."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from faunabench.bench.core import InputError, Task, Tracks
from faunabench.bench.runtime.boxes import CORNERS
from faunabench.bench.runtime.checkpoints import load_strictly
from faunabench.bench.runtime.configs import validate
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.learning import read_design
from faunabench.methods.boxes.following import BoxTracker
from faunabench.methods.boxes.network import HeadDesign, TrackingNetwork, square_around, within
from faunabench.methods.topdown.crops import Window
from faunabench.methods.topdown.estimator import Estimator, for_inference, in_given_boxes
from faunabench.methods.topdown.networks import VITS, PoseDesign, PoseNetwork, normalised
from faunabench.methods.topdown.vit import Vit

_SMALLEST_SIDE = 4


@dataclass(frozen=True, eq=False)
class _Target:
    template: torch.Tensor
    boxes: deque[np.ndarray]  # the latest first


class VitTrack(BoxTracker[_Target]):
    """Matches the first box's features with those around the last box."""

    def __init__(self, checkpoint: Path, compute: Compute, network: str) -> None:
        design = read_design(checkpoint)
        if design.get("network") != network or "tracking" not in design:
            raise InputError(f"{checkpoint} is not a tracker on {network}")
        model, self._pose = build_networks(design, checkpoint)
        load_strictly(model, checkpoint)
        self._model: TrackingNetwork = for_inference(model, compute)
        self._compute, self._design = compute, model.tracking_head.design

    @torch.inference_mode()
    def begin(self, picture: np.ndarray, box: np.ndarray) -> _Target:
        design = self._design
        window = square_around(box, design.template_factor)
        template = self._features(picture, [window], design.template)[0]
        return _Target(template, deque([box] * design.history, design.history))

    @torch.inference_mode()
    def find(self, picture: np.ndarray, targets: Sequence[_Target]) -> np.ndarray:
        head, design = self._model.tracking_head, self._design
        windows = [square_around(each.boxes[0], design.search_factor) for each in targets]
        pairs = list(zip(windows, targets, strict=True))
        history = np.stack([within(window, np.array(each.boxes)) for window, each in pairs])
        search = self._features(picture, windows, design.search)
        templates = torch.stack([each.template for each in targets])
        with self._compute.autocast():
            proposals = head(templates, search, torch.from_numpy(history).float().to(search.device))
        found = head.choose(*proposals).numpy(force=True).astype(float)
        size = np.array(picture.shape[1::-1])
        for row, (window, target) in zip(found, pairs, strict=True):
            low, high = window.from_grid(row[:4].reshape(2, 2) - 0.5, (1, 1))
            # A lost box must neither leave the picture nor shrink or grow without end.
            centre = ((low + high) / 2).clip(0, size)
            sides = (high - low).clip(_SMALLEST_SIDE, 2 * size.max() + _SMALLEST_SIDE)
            row[:4] = *(centre - sides / 2), *(centre + sides / 2)
            target.boxes.appendleft(row[:4].copy())
        return found

    def _features(self, picture: np.ndarray, windows: list[Window], side: int) -> torch.Tensor:
        crops = torch.from_numpy(np.stack([each.cut(picture, (side, side)) for each in windows]))
        with self._compute.autocast():
            maps = self._model.backbone(normalised(crops.to(self._compute.device)))
        return maps.flatten(2).mT


class VitPoseTrack(VitTrack):
    """Finds the keypoints in the boxes that it tracks, or in those that it is given."""

    def __init__(self, checkpoint: Path, compute: Compute, network: str, flip_test: bool) -> None:
        super().__init__(checkpoint, compute, network)
        if self._pose is None:
            raise InputError(f"{checkpoint} has no pose head")
        self._estimator = Estimator(self._pose, compute, flip_test)

    def track(self, task: Task) -> Iterator[Tracks]:
        if task.prompt.keypoints == CORNERS:
            return super().track(task)
        if task.boxes:
            return self._estimator.answers(task, in_given_boxes(task))
        wanted = set(task.wanted_frames.tolist())
        followed = self.follow(task)
        sightings = ((at, picture, found[:, :4]) for at, picture, found in followed if at in wanted)
        return self._estimator.answers(task, sightings)


def build_networks(
    design: dict[str, Any], origin: object
) -> tuple[TrackingNetwork, PoseNetwork | None]:
    """The tracker and, if the design is also a `PoseDesign`, the pose network that shares its ViT.

    Args:
        design: With the ViT's name under `network`, and a `HeadDesign` under `tracking`.
        origin: Named in errors.
    """
    head = validate(HeadDesign, design["tracking"], origin)
    if design["network"] not in VITS:
        raise InputError(f"{origin}: a tracker's network must be one of {', '.join(VITS)}")
    if "keypoints" not in design:
        vit = Vit(VITS[design["network"]], (head.search, head.search))
        return TrackingNetwork(vit, head, None), None
    fields = {name: value for name, value in design.items() if name != "tracking"}
    pose = PoseNetwork(validate(PoseDesign, fields, origin))
    assert isinstance(pose.backbone, Vit)
    return TrackingNetwork(pose.backbone, head, pose.keypoint_head), pose
