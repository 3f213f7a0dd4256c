"""Noticing that a tracker hangs."""

import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from faunabench.bench.core import Frames, Size, TrackerError

_LONGEST_ALARM_SECONDS = 10**6


class WatchedFrames(Frames):
    """Taking a picture is a sign of life."""

    def __init__(self, source: Frames, beat: Callable[[], None]) -> None:
        self._source, self._beat = source, beat

    @property
    def size(self) -> Size:
        return self._source.size

    @property
    def key(self) -> str:
        return self._source.key

    @property
    def numbers(self) -> np.ndarray:
        return self._source.numbers

    def picture_key(self, number: int) -> str:
        self._beat()
        return self._source.picture_key(number)

    def __len__(self) -> int:
        return len(self._source)

    def _read(self, numbers: np.ndarray, size: Size) -> Iterator[np.ndarray]:
        for picture in self._source.read(numbers, size):
            self._beat()
            yield picture


@contextmanager
def interrupting_silence(seconds: float) -> Iterator[Callable[[], None]]:
    """Raise TrackerError within the block, once the function it is given lies uncalled so long.

    It takes an alarm, so it does nothing on Windows, in a thread, or if the caller has one set.
    """
    if (
        sys.platform == "win32"
        or math.isinf(seconds)
        or threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGALRM) != signal.SIG_DFL
    ):
        yield lambda: None
        return
    last = time.monotonic()

    def beat() -> None:
        nonlocal last
        last = time.monotonic()

    def look(*_: object) -> None:
        if time.monotonic() - last > seconds:
            beat()
            raise TrackerError(
                f"it was silent for {seconds:g} s and was stopped; "
                "allow more with `--set timeout=SECONDS`"
            )

    interval = min(seconds / 10, _LONGEST_ALARM_SECONDS)
    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, interval, interval)
    try:
        yield beat
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
