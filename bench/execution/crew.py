"""Orders, and who carries them out. This crew is the present process; `pool` has workers."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from faunabench.bench.core import MethodUnavailableError
from faunabench.bench.execution.watchdog import interrupting_silence
from faunabench.bench.runtime.devices import hardware_name
from faunabench.bench.runtime.progress import SILENT, Advance, Progress, ignore
from faunabench.bench.tracking.preparation import PreparedMethod
from faunabench.bench.tracking.session import LoadedMethod, loaded


@dataclass(frozen=True)
class Failure:
    """A unit that raised. Nothing is stored for it, so the next run tries it again."""

    cause: str


class Desk:
    """What orders are carried out with. It keeps one method loaded from one order to the next."""

    def __init__(self) -> None:
        self.progress: Progress = SILENT
        self.advance: Advance = ignore
        self._stack = ExitStack()
        self._held: dict[Hashable, LoadedMethod] = {}

    def load(self, key: Hashable, method: PreparedMethod) -> LoadedMethod:
        """The method that goes by this key, in place of any other."""
        if key not in self._held:
            self.clear()
            self._held[key] = self._stack.enter_context(loaded(self.adopt(method)))
        return self._held[key]

    def clear(self) -> None:
        """Let go of the loaded method."""
        self._held.clear()
        self._stack.close()

    def adopt(self, method: PreparedMethod) -> PreparedMethod:
        """The method as it can be loaded here."""
        return method

    def fetch(self, path: str) -> bytes:
        """A file from the driver's disk."""
        return Path(path).read_bytes()

    def watching(self, seconds: float) -> AbstractContextManager[Callable[[], None]]:
        """A block that is stopped if it lets so long pass without calling what it is given."""
        return interrupting_silence(seconds)

    def hardware(self, device: str) -> str:
        """What timings are recorded under. Only those under one name are ever pooled."""
        return hardware_name(device)

    @property
    def is_remote(self) -> bool:
        """Whether the driver's disk may be out of reach."""
        return False


class Order(Protocol):
    """A piece of work that can be pickled."""

    def carry_out(self, desk: Desk) -> Any:
        """Do it, and return something that can be pickled."""


@dataclass(eq=False)
class Assignment:
    """An order, and the driver's side of it. The callbacks run in the thread that waits.

    Attributes:
        title: What notes call it.
        deliver: Given the order's answer, a `Failure` if it was the death of its workers, or the
            `MethodUnavailableError` that it raised. Other errors end the run.
        settled: Whether it needs no more work. Setting it withdraws the order.
    """

    title: str
    order: Order
    deliver: Callable[[Any], None]
    advance: Advance = ignore
    settled: bool = False

    def settle(self, answer: Any) -> None:
        """Deliver, unless it has been withdrawn."""
        if not self.settled:
            self.settled = True
            self.deliver(answer)


class Crew:
    """Does the work in this process, once it is waited for."""

    has_workers = False

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def submit(self, assignments: Sequence[Assignment]) -> None:
        """Let workers start on these, in order."""

    def wait(self, assignments: Sequence[Assignment]) -> None:
        """Return when these submitted ones are settled."""
        with self._desk() as desk:
            for each in assignments:
                if not each.settled:
                    desk.advance = each.advance
                    each.settle(attempt(each.order, desk))

    def close(self) -> None:
        """End the workers, whatever they are doing."""

    @contextmanager
    def _desk(self) -> Iterator[Desk]:
        desk = Desk()
        desk.progress = self._progress
        try:
            yield desk
        finally:
            desk.clear()


def attempt(order: Order, desk: Desk) -> Any:
    """What an assignment is to be given."""
    try:
        return order.carry_out(desk)
    except MethodUnavailableError as error:
        return error
