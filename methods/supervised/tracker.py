"""Tracking with a trained model: each frame is matched to the prompted one."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from faunabench.bench.core import Prompt, Task, Tracks
from faunabench.bench.core.names import match_keypoints
from faunabench.bench.runtime.checkpoints import load_strictly
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.learning import read_design
from faunabench.bench.runtime.networks import sparing_threads
from faunabench.methods.backbones.interface import Backbone
from faunabench.methods.supervised.model import Design, Model, to_unit_square

_FRAMES_AT_ONCE = 8
_KEYPOINTS_AT_ONCE = 512


class Supervised:
    """Tracks any keypoints. Those that it was trained on, by name, also prompt its encoder."""

    def __init__(self, backbone: Backbone, compute: Compute, checkpoint: Path) -> None:
        self._backbone, self._compute = backbone, compute
        model = Model(Design(**read_design(checkpoint)))
        load_strictly(model, checkpoint)
        self._model = model.eval().to(backbone.device)

    @torch.inference_mode()
    def track(self, task: Task) -> Iterator[Tracks]:
        backbone, model = self._backbone.for_species(task.prompt.species), self._model
        to_unit, first = to_unit_square(task.frames.size), task.prompt.frames[0]
        marks, queries = (
            torch.as_tensor(to_unit(points), dtype=torch.float32, device=backbone.device)[None]
            for points in (self._by_channel(task.prompt), task.prompt.queries()[1])
        )
        order = np.append(first, np.setdiff1d(task.wanted_frames, first))
        for numbers, pictures in task.frames.chunks(
            _FRAMES_AT_ONCE, order, (model.design.side,) * 2
        ):
            features = backbone.features(pictures)
            with self._compute.autocast(), sparing_threads(self._compute):
                targets = model.project(features)
                if numbers[0] == first:
                    reference = model.modulate(targets[:1], marks)
                found = [
                    model(reference.expand_as(targets), targets, some.expand(len(targets), -1, -1))
                    for some in queries.split(_KEYPOINTS_AT_ONCE, dim=1)
                ]
            points = _joined([each.points for each in found])
            in_view = _joined([each.visibility.sigmoid() for each in found])
            certainty = _joined([each.certainty for each in found])
            confidence = (in_view * certainty).clip(0, 1)
            yield task.prompt.answer(numbers, to_unit.inverse(points), confidence, in_view >= 0.5)

    def _by_channel(self, prompt: Prompt) -> np.ndarray:
        """(animals, channels, 2), NaN for the channels that the prompt has no keypoint for."""
        channels = self._model.design.keypoints
        matches = match_keypoints(channels, prompt.keypoints)
        marks = np.full((len(prompt.individuals), len(channels), 2), np.nan)
        marks[:, list(matches)] = prompt.points[0][:, list(matches.values())]
        return marks


def _joined(parts: list[torch.Tensor]) -> np.ndarray:
    return torch.cat(parts, dim=1).cpu().numpy()
