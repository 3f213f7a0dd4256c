"""Frames as JPEG. They come from the trackers' own decoder, so numbers and rotation agree."""

import threading
from collections.abc import Generator
from functools import lru_cache

import cv2
import numpy as np

from faunabench.bench.core import Frames

_KEPT = 256
_READ_ON = 512  # frames for which a decoder stays open
_LONGEST_SKIP = 32
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 92)


class Pictures:
    """Keeps its decoder open, since the next request is mostly for a frame just ahead."""

    def __init__(self, frames: Frames) -> None:
        self._frames, self._lock = frames, threading.Lock()
        self._ahead = range(0)
        self._decoder = self._decode(self._ahead)
        self.jpeg = lru_cache(_KEPT)(self._encode)

    def close(self) -> None:
        with self._lock:
            self._ahead = range(0)
            self._decoder.close()

    def _encode(self, number: int) -> bytes:
        with self._lock:
            if number not in self._ahead[:_LONGEST_SKIP]:
                self._decoder.close()
                self._ahead = range(number, min(number + _READ_ON, len(self._frames)))
                self._decoder = self._decode(self._ahead)
            ahead, self._ahead = self._ahead, range(0)  # A decoder that raises is spent.
            for _ in range(ahead.start, number + 1):
                picture = next(self._decoder)
            self._ahead = range(number + 1, ahead.stop)
        return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), _JPEG)[1].tobytes()

    def _decode(self, numbers: range) -> Generator[np.ndarray, None, None]:
        yield from self._frames.read(numbers)
