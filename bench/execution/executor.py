"""Running one method's units, storing each as it finishes."""

from collections.abc import Sequence
from dataclasses import dataclass

from faunabench.bench.core.errors import describe
from faunabench.bench.execution.store import Result, ResultStore
from faunabench.bench.execution.units import WorkUnit
from faunabench.bench.runtime.devices import hardware_name
from faunabench.bench.runtime.feature_store import FeatureStore
from faunabench.bench.runtime.progress import Advance, Progress
from faunabench.bench.tracking.session import LoadedMethod, loaded


@dataclass(frozen=True)
class Failure:
    """A unit that raised. Nothing is stored for it, so the next run tries it again."""

    cause: str


def execute(
    units: Sequence[WorkUnit], store: ResultStore, progress: Progress
) -> dict[WorkUnit, Result | Failure]:
    """Load the units' method once and run them all. One that fails does not stop the others.

    Raises:
        MethodUnavailableError: If the method does not load.
    """
    if not units:
        return {}
    method = units[0].method
    outcomes: dict[WorkUnit, Result | Failure] = {}
    total = sum(unit.frame_count for unit in units)
    with progress.stage(method.record.name, total) as advance, loaded(method) as tracker:
        for unit in units:
            outcomes[unit] = outcome = _attempt(unit, tracker, advance)
            if isinstance(outcome, Result):
                store.save(unit, outcome, method.versions)
            else:
                progress.note(f"{method.record.name} failed on {unit.clip}: {outcome.cause}.")
    return outcomes


def _attempt(unit: WorkUnit, tracker: LoadedMethod, advance: Advance) -> Result | Failure:
    done, hits = 0.0, FeatureStore.hits

    def report(wanted_frames: float) -> None:
        nonlocal done
        amount = wanted_frames * unit.frame_count / len(unit.task.wanted_frames)
        done += amount
        advance(amount)

    try:
        tracked = tracker.run(unit.task, report)
    except (Exception, SystemExit) as error:
        return Failure(describe(error))
    finally:
        advance(unit.frame_count - done)
    return Result(tracked, hardware_name(unit.method.compute.device), FeatureStore.hits > hits)
