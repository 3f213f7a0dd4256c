"""Workers on a Ray cluster. Each actor holds the handle on an ordinary worker's process."""

import logging
import os
import pickle
import socket
import time
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from faunabench.bench.core import InputError
from faunabench.bench.execution.pool import Pool
from faunabench.bench.execution.posts import Post, ProcessWorker, Said
from faunabench.bench.runtime.progress import Progress

_CONNECT_SECONDS, _PLACE_SECONDS, _STOP_SECONDS, _LOOK_SECONDS = 10, 600, 5, 0.2


class RayPool(Pool):
    """Joins a cluster that exists, and never starts one.

    Args:
        workers: By default, one for each GPU if `gpus`, and else for each core.
    """

    def __init__(
        self, address: str, workers: int | None, progress: Progress, *, gpus: bool
    ) -> None:
        self._ray, self._gpus = _import_ray(), gpus
        self._is_ours = not self._ray.is_initialized()
        if self._is_ours:
            _connect(self._ray, address)
        try:
            nodes = [node["Resources"] for node in self._ray.nodes() if node["Alive"]]
            count, threads = share_out(nodes, workers, gpus=gpus)
        except BaseException:
            self._leave()
            raise
        post = Post(threads, count, str(Path.cwd()), remote=True)
        super().__init__([post] * count, self._place, progress)

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._leave()

    def _leave(self) -> None:
        if self._is_ours:
            self._ray.shutdown()

    def _place(self, post: Post) -> "_ActorWorker":
        # The second thread lets `stop` through while `receive` waits.
        needs = {"num_cpus": post.threads, "num_gpus": int(self._gpus), "max_concurrency": 2}
        actor = self._ray.remote(**needs)(ProcessWorker).remote(post)
        ready, deadline = actor.__ray_ready__.remote(), time.monotonic() + _PLACE_SECONDS
        while not self._ray.wait([ready], timeout=_LOOK_SECONDS)[0]:
            if self._closed or time.monotonic() > deadline:
                self._ray.kill(actor)
                raise InputError(f"the cluster had no room within {_PLACE_SECONDS} s")
        try:
            self._ray.get(ready)
        except self._ray.exceptions.RayError as error:
            raise InputError(
                f"a worker did not start on the cluster ({_last_line(error)}). "
                "Every machine needs the driver's Python and faunabench."
            ) from error
        return _ActorWorker(self._ray, actor)


class _ActorWorker:
    def __init__(self, ray: ModuleType, actor: Any) -> None:
        self._ray, self._actor, self._stopped = ray, actor, False

    def send(self, content: bytes) -> None:
        self._ray.wait([self._actor.send.remote(content)])

    def receive(self, patience: float) -> tuple[Said, bytes]:
        try:
            return self._ray.get(self._actor.receive.remote(patience))
        except self._ray.exceptions.RayError as error:
            return Said.LOST, pickle.dumps(f"Ray lost it ({type(error).__name__})")

    def stop(self) -> None:
        if not self._stopped:
            self._stopped = True
            self._ray.wait([self._actor.stop.remote()], timeout=_STOP_SECONDS)
            self._ray.kill(self._actor)


def share_out(nodes: list[dict[str, float]], workers: int | None, *, gpus: bool) -> tuple[int, int]:
    """The number of workers, and the most cores that each can have on machines like these."""

    def room(threads: int) -> int:
        return sum(
            int(min(node.get("CPU", 0) // threads, node.get("GPU", 0) if gpus else float("inf")))
            for node in nodes
        )

    count = workers or max(room(1), 1)
    if count > room(1):
        need = "a GPU and a core" if gpus else "a core"
        raise InputError(f"the cluster has room for {room(1)} workers, each with {need}")
    threads = 1
    while room(threads + 1) >= count:
        threads += 1
    return count, threads


def _import_ray() -> ModuleType:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Otherwise a late call from a thread, after leaving, would start a cluster.
    os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"
    try:
        import ray
    except ImportError as error:
        raise InputError(
            '--ray needs Ray. In a clone of faunabench, run `pip install ".[ray]"`.'
        ) from error
    return ray


def _connect(ray: ModuleType, address: str) -> None:
    try:
        if address != "auto":
            # Ray itself would go on trying for many minutes.
            place = urlsplit(f"//{address}")
            if not (place.hostname and place.port):
                raise ValueError("write HOST:PORT or auto")
            socket.create_connection((place.hostname, place.port), _CONNECT_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR)
    except Exception as error:
        cause = _last_line(error)
        raise InputError(f"cannot join a Ray cluster at '{address}': {cause}") from error


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2]
