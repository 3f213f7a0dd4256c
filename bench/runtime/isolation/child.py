"""The subprocess's side: build the tracker, then answer tasks, asking the parent for pictures."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from io import BufferedIOBase
from itertools import count
from queue import SimpleQueue
from typing import Any

import numpy as np

from faunabench.bench.core import Boxes, Frames, InputError, Prompt, Size, Task, Tracker
from faunabench.bench.core.errors import describe
from faunabench.bench.core.tracker import checked_answer
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.isolation.channel import Channel, Message
from faunabench.bench.runtime.loading import Blueprint, build_tracker


class Parent:
    """Listens in a thread, so that this process ends with its parent even while it computes."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._turn = threading.RLock()
        self.inbox: SimpleQueue[Message] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def tell(self, kind: str, **content: Any) -> None:
        with self._turn:
            self._channel.send(kind, **content)

    def ask(self, kind: str, **content: Any) -> Any:
        with self._turn:
            self.tell(kind, **content)
            return self.inbox.get()["value"]

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self.inbox.put(self._channel.receive())
        if sys.platform != "win32":
            # The group is this process's own, with all that the tracker started.
            os.killpg(0, signal.SIGKILL)
        os._exit(0)


class _ParentsFrames(Frames):
    def __init__(self, parent: Parent, length: int, size: Size) -> None:
        self._parent, self._length, self._size = parent, length, size
        self._streams = count()
        self._finished: list[int] = []

    @property
    def size(self) -> Size:
        return self._size

    @cached_property
    def key(self) -> str:
        return self._parent.ask("key")

    def __len__(self) -> int:
        return self._length

    def _read(self, numbers: np.ndarray, size: Size) -> Iterator[np.ndarray]:
        stream = next(self._streams)
        finished = [self._finished.pop() for _ in range(len(self._finished))]
        size = int(size[0]), int(size[1])
        self._parent.tell("open", stream=stream, numbers=numbers, size=size, finished=finished)
        try:
            for _ in numbers:
                yield self._parent.ask("picture", stream=stream)
        finally:
            # Told later: the garbage collector may get here in the middle of another message.
            self._finished.append(stream)


def serve(incoming: BufferedIOBase, outgoing: BufferedIOBase) -> None:
    """Work until the parent leaves or anything is raised, which may have spoilt the device."""
    parent = Parent(Channel(incoming, outgoing))
    try:
        order = parent.inbox.get()
        tracker = build_tracker(_blueprint(order["blueprint"]), Compute(**order["compute"]))
        parent.tell("done")
        while True:
            _answer(parent, tracker, parent.inbox.get())
    except (Exception, SystemExit) as error:
        kinds = (kind.__name__ for kind in (ImportError, InputError) if isinstance(error, kind))
        parent.tell("error", cause=describe(error), type=next(kinds, None))
        # The parent ends this process once it has read that.
        threading.Event().wait()


def _blueprint(fields: dict[str, Any]) -> Blueprint:
    backbone = fields.pop("backbone")
    return Blueprint(**fields, backbone=backbone and _blueprint(backbone))


def _answer(parent: Parent, tracker: Tracker, order: Message) -> None:
    marks = {k: tuple(v) if isinstance(v, list) else v for k, v in order["prompt"].items()}
    task = Task(
        _ParentsFrames(parent, order["length"], tuple(order["size"])),
        Prompt(**marks),  # type: ignore[arg-type]
        order["wanted"],
        order["boxes"] and Boxes(**order["boxes"]),
    )
    for chunk in tracker.track(task):
        parent.tell("tracks", tracks=vars(checked_answer(chunk, task)))
    parent.tell("done")
