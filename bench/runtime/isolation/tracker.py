"""The parent's side: a Tracker that stands for one in a subprocess."""

import weakref
from collections.abc import Iterator
from dataclasses import asdict
from importlib.util import find_spec

import numpy as np

from faunabench.bench.core import InputError, Task, TrackerError, Tracks
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.isolation.channel import Message
from faunabench.bench.runtime.isolation.interpreter import Interpreter
from faunabench.bench.runtime.isolation.process import WatchedProcess
from faunabench.bench.runtime.loading import Blueprint, split_loader

# An editable install keeps these in separate places.
_OUR_PACKAGES = ("faunabench", "faunabench.bench", "faunabench.methods", "faunabench.adapters")


class ChildImportError(TrackerError, ImportError):
    """The subprocess lacks a module."""


class IsolatedTracker:
    """After any failure the process is ended, and the next task starts another.

    Args:
        blueprint: What the subprocess builds.
        compute: Passed to it.
        interpreter: What it runs under.
        timeout: Seconds for which it may be silent.
    """

    def __init__(
        self, blueprint: Blueprint, compute: Compute, interpreter: Interpreter, timeout: float
    ) -> None:
        self._blueprint, self._compute = blueprint, compute
        self._interpreter, self._timeout = interpreter, timeout
        self._process: WatchedProcess | None = None

    def start(self) -> WatchedProcess:
        """Have a process with the tracker loaded, so that loading is not timed as tracking."""
        if self._process and self._process.alive:
            return self._process
        self.close()
        request = {
            "source": self._interpreter.source,
            "packages": _packages(self._blueprint),
            "server": "faunabench.bench.runtime.isolation.child",
        }
        process = WatchedProcess(self._interpreter.start("serve", request), self._timeout)
        self._process, self._stop = process, weakref.finalize(self, process.stop)
        try:
            process.send("build", blueprint=asdict(self._blueprint), compute=asdict(self._compute))
            _next_message(process)
        except BaseException:
            self.close()
            raise
        return process

    def close(self) -> None:
        """End the process. That also happens when this object is dropped, and at exit."""
        if self._process:
            self._process = None
            self._stop()

    def track(self, task: Task) -> Iterator[Tracks]:
        process = self.start()
        try:
            yield from _converse(process, task)
        except BaseException:
            self.close()
            raise


def _packages(blueprint: Blueprint) -> dict[str, str]:
    module = split_loader(blueprint.loader)[0]
    return our_packages() if module.endswith(".py") else our_packages(module.partition(".")[0])


def our_packages(*plug_ins: str) -> dict[str, str]:
    """The files of the packages that a subprocess takes from this installation."""
    specs = {name: find_spec(name) for name in (*_OUR_PACKAGES, *plug_ins)}
    return {name: spec.origin for name, spec in specs.items() if spec and spec.origin}


def _converse(process: WatchedProcess, task: Task) -> Iterator[Tracks]:
    frames = task.frames
    process.send(
        "track",
        length=len(frames),
        size=frames.size,
        prompt=vars(task.prompt),
        wanted=task.wanted,
        boxes=task.boxes and vars(task.boxes),
    )
    streams: dict[int, Iterator[np.ndarray]] = {}
    try:
        while (message := _next_message(process))["kind"] != "done":
            match message["kind"]:
                case "tracks":
                    yield Tracks(**message["tracks"])
                case "key":
                    process.send("reply", value=frames.key)
                case "picture":
                    process.send("reply", value=next(streams[message["stream"]]))
                case "open":
                    for stream in message["finished"]:
                        del streams[stream]
                    size = tuple(message["size"])
                    streams[message["stream"]] = frames.read(message["numbers"], size)
    finally:
        streams.clear()


def _next_message(process: WatchedProcess) -> Message:
    message = process.receive()
    if message["kind"] == "error":
        kinds = {"ImportError": ChildImportError, "InputError": InputError}
        raise kinds.get(message["type"], TrackerError)(message["cause"])
    return message
