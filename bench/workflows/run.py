"""`bench run`: track, score and report."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from faunabench.bench.core import InputError, MethodUnavailableError
from faunabench.bench.datasets.catalogue import DEFAULT_DATASET, locate, read_dataset
from faunabench.bench.execution.executor import Failure
from faunabench.bench.execution.schedule import Schedule
from faunabench.bench.execution.store import Result
from faunabench.bench.execution.units import WorkUnit
from faunabench.bench.runtime.devices import choose_compute
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.scoring.evaluator import Entry, Evaluator
from faunabench.bench.scoring.protocols import find_protocol
from faunabench.bench.scoring.results import Board
from faunabench.bench.tracking.discovery import find_methods
from faunabench.bench.tracking.methods import apply_settings
from faunabench.bench.tracking.preparation import PreparedMethod, prepare
from faunabench.bench.workflows.provenance import UnitsByMethod, describe_run, method_card
from faunabench.bench.workflows.run_folder import RunFolder
from faunabench.reports.site import render_site

Names = str | Sequence[str]


@dataclass(frozen=True)
class Run:
    """A finished run, with the paths of its summary and front page. A dry run has no boards."""

    boards: list[Board]
    summary: Path
    page: Path

    @property
    def complete(self) -> bool:
        """Whether every clip that was attempted finished."""
        return not any(row.failures for board in self.boards for row in board.rows)


def run(
    methods: Names = "all",
    datasets: str | Path | Sequence[str | Path] = DEFAULT_DATASET,
    out: str | Path = "results",
    *,
    protocols: Names = "standard",
    references: Names = "first",
    split: str | None = None,
    limit: int | None = None,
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
        settings: Changes to the methods' settings, by `key` or `method:key`.
        device: "auto", "cpu", "cuda", "cuda:N" or "mps".
        precision: "auto", "fp32", "bf16" or "fp16".
        runtime: "auto", "torch" or "openvino".
        dry_run: Only say what would be tracked, and how long that would take.
        progress: Hears of progress and of anything left out.

    Raises:
        InputError: For bad input, or when a method that was asked for by name cannot run.
    """
    names = _names(methods)
    selected = apply_settings(find_methods(names), settings or {})
    by_name = [name for name in names if name.lower() != "all"]
    absentees = _Absentees({method.name for method in find_methods(by_name)} if by_name else set())
    folder = RunFolder(Path(out))
    sources = [datasets] if isinstance(datasets, str | Path) else datasets
    evaluators = _evaluators(sources, _names(protocols), _names(references), split, limit, progress)
    compute = choose_compute(device, precision, runtime)

    prepared: list[PreparedMethod] = []
    for method in selected:
        with absentees.collect(progress):
            named = method.name in absentees.required
            prepared.append(prepare(method, compute, progress, named=named, download=not dry_run))
    units = [_units(evaluator, prepared) for evaluator in evaluators]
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
    return _report(folder, list(zip(evaluators, units, strict=True)), finished, schedule, absentees)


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


def _names(names: Names) -> list[str]:
    items = [names] if isinstance(names, str) else names
    parts = (part.strip() for item in items for part in item.split(","))
    return list(dict.fromkeys(filter(None, parts)))


def _evaluators(
    sources: Sequence[str | Path],
    protocol_names: list[str],
    references: list[str],
    split: str | None,
    limit: int | None,
    progress: Progress,
) -> list[Evaluator]:
    if not (sources and protocol_names and references):
        raise InputError("name at least one dataset, protocol and reference frame")
    if limit is not None and limit < 1:
        raise InputError("the limit must be at least 1")
    protocols = dict.fromkeys(map(find_protocol, protocol_names))
    located = {folder.resolve(): record for record, folder in map(locate, sources)}
    evaluators, layouts = [], []
    for folder, record in located.items():
        layouts.append(record.name)
        copies = layouts.count(record.name)
        alias = f"{record.name}-{copies}" if copies > 1 else None
        splits = {
            protocol: split or (protocol.split if protocol.split in record.splits else None)
            for protocol in protocols
        }
        loaded = {
            name: read_dataset(record, folder, name, progress) for name in set(splits.values())
        }
        for protocol, name in splits.items():
            dataset = replace(loaded[name].limited(limit), alias=alias)
            evaluators += [Evaluator(dataset, protocol, each.lower()) for each in references]
    return evaluators


def _units(evaluator: Evaluator, methods: Sequence[PreparedMethod]) -> UnitsByMethod:
    return {
        method.record.name: [
            WorkUnit(evaluator.dataset.name, trial.clip.name, method, trial.task)
            for trial in evaluator.trials
        ]
        for method in methods
    }


def _entry(evaluator: Evaluator, units: list[WorkUnit], schedule: Schedule) -> Entry:
    outcomes = {unit.clip: schedule.outcome(unit) for unit in units}
    results = [each for each in outcomes.values() if isinstance(each, Result)]
    tracks = [
        each.tracked.tracks if isinstance(each, Result) else None for each in outcomes.values()
    ]
    machines = {result.hardware for result in results}
    hardware = machines.pop() if len(machines) == 1 else None
    seconds = sum(result.tracked.seconds for result in results)
    frames = sum(result.tracked.frames_answered for result in results)
    return Entry(
        method=units[0].method.record.name,
        predicted=evaluator.predicted(tracks),
        failures={clip: each.cause for clip, each in outcomes.items() if isinstance(each, Failure)},
        ms_per_frame=1000 * seconds / frames if hardware and frames else None,
        hardware=hardware,
    )


def _report(
    folder: RunFolder,
    planned: list[tuple[Evaluator, UnitsByMethod]],
    methods: list[PreparedMethod],
    schedule: Schedule,
    absentees: _Absentees,
) -> Run:
    entries = [
        (evaluator, [_entry(evaluator, units[method.record.name], schedule) for method in methods])
        for evaluator, units in planned
    ]
    boards = [evaluator.score(of_board, absentees.errors) for evaluator, of_board in entries]
    folder.write_points(entries)
    folder.write_provenance(describe_run(methods, planned, folder.store))
    folder.write_summary(boards)
    folder.write_site(render_site(boards, [method_card(method) for method in methods]))
    return Run(boards, folder.summary, folder.page)
