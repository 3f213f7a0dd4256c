"""Training the correction on what `follow` itself saw while tracking labelled clips."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import safetensors.torch
import torch

from faunabench.bench.core import Prompt
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.runtime.learning import Lesson, Outcome
from faunabench.bench.runtime.progress import Advance
from faunabench.bench.runtime.source_digest import digest_source
from faunabench.methods.backbones.cache import cached
from faunabench.methods.backbones.interface import Backbone
from faunabench.methods.follow.correction import Correction
from faunabench.methods.follow.cues import CUE_COUNT, Cues
from faunabench.methods.follow.keypoints import read_peaks, squared_distances
from faunabench.methods.follow.tracker import Follow

_LONGEST_GAP = 5  # frames that are tracked through between two labelled ones
_CORRECT_WITHIN = 0.1  # of the animal's box
_TEMPERATURE = 0.07
# In cells.
_TARGET_WIDTH, _IN_THE_CROP = 1.0, 1.5

Example = dict[str, torch.Tensor]


@dataclass(frozen=True, eq=False)
class _Rollout:
    """One animal, prompted on the first of some labelled rows and followed through the rest."""

    lesson: Lesson
    animal: int
    rows: np.ndarray


class CorrectionLearner:
    """Takes `follow`'s settings besides these.

    Args:
        span: Labelled frames that are tracked from one prompt.
        rollouts: The most such stretches that are taken from one clip.
    """

    def __init__(
        self,
        backbone: Backbone,
        compute: Compute,
        rank: int,
        width: int,
        span: int,
        rollouts: int,
        **settings: Any,
    ) -> None:
        self._backbone, self._span, self._most = cached(backbone), span, rollouts
        blank = np.zeros((1, backbone.stride, backbone.stride, 3), np.uint8)
        channels = backbone.features(blank).shape[-1]
        self._design = {"channels": channels, "rank": rank, "width": width}
        self._patches, self._latest = settings["patches"], list[Cues]()
        self._follow = Follow(backbone, compute, corrector=self._record, **settings)
        self._identity = digest_values(self._backbone.key(blank), settings, digest_source(__name__))

    def cache_megabytes(self, lessons: Sequence[Lesson]) -> float:
        frames = sum(len(x.rows) - 1 for lesson in lessons for x in self._rollouts(lesson))
        per_cell = self._design["channels"] + (CUE_COUNT + 1) * len(lessons[0].keypoints)
        return frames * self._patches * per_cell * 2e-6 if frames else 0

    def examples(self, lessons: Sequence[Lesson], advance: Advance, *, training: bool) -> "_Sights":
        places = []
        for lesson in lessons:
            for rollout in self._rollouts(lesson):
                keys = self._keys(rollout)
                if not all(key in self._backbone.store for key in keys):
                    list(self._track(rollout))
                places += [(rollout, index, key) for index, key in enumerate(keys)]
            advance(1)
        return _Sights(self, places)

    def build(self, lessons: Sequence[Lesson]) -> tuple[Correction, dict[str, Any]]:
        return Correction(**self._design), self._design

    def loss(self, model: Correction, batch: list[Example]) -> Outcome:
        """The chance of a cell near the truth, for the keypoints in view and in the crop.

        Only the total near the truth counts. A loss on the shape of the peak as well teaches the
        look of the generated clips, and makes points on real video less exact.
        """
        total, correct, count = torch.zeros((), device=self._backbone.device), 0, 0
        for example in batch:
            truth, tolerance = example.pop("truth"), example.pop("tolerance")
            cues = Cues(**example, to_places=None)
            # The network is too small to gain from fewer digits, and its sums need them.
            with torch.autocast(truth.device.type, enabled=False):
                scores = cues.scores + model(cues)
                away = squared_distances(cues.places, truth.nan_to_num(1e3))
                learnable = away.amin(dim=0) <= _IN_THE_CROP**2
                chances = (scores[:, learnable] / _TEMPERATURE).log_softmax(dim=0)
                nearness = away[:, learnable] / (-2 * _TARGET_WIDTH**2)
                total = total - (chances + nearness).logsumexp(dim=0).sum()
                points = read_peaks(scores.detach(), cues.places)[0]
            correct += int(((points - truth).norm(dim=1) <= tolerance).sum())
            count += int(truth[:, 0].isfinite().sum())
        return Outcome(total / max(count, 1), correct, count)

    def load(self, rollout: _Rollout, index: int, key: str) -> Example:
        """One frame of a rollout, which is tracked again if it has left the cache."""
        content = self._backbone.store.get(key) or list(self._track(rollout))[index]
        tensors = safetensors.torch.load(content)
        return {name: each.float().to(self._backbone.device) for name, each in tensors.items()}

    def _rollouts(self, lesson: Lesson) -> list[_Rollout]:
        """Animals take turns, and each is followed forwards before any is followed backwards."""
        labelled = [np.flatnonzero(each.any(axis=1)) for each in lesson.visible.swapaxes(0, 1)]
        stretches = [
            (start, _Rollout(lesson, animal, rows[start : start + self._span + 1]))
            for animal, rows in enumerate(labelled)
            for start in range(0, len(rows) - 1, self._span)
        ]
        forwards = [each for _, each in sorted(stretches, key=lambda pair: pair[0])]
        backwards = [_Rollout(lesson, each.animal, each.rows[::-1]) for each in forwards]
        return (forwards + backwards)[: self._most]

    def _keys(self, rollout: _Rollout) -> list[str]:
        lesson, rows = rollout.lesson, rollout.rows
        labels = (
            each[rows, rollout.animal] for each in (lesson.points, lesson.visible, lesson.boxes)
        )
        key = digest_values(self._identity, lesson.frames.key, lesson.numbers[rows], *labels)
        return [f"{key}-{index}" for index in range(len(rows) - 1)]

    def _record(self, cues: Cues) -> torch.Tensor:
        self._latest[:] = [cues]
        return torch.zeros_like(cues.scores)

    def _track(self, rollout: _Rollout) -> Iterator[bytes]:
        """Store and yield the cues and the truth on each labelled frame after the prompt."""
        lesson, rows, animal = rollout.lesson, rollout.rows, rollout.animal
        marks = np.where(lesson.visible[rows, animal, :, None], lesson.points[rows, animal], np.nan)
        known = np.isfinite(marks[0, :, 0])
        labelled = lesson.numbers[rows].tolist()
        order = labelled[:1]
        for number in labelled[1:]:
            last, step = order[-1], int(np.sign(number - order[-1]))
            order += range(last + step, number, step) if abs(number - last) <= _LONGEST_GAP else ()
            order.append(number)
        prompt = Prompt(np.zeros(1), marks[:1, None], ("animal",), lesson.keypoints)
        answers, keys = self._follow.stream(lesson.frames.read(order), prompt), self._keys(rollout)
        for number, _ in zip(order, answers, strict=True):
            if number in labelled[1:]:
                index, (cues,) = labelled.index(number), self._latest
                assert cues.to_places
                reach = _CORRECT_WITHIN * lesson.sizes[rows[index], animal]
                ends = cues.to_places(np.array([[0, 0], [reach, 0]]))
                tensors = {k: v.half().cpu() for k, v in vars(cues).items() if torch.is_tensor(v)}
                tensors["truth"] = torch.as_tensor(cues.to_places(marks[index, known]))
                tensors["tolerance"] = torch.as_tensor(np.linalg.norm(ends[1] - ends[0]))
                content = safetensors.torch.save({k: v.contiguous() for k, v in tensors.items()})
                self._backbone.store.put(keys[index - 1], content)
                yield content


class _Sights:
    def __init__(self, learner: CorrectionLearner, places: list[tuple[_Rollout, int, str]]) -> None:
        self._learner, self._places = learner, places

    def __len__(self) -> int:
        return len(self._places)

    def batch(self, indices: np.ndarray, random: np.random.Generator | None) -> list[Example]:
        return [self._learner.load(*self._places[index]) for index in indices]
