"""`bench run`: track, score and report."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from faunabench.bench.core import MethodUnavailableError
from faunabench.bench.datasets.catalogue import DEFAULT_DATASET
from faunabench.bench.execution.schedule import Schedule
from faunabench.bench.execution.units import WorkUnit
from faunabench.bench.runtime.devices import choose_compute
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.tracking.discovery import find_methods
from faunabench.bench.tracking.fitting import covered_keypoints
from faunabench.bench.tracking.methods import apply_settings
from faunabench.bench.tracking.preparation import PreparedMethod, prepare
from faunabench.bench.workflows.boards import Names, choose_boards, split_names
from faunabench.bench.workflows.boxes import BoxSource, choose_boxes
from faunabench.bench.workflows.provenance import describe_run, method_card
from faunabench.bench.workflows.publishing import Run, Standing, publish, tracked_entry
from faunabench.bench.workflows.run_folder import RunFolder

UnitsByMethod = dict[str, list[WorkUnit]]


def run(
    methods: Names = "all",
    datasets: str | Path | Sequence[str | Path] = DEFAULT_DATASET,
    out: str | Path = "results",
    *,
    protocols: Names = "standard",
    references: Names = "first",
    split: str | None = None,
    limit: int | None = None,
    boxes: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    precision: str = "auto",
    runtime: str = "auto",
    dry_run: bool = False,
    progress: Progress = SILENT,
) -> Run:
    """Score methods on datasets and write the summary and the site, reusing finished work.

    Args:
        methods: Names, `file.py:Class`, `file.yaml`, or "all" for every one that is ready.
        datasets: Names or folders.
        out: The folder for predictions, `summary.json` and the site.
        protocols: Each dataset gets a board under each of these.
        references: And for each of these prompted frames: "first", "middle".
        split: Which clips of each dataset, if not its default ones.
        limit: Use only the first so many clips of each dataset.
        boxes: For the methods that need them: "truth", a CSV file, or a method to track them.
        settings: Changes to the methods' settings, by `key` or `method:key`.
        device: "auto", "cpu", "cuda", "cuda:N" or "mps".
        precision: "auto", "fp32", "bf16" or "fp16".
        runtime: "auto", "torch" or "openvino".
        dry_run: Only say what would be tracked, and how long that would take.
        progress: Hears of progress and of anything left out.

    Raises:
        InputError: For bad input, or when a method that was asked for by name cannot run.
    """
    names = split_names(methods)
    selected = apply_settings(find_methods(names), settings or {})
    by_name = [name for name in names if name.lower() != "all"]
    absentees = _Absentees({method.name for method in find_methods(by_name)} if by_name else set())
    folder = RunFolder(Path(out))
    box_source = choose_boxes(boxes, device, precision, runtime)
    evaluators = choose_boards(datasets, protocols, references, split, limit, progress)
    compute = choose_compute(device, precision, runtime)

    prepared: list[PreparedMethod] = []
    for method in selected:
        with absentees.collect(progress):
            named = method.name in absentees.required
            ready = prepare(method, compute, progress, named=named, download=not dry_run)
            prepared.append(box_source.equip(ready, progress, download=not dry_run))
    units = [_units(evaluator, prepared, box_source) for evaluator in evaluators]
    schedule = Schedule((u for each in units for some in each.values() for u in some), folder.store)
    progress.note(schedule.describe())
    if dry_run:
        return Run([], folder.summary, folder.page)

    folder.claim()
    finished = []
    for each in prepared:
        with absentees.collect(progress):
            schedule.run(each, progress)
            finished.append(each)
    standings = [Standing(evaluator, unavailable=absentees.errors) for evaluator in evaluators]
    for standing, of_board in zip(standings, units, strict=True):
        for each in finished:
            _enter(standing, of_board[each.record.name], schedule, box_source.label(each))
    cards = {method.name: method_card(method) for method in selected}
    cards |= {each.record.name: method_card(each.method, each.compute) for each in finished}
    return publish(folder, standings, list(cards.values()), describe_run(finished))


class _Absentees:
    """Methods that cannot run. They are listed on the board, unless they were asked for by name."""

    def __init__(self, required: set[str]) -> None:
        self.required = required
        self.errors: list[MethodUnavailableError] = []

    @contextmanager
    def collect(self, progress: Progress) -> Iterator[None]:
        try:
            yield
        except MethodUnavailableError as error:
            if error.method in self.required:
                raise
            progress.note(str(error))
            self.errors.append(error)


def _units(
    evaluator: Evaluator, methods: Sequence[PreparedMethod], box_source: BoxSource
) -> UnitsByMethod:
    needed = any(method.record.needs.boxes for method in methods)
    boxed = box_source.for_board(evaluator) if needed else {}
    return {
        method.record.name: [
            WorkUnit(evaluator.dataset.name, clip, method, task)
            for clip, task in (boxed if method.record.needs.boxes else evaluator.tasks).items()
        ]
        for method in methods
    }


def _enter(standing: Standing, units: list[WorkUnit], schedule: Schedule, boxes: str) -> None:
    """Put one method's outcomes on a board."""
    evaluator, record = standing.evaluator, units[0].method.record
    outcomes = {unit.clip: schedule.outcome(unit) for unit in units}
    keypoints = covered_keypoints(record.needs, evaluator.keypoints)
    standing.entries.append(tracked_entry(evaluator, record.name, outcomes, boxes, keypoints))
    standing.predictions[record.name] = schedule.files(units)
