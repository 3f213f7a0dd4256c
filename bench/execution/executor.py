"""Running one method's units, storing each as it finishes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from faunabench.bench.core import MethodUnavailableError
from faunabench.bench.core.errors import describe
from faunabench.bench.execution.crew import Assignment, Crew, Desk, Failure
from faunabench.bench.execution.store import Result, ResultStore
from faunabench.bench.execution.track_file import writing
from faunabench.bench.execution.units import WorkUnit
from faunabench.bench.execution.watchdog import WatchedFrames
from faunabench.bench.runtime.feature_store import FeatureStore
from faunabench.bench.runtime.progress import Advance, Progress, ignore
from faunabench.bench.tracking.preparation import PreparedMethod


class Batch:
    """One method's units, handed to a crew. One that fails does not stop the others."""

    def __init__(
        self, units: Sequence[WorkUnit], store: ResultStore, crew: Crew, progress: Progress
    ) -> None:
        self._store, self._crew, self._progress = store, crew, progress
        self._name = units[0].method.record.name
        self._total, self._done = sum(unit.frame_count for unit in units), 0.0
        self._bar: Advance = ignore
        self._outcomes: dict[WorkUnit, Result | Failure] = {}
        self._unavailable: MethodUnavailableError | None = None
        if crew.has_workers:  # A long clip that came last would leave the others idle.
            units = sorted(units, key=lambda unit: -unit.frame_count)
        self._assignments = [
            Assignment(
                f"{self._name} on {unit.clip}",
                _Tracking(unit, id(unit.method)),
                partial(self._keep, unit),
                self._advance,
            )
            for unit in units
        ]
        crew.submit(self._assignments)

    def finish(self) -> dict[WorkUnit, Result | Failure]:
        """Wait for them all.

        Raises:
            MethodUnavailableError: If the method does not load.
        """
        with self._progress.stage(self._name, self._total) as self._bar:
            self._bar(self._done)
            self._crew.wait(self._assignments)
            if self._unavailable:
                raise self._unavailable
        return self._outcomes

    def _advance(self, amount: float) -> None:
        self._done += amount
        self._bar(amount)

    def _keep(self, unit: WorkUnit, outcome: Result | Failure | MethodUnavailableError) -> None:
        if isinstance(outcome, MethodUnavailableError):
            self._unavailable = outcome
            for each in self._assignments:
                each.settled = True
            return
        self._outcomes[unit] = outcome
        if isinstance(outcome, Result):
            with writing(self._store.path(unit)):
                self._store.save(unit, outcome, unit.method.versions)
        else:
            self._progress.note(f"{self._name} failed on {unit.clip}: {outcome.cause}.")


@dataclass(frozen=True)
class _Tracking:
    """`model` tells a worker, whose every unit has a copy of the method, that it is the same."""

    unit: WorkUnit
    model: int

    def carry_out(self, desk: Desk) -> Result | Failure:
        unit = self.unit
        tracker = desk.load(self.model, unit.method)
        done, hits = 0.0, FeatureStore.hits

        def report(wanted_frames: float) -> None:
            nonlocal done
            amount = wanted_frames * unit.frame_count / len(unit.task.wanted_frames)
            done += amount
            beat()
            desk.advance(amount)

        try:
            with desk.watching(_patience(unit.method)) as beat:
                task = replace(unit.task, frames=WatchedFrames(unit.task.frames, beat))
                tracked = tracker.run(task, report)
        except (Exception, SystemExit) as error:
            return Failure(describe(error))
        finally:
            desk.advance(unit.frame_count - done)
        return Result(tracked, desk.hardware(unit.method.compute.device), FeatureStore.hits > hits)


def _patience(method: PreparedMethod) -> float:
    """Seconds of silence. A subprocess has a watch of its own, which knows more."""
    own = math.inf if method.interpreter else method.record.timeout
    return max(own, _patience(method.box_tracker)) if method.box_tracker else own
