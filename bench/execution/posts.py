"""The handle on a worker's process. The driver holds it or, under Ray, an actor does."""

import math
import pickle
import sys
from dataclasses import dataclass
from enum import Enum
from typing import Protocol

import numpy as np

from faunabench.bench.core import TrackerError
from faunabench.bench.runtime.isolation.interpreter import Interpreter
from faunabench.bench.runtime.isolation.process import WatchedProcess
from faunabench.bench.runtime.isolation.tracker import our_packages

_THREAD_VARIABLES = (
    *("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
    "OPENCV_FOR_THREADS_NUM",
)


class Said(Enum):
    """What a message from a worker is about. The last two are said of it, once it has gone."""

    NOTE = "note"
    ADVANCE = "advance"
    PATIENCE = "patience"
    FETCH = "fetch"
    ANSWER = "answer"
    UNAVAILABLE = "unavailable"
    ERROR = "error"
    LOST = "lost"
    HUNG = "hung"


@dataclass(frozen=True)
class Post:
    """A worker's place.

    Attributes:
        colleagues: How many workers there are, itself included.
        folder: The driver's working directory.
        gpu: The only one that it sees, unless that is left as it is.
        remote: Whether it may be on another machine than the driver.
    """

    threads: int
    colleagues: int
    folder: str
    gpu: str | None = None
    remote: bool = False


class Worker(Protocol):
    """Messages are pickles. A worker's death is a message too."""

    def send(self, content: bytes) -> None:
        """If it has died, `receive` says so."""

    def receive(self, patience: float) -> tuple[Said, bytes]:
        """Wait so many seconds at most, and then end it."""

    def stop(self) -> None:
        """End it, with all that it started. Any thread may call this."""


class ProcessWorker:
    """A fresh interpreter, never a fork, which ends when the process that made it does."""

    def __init__(self, post: Post) -> None:
        variables = dict.fromkeys(_THREAD_VARIABLES, str(post.threads))
        if post.gpu is not None:
            variables["CUDA_VISIBLE_DEVICES"] = post.gpu
        request = {
            "source": None,
            "path": list(map(str, sys.path)),
            "packages": our_packages(),
            "server": "faunabench.bench.execution.worker",
        }
        self._process = WatchedProcess(Interpreter().start("serve", request, variables), math.inf)
        self._death: str | None = None
        self.send(pickle.dumps(post))

    def send(self, content: bytes) -> None:
        self._process.timeout = math.inf
        try:
            self._process.send("pickle", value=np.frombuffer(content, np.uint8))
        except TrackerError as error:
            self._death = str(error)

    def receive(self, patience: float) -> tuple[Said, bytes]:
        if self._death is None:
            self._process.timeout = patience
            try:
                message = self._process.receive()
                return Said(message["kind"]), message["value"].tobytes()
            except TrackerError as error:
                self._death = str(error)
        return Said.HUNG if self._process.timed_out else Said.LOST, pickle.dumps(self._death)

    def stop(self) -> None:
        self._process.stop()
