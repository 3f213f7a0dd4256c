"""Lazy access to the pictures of a clip."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from faunabench.bench.core.transform import Size


class Frames(ABC):
    """Pictures numbered from 0, each upright (height, width, 3) uint8 RGB and of one size."""

    @property
    @abstractmethod
    def size(self) -> Size:
        """Width and height."""

    @property
    @abstractmethod
    def key(self) -> str:
        """A digest of the content, for caches."""

    @property
    def numbers(self) -> np.ndarray:
        """The frames that exist. A tracker is always given all from 0; a dataset may have gaps."""
        return np.arange(len(self))

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _read(self, numbers: np.ndarray, size: Size) -> Iterator[np.ndarray]: ...

    def read(
        self, numbers: ArrayLike | None = None, size: Size | None = None
    ) -> Iterator[np.ndarray]:
        """Yield the given frames (default: all) in the given order, stretched to `size`."""
        return self._read(self._checked(numbers), size or self.size)

    def chunks(
        self, length: int, numbers: ArrayLike | None = None, size: Size | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield frame numbers (T,) and pictures (T, height, width, 3), `length` at a time."""
        chosen = self._checked(numbers)
        pictures = self.read(chosen, size)
        for start in range(0, len(chosen), length):
            yield chosen[start : start + length], np.stack(list(islice(pictures, length)))

    def picture_key(self, number: int) -> str:
        """A digest for one frame. An image file has the same one in any clip."""
        return hashlib.sha256(f"{self.key} {number}".encode()).hexdigest()

    def select(self, numbers: ArrayLike) -> Frames:
        """A view whose frame i is frame `numbers[i]` of these."""
        return _Selection(self, self._checked(numbers))

    def __getitem__(self, number: int) -> np.ndarray:
        (picture,) = self.read([number])
        return picture

    def __iter__(self) -> Iterator[np.ndarray]:
        return self.read()

    def _checked(self, numbers: ArrayLike | None) -> np.ndarray:
        if numbers is None:
            return self.numbers
        chosen = np.asarray(numbers, np.int64)
        outside = chosen[(chosen < 0) | (chosen >= len(self))]
        if outside.size:
            raise IndexError(f"frame {outside[0]} is not among frames 0 to {len(self) - 1}")
        return chosen


class _Selection(Frames):
    def __init__(self, source: Frames, numbers: np.ndarray) -> None:
        self._source = source
        self._numbers = numbers

    @property
    def size(self) -> Size:
        return self._source.size

    @property
    def key(self) -> str:
        return hashlib.sha256(self._source.key.encode() + self._numbers.tobytes()).hexdigest()

    def picture_key(self, number: int) -> str:
        return self._source.picture_key(int(self._numbers[number]))

    def __len__(self) -> int:
        return len(self._numbers)

    def _read(self, numbers: np.ndarray, size: Size) -> Iterator[np.ndarray]:
        return self._source.read(self._numbers[numbers], size)
