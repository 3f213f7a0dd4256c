"""Making a pair of frames out of a still."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from faunabench.bench.core import Frames, Size
from faunabench.bench.media.reader import stretch
from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.runtime.learning import Lesson

_DEGREES, _ZOOM, _SHEAR, _SHIFT = 15, 0.15, 0.1, 0.08  # the most of each, either way


def as_pair(still: Lesson, seed: int) -> Lesson:
    """The picture and a warped copy. The warp is fixed, so that the features can be cached."""
    random, size = np.random.default_rng(seed), np.array(still.frames.size)
    degrees, zoom, shear, *shift = random.uniform(-1, 1, 5)
    warp = cv2.getRotationMatrix2D(tuple(size / 2), _DEGREES * degrees, np.exp(_ZOOM * zoom))
    warp[0] += _SHEAR * shear * (warp[1] - (0, 0, size[1] / 2))
    warp[:, 2] += _SHIFT * size * shift

    def moved(points: np.ndarray) -> np.ndarray:
        return points @ warp[:, :2].T + warp[:, 2]

    points = moved(still.points)
    corners = moved(still.boxes[..., [[0, 1], [2, 1], [0, 3], [2, 3]]])
    boxes = np.concatenate([corners.min(axis=-2), corners.max(axis=-2)], axis=-1)
    in_frame = ((points > -0.5) & (points < size - 0.5)).all(axis=-1)
    return replace(
        still,
        frames=_Pair(still.frames.select(still.numbers), warp),
        numbers=np.arange(2),
        points=np.concatenate([still.points, points]),
        visible=np.concatenate([still.visible, still.visible & in_frame]),
        boxes=np.concatenate([still.boxes, boxes]),
    )


class _Pair(Frames):
    def __init__(self, still: Frames, warp: np.ndarray) -> None:
        self._still, self._warp = still, warp

    @property
    def size(self) -> Size:
        return self._still.size

    @cached_property
    def key(self) -> str:
        return digest_values(self._still.key, self._warp)

    def __len__(self) -> int:
        return 2

    def _read(self, numbers: np.ndarray, size: Size) -> Iterator[np.ndarray]:
        picture = self._still[0]
        warped = cv2.warpAffine(picture, self._warp, self.size, borderMode=cv2.BORDER_REPLICATE)
        return (stretch((picture, warped)[number], size) for number in numbers)
