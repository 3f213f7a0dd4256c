"""What the training loop needs of ViTTrack and ViTPoseTrack."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from faunabench.bench.runtime.configs import validate
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.runtime.feature_store import FeatureStore
from faunabench.bench.runtime.learning import Lesson, Outcome
from faunabench.bench.runtime.progress import Advance
from faunabench.bench.runtime.source_digest import digest_source
from faunabench.bench.runtime.weight_digests import digest_weights
from faunabench.methods.boxes.examples import Sight, TrackingBatch, TrackingExamples
from faunabench.methods.boxes.network import HeadDesign, TrackingNetwork, overlap
from faunabench.methods.boxes.vittrack import build_networks
from faunabench.methods.topdown.checkpoints import load_backbone
from faunabench.methods.topdown.estimator import load_pose_network
from faunabench.methods.topdown.learner import set_pace
from faunabench.methods.topdown.networks import VITS, normalised
from faunabench.methods.topdown.vit import Vit

_BOX_WEIGHT, _IOU_WEIGHT = 5, 2
_MISS_WEIGHT = 0.75  # the varifocal loss's α
_CENTRAL_SHARE = 0.7  # of a box's sides, within which patches learn to propose it
# What the configs released with APTv2 say of ViTPose, whose checkpoints do not.
_RELEASED_VITPOSE = {
    "size": (192, 256),
    "deconvolutions": (256, 256),
    "alignment": "udp",
    "sigma": 2,
    "softmax": False,
}


class TrackLearner:
    """Trains the tracking head and the later blocks of a ViT of its own: ViTTrack.

    Args:
        start: The pre-trained ViT.
        frozen: So many of its blocks are left unchanged.
        backbone_rate: The share of the rate at which the others learn.
        views: Fixed search regions for each box, whose frozen features are cached. 0 fixes none.
        head: The fields of `HeadDesign`.
    """

    def __init__(
        self,
        compute: Compute,
        network: str,
        start: Path | None = None,
        frozen: int = 0,
        backbone_rate: float = 0.1,
        views: int = 0,
        **head: Any,
    ) -> None:
        self._start, self._compute, self._network = start, compute, network
        self._frozen, self._backbone_rate = min(frozen, VITS[network].depth), backbone_rate
        if views < 0 or frozen < 0 or (views and not frozen):
            raise ValueError("views needs frozen blocks, and neither may be negative")
        self._views, self._store = views, FeatureStore()
        self._design = validate(HeadDesign, head, "settings")

    def cache_megabytes(self, lessons: Sequence[Lesson]) -> float:
        shape, boxes = VITS[self._network], sum(int((each.sizes > 0).sum()) for each in lessons)
        patches = self._views * (self._design.search / shape.patch) ** 2
        return 2 * boxes * patches * shape.width / 1e6

    def examples(
        self, lessons: Sequence[Lesson], advance: Advance, *, training: bool
    ) -> TrackingExamples:
        advance(len(lessons))
        assert self._start
        made_by = digest_weights([self._start]), digest_source(__name__), asdict(self._compute)
        features = digest_values(made_by, self._frozen, self._design.search, type(self).__name__)
        return TrackingExamples(lessons, self._design, self._views, features)

    def build(self, lessons: Sequence[Lesson]) -> tuple[nn.Module, dict[str, Any]]:
        size = self._design.search, self._design.search
        design = {"network": self._network, "size": size, "tracking": asdict(self._design)}
        model, _ = build_networks(design, "settings")
        assert self._start
        load_backbone(model.backbone, self._start)
        set_pace(model.backbone, self._frozen, self._backbone_rate, layer_decay=1)
        return model, design

    def loss(self, model: TrackingNetwork, batch: TrackingBatch) -> Outcome:
        """Its score is the mean IoU."""
        head = model.tracking_head
        history, truth = (
            torch.from_numpy(each).float().to(self._compute.device)
            for each in (batch.history, batch.boxes[:, None])
        )
        features = (self._features(model.backbone, x) for x in (batch.templates, batch.searches))
        logits, boxes = head(*features, history)
        middle, sides = (truth[..., :2] + truth[..., 2:]) / 2, truth[..., 2:] - truth[..., :2]
        distances = (2 * (head.centres - middle).abs() / sides).amax(dim=-1)
        # The nearest patch always counts, however small the box.
        own = distances <= distances.amin(dim=1, keepdim=True).clamp(min=_CENTRAL_SHARE)
        iou, generalised = overlap(boxes, truth)
        misfit = _BOX_WEIGHT * (boxes - truth).abs().mean(-1) + _IOU_WEIGHT * (1 - generalised)
        targets = iou.detach() * own
        weights = torch.where(own, targets, _MISS_WEIGHT * logits.detach().sigmoid().square())
        scoring = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        loss = ((weights * scoring + own * misfit).sum(dim=1) / own.sum(dim=1)).mean()
        chosen = head.choose(logits.detach(), boxes.detach())[:, :4]
        return Outcome(loss, overlap(chosen, truth[:, 0])[0].sum().item(), len(truth))

    def _features(self, vit: Vit, sights: list[Sight]) -> torch.Tensor:
        device, depth = self._compute.device, self._frozen
        vit.blocks[:depth].eval()
        crops = [each.content for each in sights if isinstance(each.content, np.ndarray)]
        fresh = (
            vit.begin(normalised(torch.from_numpy(np.stack(crops)).to(device)), depth)
            if crops
            else ()
        )
        if not self._views:
            return vit.finish(torch.stack(list(fresh)), depth)
        computed, tokens = iter(fresh), []
        for sight in sights:
            content = sight.content
            if not isinstance(content, bytes):
                content = next(computed).half().numpy(force=True).tobytes()
                self._store.put(str(sight.key), content)
            tokens.append(np.frombuffer(content, np.float16).reshape(-1, vit.shape.width))
        return vit.finish(torch.from_numpy(np.stack(tokens)).to(device).float(), depth)


class PoseTrackLearner(TrackLearner):
    """Trains only the tracking head, on the ViT of a finished ViTPose: ViTPoseTrack.

    Args:
        flip_test: Plays no part in training.
        settings: Their `start` is that ViTPose, from `bench train` or as released.
    """

    def __init__(
        self, compute: Compute, network: str, flip_test: bool = True, **settings: Any
    ) -> None:
        super().__init__(compute, network, frozen=VITS[network].depth, **settings)

    def build(self, lessons: Sequence[Lesson]) -> tuple[nn.Module, dict[str, Any]]:
        assert self._start
        pose = load_pose_network(self._start, _RELEASED_VITPOSE | {"network": self._network})
        pose.requires_grad_(False)
        assert isinstance(pose.backbone, Vit)
        model = TrackingNetwork(pose.backbone, self._design, pose.keypoint_head)
        return model, asdict(pose.design) | {"tracking": asdict(self._design)}
