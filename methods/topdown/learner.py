"""What the training loop needs of a top-down model."""

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from faunabench.bench.runtime.configs import validate
from faunabench.bench.runtime.learning import Lesson, Outcome
from faunabench.bench.runtime.progress import Advance
from faunabench.methods.topdown.checkpoints import load_start
from faunabench.methods.topdown.examples import Augmentation, PoseBatch, PoseExamples
from faunabench.methods.topdown.heatmaps import decode, draw
from faunabench.methods.topdown.networks import PoseDesign, PoseNetwork, stages
from faunabench.methods.topdown.vit import Vit

_CORRECT_WITHIN = 0.04  # of the crop's longer side, which is 0.05 of the box's


class PoseLearner:
    """Trains heatmaps on augmented crops.

    Args:
        start: The pre-trained backbone or pose model.
        keep_head: Whether its head is kept too.
        frozen: So many of the backbone's stages or blocks, and its stem, are left unchanged.
        backbone_rate: The share of the head's rate at which the backbone learns.
        layer_decay: Each stage or block learns at this share of the next one's rate.
        flip_test: Plays no part in training.
        settings: The fields of `Augmentation`, and those of `PoseDesign` but for the skeleton.
    """

    def __init__(
        self,
        start: Path | None = None,
        keep_head: bool = False,
        frozen: int = 0,
        backbone_rate: float = 1,
        layer_decay: float = 1,
        flip_test: bool = True,
        **settings: Any,
    ) -> None:
        self._start, self.starts_whole = start, keep_head
        self._pace = frozen, backbone_rate, layer_decay
        changes = {x.name: settings.pop(x.name) for x in fields(Augmentation) if x.name in settings}
        self._changes = validate(Augmentation, changes, "settings")
        self._design = validate(
            PoseDesign, settings | {"keypoints": (), "flip_order": ()}, "settings"
        )

    def cache_megabytes(self, lessons: Sequence[Lesson]) -> float:
        return 0

    def examples(
        self, lessons: Sequence[Lesson], advance: Advance, *, training: bool
    ) -> PoseExamples:
        advance(len(lessons))
        return PoseExamples(lessons, self._design.size, self._design.alignment, self._changes)

    def build(self, lessons: Sequence[Lesson]) -> tuple[nn.Module, dict[str, Any]]:
        skeleton = lessons[0]
        design = replace(self._design, keypoints=skeleton.keypoints, flip_order=skeleton.flip_order)
        network = PoseNetwork(design)
        assert self._start
        load_start(network, self._start, head=self.starts_whole)
        set_pace(network.backbone, *self._pace)
        network.to(memory_format=torch.channels_last)
        return network, asdict(design)

    def loss(self, model: PoseNetwork, batch: PoseBatch) -> Outcome:
        design, device = model.design, next(model.parameters()).device
        outputs = model.outputs(batch.crops.to(device))
        grid = outputs.shape[3], outputs.shape[2]
        pairs = zip(batch.windows, batch.points, strict=True)
        cells = np.stack([window.to_grid(each, grid, design.alignment) for window, each in pairs])
        inside = ((cells >= -0.5) & (cells < np.array(grid) - 0.5)).all(axis=-1)
        # Classic decoding expects each peak on a whole cell.
        centres = np.nan_to_num(cells.round() if design.alignment == "classic" else cells)
        at = torch.as_tensor(centres, dtype=torch.float32, device=device)
        targets = draw(at, outputs.shape[2:], design.sigma).flatten(2)
        if design.softmax:
            shares = targets / targets.sum(-1, keepdim=True).clamp(min=1e-12)
            losses = -(shares * outputs.flatten(2).log_softmax(-1)).sum(-1)
        else:
            losses = (outputs.flatten(2) - targets).square().mean(-1)
        heatmaps = model.as_heatmaps(outputs.detach()).numpy(force=True)
        errors = np.linalg.norm(
            decode(heatmaps, design.alignment, design.sigma)[0] - cells, axis=-1
        )
        correct = inside & (errors <= _CORRECT_WITHIN * max(grid))
        loss = (losses * torch.as_tensor(inside, device=device)).mean()
        return Outcome(loss, int(correct.sum()), int(inside.sum()))


def set_pace(backbone: nn.Module, frozen: int, rate: float, layer_decay: float) -> None:
    """Freeze the stem and the first so many stages, and slow the others from last to first."""
    parts = [[x for module in part for x in module.parameters()] for part in stages(backbone)]
    if isinstance(backbone, Vit):
        parts[0] += backbone.parameters(recurse=False)
    for depth, parameters in enumerate(parts):
        for parameter in parameters:
            parameter.requires_grad_(not frozen or depth > frozen)
            parameter.rate_share = rate * layer_decay ** (len(parts) - depth)  # type: ignore[attr-defined]
