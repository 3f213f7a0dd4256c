"""Tracking in the background, which the page watches and may cancel."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from faunabench.bench.core.errors import describe
from faunabench.bench.runtime.progress import Advance, Progress


class _Cancelled(BaseException):
    """Not an Exception, so that nothing takes it for the tracker's failure."""


@dataclass
class Status:
    """Where a job stands.

    Attributes:
        share: Of the stage, from 0 to 1. None if its size is unknown.
    """

    running: bool = True
    stage: str = "Loading the method"
    share: float | None = None
    seconds_left: float | None = None
    notes: tuple[str, ...] = ()
    error: str | None = None
    cancelled: bool = False


class Job(Progress):
    """Starts the work at once. It stops at its next report of progress after `cancel`."""

    def __init__(self, work: Callable[[Progress], None]) -> None:
        self.status = Status()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, args=[work], daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        self._stop.set()

    def wait(self) -> None:
        self._thread.join()

    def note(self, text: str) -> None:
        self.status.notes += (text,)

    @contextmanager
    def stage(self, description: str, total: float | None) -> Iterator[Advance]:
        status, start, done = self.status, time.monotonic(), 0.0
        status.stage, status.share, status.seconds_left = description, None, None

        def advance(amount: float) -> None:
            nonlocal done
            if self._stop.is_set():
                raise _Cancelled
            done += amount
            if total and done:
                status.share = min(done / total, 1)
                status.seconds_left = (time.monotonic() - start) * (1 / status.share - 1)

        advance(0)
        yield advance

    def _run(self, work: Callable[[Progress], None]) -> None:
        try:
            work(self)
        except _Cancelled:
            self.status.cancelled = True
        except (Exception, SystemExit) as error:
            self.status.error = describe(error)
        finally:
            self.status.running = False
