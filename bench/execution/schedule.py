"""All the units of a run: which are finished already, and what became of the rest."""

from collections.abc import Iterable
from pathlib import Path

from faunabench.bench.execution.crew import Crew, Failure
from faunabench.bench.execution.executor import Batch
from faunabench.bench.execution.store import Result, ResultStore
from faunabench.bench.execution.units import WorkUnit
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.tracking.preparation import PreparedMethod


class Schedule:
    """Units that would give the same file, as under two protocols, are run once."""

    def __init__(self, store: ResultStore) -> None:
        self._store = store
        self._units: dict[Path, WorkUnit] = {}
        self._outcomes: dict[Path, Result | Failure] = {}
        self._batches: dict[int, Batch] = {}
        self.reused = 0

    def add(self, units: Iterable[WorkUnit]) -> None:
        """Take on more units, and load the results of those that are stored."""
        for unit in units:
            path = self._store.path(unit)
            if self._units.setdefault(path, unit) is unit and (result := self._store.load(unit)):
                self._outcomes[path] = result
                self.reused += 1

    @property
    def pending(self) -> list[WorkUnit]:
        return [unit for path, unit in self._units.items() if path not in self._outcomes]

    def submit(self, method: PreparedMethod, crew: Crew, progress: Progress) -> None:
        """Hand out one method's pending units."""
        if units := [unit for unit in self.pending if unit.method is method]:
            self._batches[id(method)] = Batch(units, self._store, crew, progress)

    def finish(self, method: PreparedMethod) -> None:
        """Wait for them."""
        if batch := self._batches.pop(id(method), None):
            for unit, outcome in batch.finish().items():
                self._outcomes[self._store.path(unit)] = outcome

    def outcome(self, unit: WorkUnit) -> Result | Failure:
        """What became of a unit that is no longer pending."""
        return self._outcomes[self._store.path(unit)]

    def files(self, units: Iterable[WorkUnit]) -> dict[str, str]:
        """By clip, where in the store the results of those that finished are."""
        return {
            unit.clip: self._store.path(unit).relative_to(self._store.folder).as_posix()
            for unit in units
            if isinstance(self.outcome(unit), Result)
        }
