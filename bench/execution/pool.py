"""A crew of workers, here or on a cluster. A thread of the driver talks to each."""

import io
import math
import pickle
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NoReturn

from faunabench.bench.core import MethodUnavailableError
from faunabench.bench.execution.crew import Assignment, Crew, Failure, Order
from faunabench.bench.execution.posts import Post, Said, Worker
from faunabench.bench.media.images import ImageFrames
from faunabench.bench.media.video import VideoFrames
from faunabench.bench.runtime.progress import Progress

_TRIES = 3
_CLOSE_SECONDS = 10
_WAKE_SECONDS = 0.2  # On Windows, Ctrl-C does not end a wait.


class Pool(Crew):
    """Workers start when there is work, and one that dies is replaced.

    They take orders in turn, so each loads a method once. Answers are delivered as they come,
    whichever assignments are being waited for.

    Args:
        hire: Starts the worker for a post.
    """

    has_workers = True

    def __init__(
        self, posts: Sequence[Post], hire: Callable[[Post], Worker], progress: Progress
    ) -> None:
        super().__init__(progress)
        self._vacant, self._hire = list(reversed(posts)), hire
        self._queue: deque[tuple[Assignment, int]] = deque()
        self._change, self._closed = threading.Condition(), False
        self._workers: list[Worker] = []
        self._threads: list[threading.Thread] = []
        self._given_up = 0
        self._calls: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def submit(self, assignments: Sequence[Assignment]) -> None:
        with self._change:
            self._queue.extend((each, 1) for each in assignments)
            self._change.notify_all()
        for _ in range(min(len(assignments), len(self._vacant))):
            thread = threading.Thread(target=self._staff, args=[self._vacant.pop()], daemon=True)
            thread.start()
            self._threads.append(thread)

    def wait(self, assignments: Sequence[Assignment]) -> None:
        for each in assignments:
            while not each.settled:
                with suppress(Empty):
                    self._calls.get(timeout=_WAKE_SECONDS)()

    def close(self) -> None:
        with self._change:
            self._closed = True
            self._change.notify_all()
        for worker in self._workers:
            worker.stop()
        for thread in self._threads:
            thread.join(_CLOSE_SECONDS)

    def _staff(self, post: Post) -> None:
        try:
            while self._has_work():
                worker = self._hire(post)
                self._workers.append(worker)
                try:
                    self._employ(worker, post)
                finally:
                    worker.stop()
        except Exception as error:
            self._calls.put(partial(self._give_up_post, error))

    def _has_work(self) -> bool:
        """Waits until it has, or until the pool is closed."""
        with self._change:
            self._change.wait_for(lambda: self._queue or self._closed)
            return not self._closed

    def _employ(self, worker: Worker, post: Post) -> None:
        """Returns when the worker has gone, or the pool is closed."""
        while True:
            with self._change:
                if not self._has_work():
                    return
                assignment, tries = self._queue.popleft()
            if assignment.settled:
                continue
            try:
                worker.send(_pack(assignment.order, with_footage=post.remote))
                kind, content = self._listen(worker, assignment)
            except Exception as error:
                kind, content = Said.ERROR, error
            self._conclude(assignment, tries, kind, content)
            if kind in (Said.LOST, Said.HUNG):
                return

    def _listen(self, worker: Worker, assignment: Assignment) -> tuple[Said, Any]:
        patience = math.inf
        while True:
            kind, packed = worker.receive(patience)
            content = pickle.loads(packed)
            match kind:
                case Said.NOTE:
                    self._calls.put(partial(self._progress.note, content))
                case Said.ADVANCE:
                    self._calls.put(partial(assignment.advance, content))
                case Said.PATIENCE:
                    patience = content
                case Said.FETCH:
                    worker.send(pickle.dumps(Path(content).read_bytes()))
                case _:
                    return kind, content

    def _conclude(self, assignment: Assignment, tries: int, kind: Said, content: Any) -> None:
        if kind is Said.ERROR:
            self._calls.put(partial(_raise, content))
        elif kind is Said.LOST and tries < _TRIES:
            note = f"Lost the worker for {assignment.title}: {content}. Trying again."
            self._calls.put(partial(self._progress.note, note))
            with self._change:
                self._queue.appendleft((assignment, tries + 1))
                self._change.notify_all()
        else:
            if kind is Said.UNAVAILABLE:
                content = MethodUnavailableError(*content)
            elif kind is not Said.ANSWER:
                content = Failure(content)
            self._calls.put(partial(assignment.settle, content))

    def _give_up_post(self, error: Exception) -> None:
        self._given_up += 1
        if self._given_up == len(self._threads):
            raise error
        self._progress.note(f"Going on with one worker fewer: {error}")


def _raise(error: Exception) -> NoReturn:
    raise error


def _pack(order: Order, *, with_footage: bool) -> bytes:
    """The order and, by digest, the files of the footage that the driver has read for it."""
    footage: dict[str, list[Path]] = {}

    class Surveyor(pickle.Pickler):
        def reducer_override(self, each: Any) -> Any:
            if isinstance(each, VideoFrames):
                footage[each.key] = [each.path]
            elif isinstance(each, ImageFrames) and "key" in vars(each):
                footage[each.key] = each.paths
            return NotImplemented

    if with_footage:
        Surveyor(io.BytesIO()).dump(order)
    return pickle.dumps((order, footage))
