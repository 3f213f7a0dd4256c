"""The one reader: whatever the source, pictures are decoded and resized ahead of the model."""

from abc import abstractmethod
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import cv2
import numpy as np

from faunabench.bench.core import Frames, InputError, Size
from faunabench.bench.core.limits import MAX_PICTURE_SIDE
from faunabench.bench.runtime.digests import digest_values

_AHEAD_BYTES = 64 * 2**20
_AHEAD_FRAMES = 32


class Reader(Frames):
    """Frames that a background thread decodes, a bounded number ahead of their use."""

    @abstractmethod
    def _decode(self, numbers: np.ndarray, size: Size) -> Generator[np.ndarray, None, None]:
        """Yield these frames in this order, each passed through `stretch`."""

    def _read(self, numbers: np.ndarray, size: Size) -> Iterator[np.ndarray]:
        ahead = min(len(numbers), _AHEAD_FRAMES, frames_within(_AHEAD_BYTES, size))
        pictures = self._decode(numbers, size)
        thread = ThreadPoolExecutor(1, "decoder")
        try:
            pending = deque(thread.submit(next, pictures) for _ in range(ahead))
            for started in range(ahead, ahead + len(numbers)):
                if started < len(numbers):
                    pending.append(thread.submit(next, pictures))
                yield pending.popleft().result()
        finally:
            thread.shutdown(cancel_futures=True)
            pictures.close()


class ArrayFrames(Reader):
    """Frames that are already in memory, as (T, height, width, 3) uint8 RGB."""

    def __init__(self, pictures: np.ndarray) -> None:
        if pictures.dtype != np.uint8 or pictures.shape[3:] != (3,) or not pictures.size:
            raise InputError(
                "frames must be uint8 RGB of the shape (frames, height, width, 3), "
                f"not {pictures.dtype} of the shape {pictures.shape}"
            )
        self._pictures = pictures

    @property
    def size(self) -> Size:
        return self._pictures.shape[2], self._pictures.shape[1]

    @cached_property
    def key(self) -> str:
        return digest_values(*self._pictures)

    def __len__(self) -> int:
        return len(self._pictures)

    def _decode(self, numbers: np.ndarray, size: Size) -> Generator[np.ndarray, None, None]:
        return (stretch(self._pictures[number].copy(), size) for number in numbers)


def stretch(picture: np.ndarray, size: Size) -> np.ndarray:
    """Resize edge to edge, as `Transform.resize` assumes, averaging when it shrinks."""
    height, width = picture.shape[:2]
    if (width, height) == size:
        return picture
    shrinks = size[0] <= width and size[1] <= height
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def frames_within(budget_bytes: int, size: Size) -> int:
    """How many pictures of this size fit in the budget, and at least one."""
    return max(1, budget_bytes // (3 * size[0] * size[1]))


def refuse_oversize(size: Size, origin: object) -> None:
    """Stop at a picture beyond the stated limit."""
    if max(size) > MAX_PICTURE_SIDE:
        raise InputError(
            f"{origin}: {size[0]}×{size[1]} pixels is over the limit of {MAX_PICTURE_SIDE} a side"
        )
