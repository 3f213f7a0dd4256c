"""Having methods track the tasks of their boards, reusing finished work."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from faunabench.bench.core import MethodUnavailableError
from faunabench.bench.execution.schedule import Schedule
from faunabench.bench.execution.units import WorkUnit
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.scoring.results import NO_BOXES
from faunabench.bench.tracking.fitting import covered_keypoints
from faunabench.bench.tracking.methods import Method
from faunabench.bench.tracking.preparation import PreparedMethod, prepare
from faunabench.bench.workflows.boxes import BoxSource
from faunabench.bench.workflows.provenance import describe_run, method_card
from faunabench.bench.workflows.publishing import Standing, tracked_entry
from faunabench.bench.workflows.run_folder import RunFolder
from faunabench.reports.site import MethodCard


@dataclass(frozen=True, eq=False)
class Contender:
    """A method and its boxes, under the name of its row.

    Attributes:
        named: Whether the user asked for it, so that the run stops if it cannot take part.
    """

    name: str
    method: Method
    boxes: BoxSource | None
    named: bool


def name_contenders(
    entrants: Sequence[tuple[Method, BoxSource | None]], named: set[str]
) -> list[Contender]:
    """A row is named `method+boxes` where the method has, or could have, another row."""
    rows = Counter(method.name for method, _ in entrants)
    return [
        Contender(
            f"{method.name}+{boxes.name}"
            if boxes and (rows[method.name] > 1 or not method.record.needs.boxes)
            else method.name,
            method,
            boxes,
            method.name in named,
        )
        for method, boxes in entrants
    ]


@dataclass(frozen=True, eq=False)
class Contest:
    """A board, and who takes part."""

    evaluator: Evaluator
    contenders: Sequence[Contender]


class Competition:
    """Gets the contenders ready, and says what tracking them will cost.

    Raises:
        MethodUnavailableError: For a contender that was named and cannot run, here or in `hold`.
    """

    def __init__(
        self,
        contests: Sequence[Contest],
        folder: RunFolder,
        compute: Compute,
        progress: Progress,
        *,
        dry_run: bool,
    ) -> None:
        self._contests, self._folder, self._progress = contests, folder, progress
        self._contenders = list(dict.fromkeys(x for each in contests for x in each.contenders))
        self._absent: dict[Contender, MethodUnavailableError] = {}
        self._ready: dict[Contender, PreparedMethod] = {}
        for contender in self._contenders:
            with self._excusing(contender):
                self._ready[contender] = _prepare(contender, compute, progress, not dry_run)
        self._units = {
            (contest, contender): _units(contest.evaluator, contender, self._ready[contender])
            for contest in contests
            for contender in contest.contenders
            if contender in self._ready
        }
        self._schedule = Schedule((x for each in self._units.values() for x in each), folder.store)
        progress.note(self._schedule.describe())

    def hold(self) -> list[Standing]:
        """Track all that is not stored yet. Returns a standing for each contest."""
        self._folder.claim()
        for contender, prepared in list(self._ready.items()):
            with self._excusing(contender):
                self._schedule.run(prepared, self._progress)
        return [self._standing(contest) for contest in self._contests]

    @property
    def cards(self) -> list[MethodCard]:
        cards = []
        for contender in self._contenders:
            compute = self._ready[contender].compute if contender in self._ready else None
            cards.append(replace(method_card(contender.method, compute), name=contender.name))
        return cards

    @property
    def provenance(self) -> dict[str, Any]:
        return describe_run(list(self._ready.values()))

    @contextmanager
    def _excusing(self, contender: Contender) -> Iterator[None]:
        """A contender that cannot run is listed on its boards, unless it was asked for by name."""
        try:
            yield
        except MethodUnavailableError as error:
            if contender.named:
                raise
            if all(str(error) != str(each) for each in self._absent.values()):
                self._progress.note(str(error))
            self._absent[contender] = error
            self._ready.pop(contender, None)

    def _standing(self, contest: Contest) -> Standing:
        evaluator = contest.evaluator
        unavailable = [
            MethodUnavailableError(contender.name, error.cause, error.remedy)
            for contender in contest.contenders
            if (error := self._absent.get(contender))
        ]
        standing = Standing(evaluator, unavailable=unavailable)
        for contender in filter(self._ready.__contains__, contest.contenders):
            units, name = self._units[contest, contender], contender.name
            outcomes = {unit.clip: self._schedule.outcome(unit) for unit in units}
            keypoints = covered_keypoints(contender.method.record.needs, evaluator.keypoints)
            boxes = contender.boxes.name if contender.boxes else NO_BOXES
            standing.entries.append(tracked_entry(evaluator, name, outcomes, boxes, keypoints))
            standing.predictions[name] = self._schedule.files(units)
        return standing


def _prepare(
    contender: Contender, compute: Compute, progress: Progress, download: bool
) -> PreparedMethod:
    prepared = prepare(
        contender.method, compute, progress, named=contender.named, download=download
    )
    record = replace(prepared.record, name=contender.name)
    prepared = replace(prepared, method=replace(prepared.method, record=record))
    if contender.boxes is None:
        return prepared
    return contender.boxes.equip(prepared, progress, download=download)


def _units(evaluator: Evaluator, contender: Contender, prepared: PreparedMethod) -> list[WorkUnit]:
    tasks = contender.boxes.for_board(evaluator) if contender.boxes else evaluator.tasks
    return [WorkUnit(evaluator.dataset.name, clip, prepared, task) for clip, task in tasks.items()]
