"""TAPIR, BootsTAPIR and its causal form, through upstream's torch port."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tapnet.torch.tapir_model import TAPIR

from faunabench.adapters.tap import SquareClip
from faunabench.bench.core import Task, Tracks
from faunabench.bench.runtime.checkpoints import load_strictly
from faunabench.bench.runtime.devices import Compute


class Tapir:
    """Sees a whole clip at once.

    Args:
        side: Frames are squashed to this square. Above 256, the model adds refinement passes.
        architecture: Upstream's own arguments.
    """

    def __init__(self, weights: Path, compute: Compute, side: int, **architecture: Any) -> None:
        if side < 256 or side % 8:
            raise ValueError("side must be a multiple of 8, from 256")
        self.model = TAPIR(**architecture)
        load_strictly(self.model, weights)
        self.model.to(compute.device).eval()
        self._side, self._device = side, compute.device

    @torch.no_grad()
    def track(self, task: Task) -> Iterator[Tracks]:
        clip = SquareClip(task, self._side, self._device)
        ((numbers, video),) = clip.videos(len(task.frames))
        yield _answer(clip, numbers, self.model(video, clip.queries()))


class CausalTapir(Tapir):
    """Sees one frame at a time, from the prompted one."""

    def __init__(self, weights: Path, compute: Compute, side: int, **architecture: Any) -> None:
        super().__init__(weights, compute, side, use_casual_conv=True, **architecture)

    @torch.no_grad()
    def track(self, task: Task) -> Iterator[Tracks]:
        clip, model = SquareClip(task, self._side, self._device), self.model
        queries, features, context = clip.queries(), None, None
        for numbers, video in clip.videos(1):
            grids = model.get_feature_grids(video, is_training=False)
            if features is None:
                features = model.get_query_features(
                    video, is_training=False, query_points=queries, feature_grids=grids
                )
                levels = len(features.resolutions) - 1
                context = [
                    {name: value.to(self._device) for name, value in level.items()}
                    for level in model.construct_initial_causal_state(queries.shape[1], levels)
                ]
            found = model.estimate_trajectories(
                video.shape[-3:-1],
                is_training=False,
                feature_grids=grids,
                query_features=features,
                query_points_in_video=None,
                query_chunk_size=64,
                causal_context=context,
                get_causal_context=True,
            )
            context = found.pop("causal_context")
            yield _answer(clip, numbers, {name: rounds[-1] for name, rounds in found.items()})


def _answer(clip: SquareClip, numbers: np.ndarray, found: dict[str, torch.Tensor]) -> Tracks:
    """Upstream puts points before frames, and its two logits rise as a point gets less sure."""
    chance = torch.sigmoid(-found["occlusion"][0]) * torch.sigmoid(-found["expected_dist"][0])
    return clip.answer(numbers, found["tracks"][0].transpose(0, 1), chance.T)
