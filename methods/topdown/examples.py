"""Augmented crops of labelled animals."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch

from faunabench.bench.core import Size
from faunabench.bench.core.records import Record
from faunabench.bench.runtime.learning import Lesson
from faunabench.methods.topdown.crops import Alignment, Window

T = TypeVar("T")

_TURNED_SHARE, _SHIFTED_SHARE, _SHIFT = 0.6, 0.3, 0.2
_POINTS_FOR_HALF_A_BODY, _HALF_BODY_CONTEXT = 9, 1.5


@dataclass(frozen=True)
class Augmentation(Record):
    """The defaults are those of the configs released with APTv2.

    Attributes:
        rotation: The standard deviation in degrees, which is cut off at twice that.
        zoom: The standard deviation of the window's size, which is cut off there.
        half_body: The share of crops that show only half of the points.
        tint: The most by which the gain of each colour changes.
    """

    rotation: float = 40
    zoom: float = 0.5
    half_body: float = 0.3
    tint: float = 0

    def window(
        self, box: np.ndarray, points: np.ndarray, size: Size, random: np.random.Generator
    ) -> Window:
        """A random window on an animal with (keypoints, 2) points, NaN where unlabelled."""
        window, points = Window.around(box, size), points[np.isfinite(points).all(axis=-1)]
        if len(points) >= _POINTS_FOR_HALF_A_BODY and random.random() < self.half_body:
            half = points[np.argsort(points @ random.normal(size=2))[len(points) // 2 :]]
            window = Window.around(np.r_[half.min(0), half.max(0)], size, _HALF_BODY_CONTEXT)
        shift = random.uniform(-_SHIFT, _SHIFT, 2) * (random.random() < _SHIFTED_SHARE)
        turn = np.clip(random.normal(), -2, 2) * (random.random() < _TURNED_SHARE)
        return Window(
            window.centre + shift * (box[2:] - box[:2]),
            window.sides * (1 + self.zoom * np.clip(random.normal(), -1, 1)),
            self.rotation * turn,
            mirrored=random.random() < 0.5,
        )

    def tinted(self, crop: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """The crop in other light."""
        if not self.tint:
            return crop
        gains = (1 + random.uniform(-self.tint, self.tint, 3)).astype(np.float32)
        return np.asarray((crop * gains).clip(0, 255).astype(np.uint8))


@dataclass(frozen=True, eq=False)
class PoseBatch:
    """B crops, and their (B, keypoints, 2) points in the picture's pixels, NaN where unlabelled."""

    crops: torch.Tensor
    points: np.ndarray
    windows: list[Window]


class PoseExamples:
    """One example for each animal that has a box and a point on a labelled frame."""

    def __init__(
        self, lessons: Sequence[Lesson], size: Size, alignment: Alignment, changes: Augmentation
    ) -> None:
        self._size, self._alignment, self._changes = size, alignment, changes
        self._places = [
            (lesson, row, animal)
            for lesson in lessons
            for row, animal in np.argwhere(
                np.isfinite(lesson.sizes) & np.isfinite(lesson.points).any(axis=(2, 3))
            ).tolist()
        ]

    def __len__(self) -> int:
        return len(self._places)

    def batch(self, indices: np.ndarray, random: np.random.Generator | None) -> PoseBatch:
        places = [self._places[index] for index in indices]
        windows, targets = [], []
        for lesson, row, animal in places:
            box, points = lesson.boxes[row, animal], lesson.points[row, animal]
            if random is None:
                windows.append(Window.around(box, self._size))
            else:
                windows.append(self._changes.window(box, points, self._size, random))
            targets.append(points[list(lesson.flip_order)] if windows[-1].mirrored else points)
        crops = with_pictures(
            [(lesson, row) for lesson, row, _ in places],
            lambda index, picture: windows[index].cut(picture, self._size, self._alignment),
        )
        if random is not None:
            crops = [self._changes.tinted(crop, random) for crop in crops]
        return PoseBatch(torch.from_numpy(np.stack(crops)), np.stack(targets), windows)


def with_pictures(
    places: Sequence[tuple[Lesson, int]], use: Callable[[int, np.ndarray], T]
) -> list[T]:
    """Call `use(i, picture)` for the ith lesson and labelled row, decoding lessons side by side."""
    wanted: dict[Lesson, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, (lesson, row) in enumerate(places):
        wanted[lesson][row].append(index)

    def read(lesson: Lesson) -> dict[int, T]:
        rows = sorted(wanted[lesson])
        pictures = zip(rows, lesson.frames.read(lesson.numbers[rows]), strict=True)
        return {at: use(at, picture) for row, picture in pictures for at in wanted[lesson][row]}

    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        results = {at: each for part in pool.map(read, wanted) for at, each in part.items()}
    return [results[index] for index in range(len(places))]
