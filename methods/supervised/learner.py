"""Training the supervised route on pairs of labelled frames, from cached features."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from faunabench.bench.runtime.learning import Lesson, Outcome
from faunabench.bench.runtime.progress import Advance
from faunabench.methods.backbones.cache import cached
from faunabench.methods.backbones.interface import Backbone
from faunabench.methods.supervised.matcher import log_bumps, softmax
from faunabench.methods.supervised.model import Design, Model, to_unit_square

_FRAMES_AT_ONCE = 8
_CORRECT_WITHIN = 0.1  # of the animal's box
_TARGET_WIDTH = 0.5  # in matching cells
_SQUARED_WEIGHT, _VISIBILITY_WEIGHT = 100, 0.5


@dataclass(frozen=True, eq=False)
class Batch:
    """B pairs, padded to the same number of animals.

    Attributes:
        features: (B, 2, rows, columns, channels) of the prompted frame and the target.
        points: (B, 2, animals, K, 2) from -1 to 1, NaN where not visible.
        tolerances: (B, animals, 1, 2) the error along each axis that is still correct.
    """

    features: torch.Tensor
    points: torch.Tensor
    tolerances: torch.Tensor


class PairLearner:
    """See `Design` for the other settings.

    Args:
        tokens: The most along each side; finer features are pooled.
        any_reference: Prompt any labelled frame, rather than each clip's first as in testing.
    """

    def __init__(
        self, backbone: Backbone, side: int, tokens: int, any_reference: bool, **design: Any
    ) -> None:
        if side % backbone.stride:
            raise ValueError(f"side must be a multiple of {backbone.stride}")
        self._backbone, self._side, self._tokens = cached(backbone), side, tokens
        self._any_reference, self._design = any_reference, design

    @cached_property
    def _feature_shape(self) -> torch.Size:
        return self._backbone.features(np.zeros((1, self._side, self._side, 3), np.uint8)).shape[1:]

    def cache_megabytes(self, lessons: Sequence[Lesson]) -> float:
        return sum(len(each.numbers) for each in lessons) * 2e-6 * self._feature_shape.numel()

    def examples(self, lessons: Sequence[Lesson], advance: Advance, *, training: bool) -> "Pairs":
        clips = []
        for lesson in lessons:
            clips.append(_Clip(lesson, self._backbone, self._side))
            advance(1)
        return Pairs(clips, self._any_reference)

    def build(self, lessons: Sequence[Lesson]) -> tuple[Model, dict[str, Any]]:
        rows, _, channels = self._feature_shape
        pooling = -(-rows // self._tokens)
        design = Design(list(lessons[0].keypoints), self._side, channels, pooling, **self._design)
        return Model(design), asdict(design)

    def loss(self, model: Model, batch: Batch) -> Outcome:
        """Equation 14, RoMa v2's likelihood of the true cell, and the visibility."""
        grids = model.project(batch.features.flatten(0, 1)).unflatten(0, (-1, 2))
        marks, truth = batch.points.flatten(2, 3).unbind(1)
        asked = marks[..., 0].isfinite()
        scored = asked & truth[..., 0].isfinite()
        reference = model.modulate(grids[:, 0], batch.points[:, 0])
        hint = truth.nan_to_num() if model.training else None
        found = model(reference, grids[:, 1], marks.nan_to_num(), hint)

        errors = found.points - truth.nan_to_num()
        width = _TARGET_WIDTH * 2 / len(found.cells) ** 0.5
        cells = softmax(log_bumps(truth[scored], found.cells, width))
        likelihood = functional.cross_entropy(found.logits[scored], cells, reduction="sum")
        located = _SQUARED_WEIGHT * errors[scored].square().sum() + likelihood
        in_view = functional.binary_cross_entropy_with_logits(
            found.visibility[asked], scored[asked].float(), reduction="sum"
        )
        relative = errors.view_as(batch.points[:, 1]) / batch.tolerances
        correct = (relative.norm(dim=-1).flatten(1) <= 1) & scored
        count = int(scored.sum())
        loss = (located + _VISIBILITY_WEIGHT * in_view) / max(count, 1)
        return Outcome(loss, int(correct.sum()), count)


class _Clip:
    """A lesson whose labelled frames' features are in the cache, or are computed again."""

    def __init__(self, lesson: Lesson, backbone: Backbone, side: int) -> None:
        self._lesson, self._size = lesson, (side, side)
        self._backbone = cached(backbone).for_species(lesson.species)
        self._keys: list[str] = []
        for _, pictures in lesson.frames.chunks(_FRAMES_AT_ONCE, lesson.numbers, self._size):
            keys = [self._backbone.key(picture) for picture in pictures]
            if self._backbone.store.cap_bytes and not all(x in self._backbone.store for x in keys):
                self._backbone.features(pictures)
            self._keys += keys
        to_unit = to_unit_square(lesson.frames.size)
        self.rows = np.flatnonzero(lesson.visible.any(axis=(1, 2)))
        self.points = np.where(lesson.visible[..., None], to_unit(lesson.points), np.nan)
        self.tolerances = _CORRECT_WITHIN * lesson.sizes[..., None, None] * to_unit.scale

    def features(self, row: int) -> torch.Tensor:
        stored = self._backbone.fetch(self._keys[row])
        if stored is not None:
            return stored
        pictures = self._lesson.frames.read([self._lesson.numbers[row]], self._size)
        return self._backbone.features(np.stack(list(pictures)))[0]


class Pairs:
    """One example for each labelled frame but a clip's first."""

    def __init__(self, clips: Sequence[_Clip], any_reference: bool) -> None:
        self._pairs = [(clip, int(row)) for clip in clips for row in clip.rows[1:]]
        self._any_reference = any_reference

    def __len__(self) -> int:
        return len(self._pairs)

    def batch(self, indices: np.ndarray, random: np.random.Generator | None) -> Batch:
        features, points, tolerances = [], [], []
        for clip, target in (self._pairs[index] for index in indices):
            rows = [clip.rows[0], target]
            if random and self._any_reference:
                rows = [random.choice(clip.rows[clip.rows != target]), target]
                random.shuffle(rows)
            features.append(torch.stack([clip.features(row) for row in rows]))
            points.append(clip.points[rows].swapaxes(0, 1))
            tolerances.append(clip.tolerances[rows[1]])
        device = features[0].device

        def padded(arrays: list[np.ndarray]) -> torch.Tensor:
            tensors = [torch.as_tensor(each, dtype=torch.float32) for each in arrays]
            return torch.nn.utils.rnn.pad_sequence(tensors, True, np.nan).to(device)

        return Batch(torch.stack(features), padded(points).transpose(1, 2), padded(tolerances))
