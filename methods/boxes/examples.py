"""A template, a search region and a trajectory, as the tracker would meet them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.runtime.feature_store import FeatureStore
from faunabench.bench.runtime.learning import Lesson
from faunabench.methods.boxes.network import HeadDesign, square_around, within
from faunabench.methods.topdown.crops import Window
from faunabench.methods.topdown.examples import with_pictures

# How wrong the last box is taken to be, as standard deviations in shares of its size.
_SHIFT, _ZOOM, _STRETCH, _WOBBLE = 0.1, 0.15, 0.08, 0.02
_TEMPLATES_IF_KEPT = 3


@dataclass(eq=False)
class Sight:
    """A square of one labelled frame.

    Attributes:
        key: Of its features in the cache. None if they are not kept.
        content: Those features, or else its (side, side, 3) crop.
    """

    lesson: Lesson
    row: int
    window: Window
    side: int
    key: str | None = None
    content: bytes | np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class TrackingBatch:
    """B examples, with (B, history, 4) last boxes and (B, 4) true ones within the searches."""

    templates: list[Sight]
    searches: list[Sight]
    history: np.ndarray
    boxes: np.ndarray


class TrackingExamples:
    """One example for each box of an animal that has at least two. Time runs either way.

    Args:
        views: So many fixed search regions stand for each box, so that their features can be kept.
            With 0, each is new.
        features: A digest of what computes those features.
    """

    def __init__(
        self, lessons: Sequence[Lesson], design: HeadDesign, views: int, features: str
    ) -> None:
        self._design, self._views, self._features = design, views, features
        self._store = FeatureStore()
        self._places = [
            (lesson, animal, rows, step)
            for lesson in lessons
            for animal, sizes in enumerate(lesson.sizes.T)
            if len(rows := np.flatnonzero(sizes > 0)) > 1
            for step in range(len(rows))
        ]

    def __len__(self) -> int:
        return len(self._places)

    def batch(self, indices: np.ndarray, random: np.random.Generator | None) -> TrackingBatch:
        templates, searches, history, boxes = zip(
            *(self._example(index, random) for index in indices.tolist()), strict=True
        )
        sights: list[Sight] = [*templates, *searches]
        for sight in sights if self._views else ():
            place = sight.lesson.frames.key, int(sight.lesson.numbers[sight.row])
            sight.key = digest_values(self._features, place, vars(sight.window), sight.side)
            sight.content = self._store.get(sight.key)
        fresh = [sight for sight in sights if sight.content is None]
        crops = with_pictures(
            [(sight.lesson, sight.row) for sight in fresh],
            lambda at, picture: fresh[at].window.cut(picture, (fresh[at].side, fresh[at].side)),
        )
        for sight, crop in zip(fresh, crops, strict=True):
            sight.content = crop
        return TrackingBatch(list(templates), list(searches), np.stack(history), np.stack(boxes))

    def _example(
        self, index: int, random: np.random.Generator | None
    ) -> tuple[Sight, Sight, np.ndarray, np.ndarray]:
        lesson, animal, rows, step = self._places[index]
        design, boxes = self._design, lesson.boxes[rows, animal]
        view = 0 if random is None else int(random.integers(self._views or 2**32))
        fixed = np.random.default_rng((index, view))
        random = random or fixed
        mirrored = fixed.random() < 0.5
        before = 1 if step == 0 else -1 if step == len(rows) - 1 else fixed.choice([-1, 1])
        # Soon after a start, the oldest box is repeated.
        lags = np.arange(1, design.history + 1).clip(max=random.integers(1, 2 * design.history))
        trail = boxes[(step + before * lags).clip(0, len(rows) - 1)]
        last = _misplaced(trail[0], fixed)
        search = square_around(last, design.search_factor, mirrored=mirrored)
        # The whole trail shares the last box's error, or it would give the answer away.
        history = within(search, trail + last - trail[0])
        history[1:] += random.normal(0, _WOBBLE / design.search_factor, history[1:].shape)
        choices = _TEMPLATES_IF_KEPT if self._views else len(rows)
        first = random.choice(np.linspace(0, len(rows) - 1, choices).round().astype(int))
        template = square_around(boxes[first], design.template_factor, mirrored=mirrored)
        return (
            Sight(lesson, rows[first], template, design.template),
            Sight(lesson, rows[step], search, design.search),
            history,
            within(search, boxes[step]),
        )


def _misplaced(box: np.ndarray, random: np.random.Generator) -> np.ndarray:
    sides = box[2:] - box[:2]
    centre = (box[:2] + box[2:]) / 2 + random.normal(0, _SHIFT, 2) * np.sqrt(sides.prod())
    sides = sides * np.exp(random.normal(0, _ZOOM) + random.normal(0, _STRETCH, 2))
    return np.r_[centre - sides / 2, centre + sides / 2]
