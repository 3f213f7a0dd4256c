"""One pass over frames in either direction, with all animals, in memory of a fixed size."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from faunabench.bench.core import Tracks
from faunabench.methods.backbones.interface import Backbone
from faunabench.methods.follow.animal import Anchor, Animal, Frame
from faunabench.methods.follow.settings import Settings
from faunabench.methods.follow.sights import look
from faunabench.methods.follow.steadying import smooth

Anchors = dict[int, dict[int, Anchor]]
"""By frame, then by animal."""

_LOOK_AHEAD = 16  # frames that each answer waits for
_CPU_CROPS, _GPU_CROPS = 4, 64  # through the backbone at once
_GPU_BATCH = 4


@dataclass(frozen=True, eq=False)
class Row:
    """One frame's answers for all (animals, keypoints), before smoothing."""

    number: int
    points: np.ndarray
    predicted: np.ndarray
    carry: np.ndarray
    confidence: np.ndarray
    visible: np.ndarray


@dataclass(eq=False)
class Memory:
    """All that a sweep knows. Between two of its answers, another sweep can go on from it.

    Attributes:
        anchors: They are completed in place.
        backwards: Which way the frames come.
        seen: How many of them have been taken in.
        rows: Those that wait for later frames.
    """

    anchors: Anchors
    backwards: bool = False
    seen: int = 0
    animals: dict[int, Animal] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)


class Sweep:
    """Starts each animal afresh at each of its anchors."""

    def __init__(
        self,
        backbone: Backbone,
        settings: Settings,
        shape: tuple[int, int],
        memory: Memory,
        is_needed: Callable[[int, int], bool] = lambda frame, animal: True,
    ) -> None:
        self._backbone, self._settings, self._shape = backbone, settings, shape
        self._memory, self._is_needed = memory, is_needed
        self._anchors, self._animals = memory.anchors, memory.animals
        on_cpu = backbone.device.type == "cpu"
        self._batch = 1 if settings.causal else settings.batch or (1 if on_cpu else _GPU_BATCH)
        self._crops_at_once = _CPU_CROPS if on_cpu else _GPU_CROPS

    def run(self, frames: Iterable[Frame]) -> Iterator[Tracks]:
        """Yield every frame once, as soon as enough later ones have been seen."""
        delay = 0 if self._settings.causal else _LOOK_AHEAD
        rows = self._memory.rows
        for chunk in self._chunks(frames):
            rows += self._advance(chunk)
            self._memory.seen += len(chunk)
            if len(rows) > 2 * delay:
                yield _take_tracks(rows, len(rows) - delay)
        if rows:
            yield _take_tracks(rows, len(rows))

    def _chunks(self, frames: Iterable[Frame]) -> Iterator[list[Frame]]:
        """Runs of frames whose crops can be planned together: none goes past an anchor."""
        chunk: list[Frame] = []
        for frame in frames:
            chunk.append(frame)
            if len(chunk) == self._batch or frame.number in self._anchors:
                yield chunk
                chunk = []
        if chunk:
            yield chunk

    def _advance(self, chunk: list[Frame]) -> Iterator[Row]:
        requests = {
            (frame.number, index): (frame.picture, animal.locator.plan(steps))
            for steps, frame in enumerate(chunk, 1)
            for index, animal in self._animals.items()
            if self._is_needed(frame.number, index)
        }
        crops, size = list(requests.values()), self._crops_at_once
        batches = (look(self._backbone, crops[at : at + size]) for at in range(0, len(crops), size))
        sights = dict(zip(requests, (sight for batch in batches for sight in batch), strict=True))
        for frame in chunk:
            for index in [each for each in self._animals if (frame.number, each) not in sights]:
                del self._animals[index]
            for index, animal in self._animals.items():
                rivals = [
                    each.locator.pose for each in self._animals.values() if each is not animal
                ]
                animal.advance(frame, sights[frame.number, index], rivals)
            self._start_from_anchors(frame)
            yield self._row(frame.number)

    def _start_from_anchors(self, frame: Frame) -> None:
        anchors = self._anchors.get(frame.number, {})
        for index in anchors.keys() & self._animals.keys():
            anchors[index] = self._animals[index].complete(anchors[index])
        in_view = {i: each.step.points[each.visible] for i, each in self._animals.items()}
        in_view |= {index: anchor.points[anchor.trusted] for index, anchor in anchors.items()}
        for index, anchor in anchors.items():
            others = [points for other, points in in_view.items() if other != index]
            self._animals[index] = Animal(
                self._backbone,
                self._settings,
                frame,
                anchor,
                np.vstack([np.empty((0, 2)), *others]),
            )

    def _row(self, number: int) -> Row:
        points, predicted = np.full((2, *self._shape, 2), np.nan)
        carry, confidence = np.zeros((2, *self._shape))
        visible = np.zeros(self._shape, bool)
        for index, animal in self._animals.items():
            where, step = (index, animal.known), animal.step
            points[where], predicted[where], carry[where] = step.points, step.predicted, step.carry
            confidence[where], visible[where] = animal.confidence, animal.visible
        return Row(number, points, predicted, carry, confidence, visible)


def _take_tracks(rows: list[Row], count: int) -> Tracks:
    """Remove the first `count` rows, and give them smoothed with the help of the rest."""
    numbers, points, predicted, carry, confidence, visible = (
        np.array(column) for column in zip(*(vars(row).values() for row in rows), strict=True)
    )
    del rows[:count]
    points = smooth(points, predicted, carry)
    return Tracks(numbers[:count], points[:count], confidence[:count], visible[:count])
