"""A worker's process: it carries out the driver's orders until the driver leaves."""

import os
import pickle
import platform
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import numpy as np

from faunabench.bench.core import InputError, MethodUnavailableError, TrackerError
from faunabench.bench.core.errors import describe
from faunabench.bench.execution.crew import Desk, attempt
from faunabench.bench.execution.posts import Post, Said
from faunabench.bench.runtime.devices import hardware_name, processor_name
from faunabench.bench.runtime.digests import digest_files, digest_values
from faunabench.bench.runtime.files import atomic_path, cache_folder
from faunabench.bench.runtime.isolation.channel import Channel
from faunabench.bench.runtime.isolation.child import Parent
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.tracking.preparation import PreparedMethod
from faunabench.bench.tracking.readiness import CHECKPOINT_NAME

_SECONDS_BETWEEN_REPORTS = 0.2
_REMEDY = "Give every machine the same faunabench, and the same files at the same paths."


class _Driver(Progress):
    def __init__(self, parent: Parent) -> None:
        self._parent = parent
        self._unreported, self._reported_at = 0.0, 0.0

    def say(self, kind: Said, content: Any = None) -> None:
        self._parent.tell(kind.value, value=np.frombuffer(pickle.dumps(content), np.uint8))

    def hear(self) -> Any:
        return pickle.loads(self._parent.inbox.get()["value"])

    def note(self, text: str) -> None:
        self.say(Said.NOTE, text)

    def advance(self, amount: float = 0) -> None:
        self._unreported += amount
        if time.monotonic() - self._reported_at > _SECONDS_BETWEEN_REPORTS:
            self.flush()

    def flush(self) -> None:
        amount, self._unreported, self._reported_at = self._unreported, 0.0, time.monotonic()
        self.say(Said.ADVANCE, amount)


class _WorkersDesk(Desk):
    def __init__(self, driver: _Driver, post: Post) -> None:
        super().__init__()
        self._driver, self._post = driver, post
        self.progress, self.advance = driver, driver.advance
        self._checked: set[str] = set()

    @property
    def is_remote(self) -> bool:
        return self._post.remote

    def hardware(self, device: str) -> str:
        threads = f"{self._post.threads} thread{'s' * (self._post.threads > 1)}"
        name = processor_name() if device == "cpu" else hardware_name(device)
        return f"{name}, {threads}, one of {self._post.colleagues} workers"

    @contextmanager
    def watching(self, seconds: float) -> Iterator[Callable[[], None]]:
        self._driver.say(Said.PATIENCE, seconds)
        yield self._driver.advance

    def fetch(self, path: str) -> bytes:
        self._driver.say(Said.FETCH, path)
        return self._driver.hear()

    def adopt(self, method: PreparedMethod) -> PreparedMethod:
        """Results are filed under the driver's digests, so the files here must be the same."""
        if not self.is_remote:
            return method
        own = replace(method, box_tracker=method.box_tracker and self.adopt(method.box_tracker))
        if checkpoint := method.blueprint.checkpoint:
            copy = cache_folder() / "received" / digest_values(method.identity) / CHECKPOINT_NAME
            if not (copy.is_file() and not _differences(own.with_checkpoint(copy), method)):
                with atomic_path(copy) as scratch:
                    scratch.write_bytes(self.fetch(checkpoint))
            own = own.with_checkpoint(copy)
        if differences := _differences(own, method):
            cause = f"the worker on {platform.node()} lacks the driver's {differences}"
            raise MethodUnavailableError(method.record.name, cause, _REMEDY)
        return own

    def check_footage(self, footage: dict[str, list[Path]]) -> None:
        """Likewise for the files behind each digest."""
        for key in footage.keys() - self._checked:
            paths, worker = footage[key], f"The worker on {platform.node()}"
            if absent := next((path for path in paths if not path.is_file()), None):
                raise InputError(f"{worker} lacks {absent}. {_REMEDY}")
            if digest_files(paths) != key:
                raise InputError(f"{worker} has other pictures in {paths[0].parent}. {_REMEDY}")
            self._checked.add(key)


def _differences(own: PreparedMethod, drivers: PreparedMethod) -> str:
    try:
        keys = [key for key, value in own.identity.items() if value != drivers.identity[key]]
    except (OSError, InputError, ImportError) as error:
        return f"files ({describe(error)})"
    return ", ".join(key.replace("_", " ") for key in keys)


def serve(incoming: BufferedIOBase, outgoing: BufferedIOBase) -> None:
    """Each order comes with the footage that it needs, and is answered last."""
    driver = _Driver(Parent(Channel(incoming, outgoing)))
    post: Post = driver.hear()
    with suppress(OSError):  # Without it, only relative paths are missed.
        os.chdir(post.folder)
    desk = _WorkersDesk(driver, post)
    while True:
        try:
            order, footage = driver.hear()
            desk.check_footage(footage)
            answer = attempt(order, desk)
            driver.flush()
            if isinstance(answer, MethodUnavailableError):
                driver.say(Said.UNAVAILABLE, (answer.method, answer.cause, answer.remedy))
            else:
                driver.say(Said.ANSWER, answer)
        except (InputError, OSError) as error:
            driver.say(Said.ERROR, InputError(str(error)))
        except Exception as error:
            driver.say(Said.ERROR, TrackerError(f"a worker failed: {describe(error)}"))
