"""A method that is loaded for a number of tasks, together with its box tracker."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

from faunabench.bench.core import MethodUnavailableError, Task, Tracker
from faunabench.bench.runtime.isolation.tracker import IsolatedTracker
from faunabench.bench.runtime.progress import Advance, ignore
from faunabench.bench.tracking.boxes import BoxErrand
from faunabench.bench.tracking.pipeline import Tracked, run_task
from faunabench.bench.tracking.preparation import PreparedMethod


@dataclass(frozen=True)
class LoadedMethod:
    """Made by `loaded`."""

    prepared: PreparedMethod
    tracker: Tracker
    box_tracker: "LoadedMethod | None"

    def run(self, task: Task, advance: Advance = ignore) -> Tracked:
        """Track a task. Tracking its boxes counts towards the time, and a restart does not."""
        box_seconds = 0.0
        if self.box_tracker:
            errand = BoxErrand(task, self.box_tracker.prepared.record)
            found = self.box_tracker.run(errand.task)
            task = replace(task, boxes=errand.boxes(found.tracks))
            box_seconds = found.seconds
        if isinstance(self.tracker, IsolatedTracker):
            self.tracker.start()
        tracked = run_task(self.tracker, self.prepared.record.needs, task, advance)
        boxes = task.boxes if self.box_tracker else None
        return replace(tracked, seconds=tracked.seconds + box_seconds, boxes=boxes)


@contextmanager
def loaded(prepared: PreparedMethod) -> Iterator[LoadedMethod]:
    """Load a method, and end its subprocesses afterwards."""
    with ExitStack() as stack:
        tracker = prepared.load()
        if isinstance(tracker, IsolatedTracker):
            stack.callback(tracker.close)
        box_tracker = None
        if prepared.box_tracker:
            with blamed_on(prepared.record.name):
                box_tracker = stack.enter_context(loaded(prepared.box_tracker))
        yield LoadedMethod(prepared, tracker, box_tracker)


@contextmanager
def blamed_on(name: str) -> Iterator[None]:
    """When a box tracker cannot run, it is the method that needs it that is unavailable."""
    try:
        yield
    except MethodUnavailableError as error:
        cause = f"its box tracker {error.method} cannot run ({error.cause})"
        raise MethodUnavailableError(name, cause, "Choose other boxes with --boxes.") from error
