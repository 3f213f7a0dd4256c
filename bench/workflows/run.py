"""`bench run`: track, score and report."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from faunabench.bench.core import InputError
from faunabench.bench.datasets.catalogue import DEFAULT_DATASET
from faunabench.bench.datasets.families import check_holdout
from faunabench.bench.execution.staffing import Staffing
from faunabench.bench.execution.track_file import writing
from faunabench.bench.runtime.devices import choose_compute
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.scoring.protocols import Protocol
from faunabench.bench.tracking.discovery import find_methods
from faunabench.bench.tracking.methods import Method, apply_settings
from faunabench.bench.workflows.boards import Names, Sources, choose_boards, listed, split_names
from faunabench.bench.workflows.boxes import BoxSource, choose_boxes
from faunabench.bench.workflows.contenders import (
    Contender,
    Contest,
    boxes_under,
    finds_without_a_prompt,
    name_contenders,
)
from faunabench.bench.workflows.contests import Competition
from faunabench.bench.workflows.occupying import occupying
from faunabench.bench.workflows.publishing import Run, publish
from faunabench.bench.workflows.run_folder import RunFolder


def run(
    methods: Names = "all",
    datasets: Sources = DEFAULT_DATASET,
    out: str | Path = "results",
    *,
    protocols: Names = "standard",
    references: Names | None = None,
    split: str | None = None,
    limit: int | None = None,
    midpoints: Names = (),
    holdout: str | None = None,
    train_on: Sources = (),
    trust_predictions: bool = False,
    publish_media: bool = False,
    boxes: Sources | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    precision: str = "auto",
    runtime: str = "auto",
    workers: int | None = None,
    ray: str | None = None,
    dry_run: bool = False,
    progress: Progress = SILENT,
) -> Run:
    """Score methods on datasets and write the summary and the site, reusing finished work.

    Args:
        methods: Names, `file.py:Class`, `file.yaml`, or "all" for every one that is ready.
        datasets: Names or folders.
        out: The folder for predictions, `summary.json` and the site.
        protocols: Each dataset gets a board under each of these.
        references: And for each of these prompted frames: "first", "middle", "each". By default
            the first and, for a lab's own project, each.
        split: Which clips of each dataset, if not its default ones.
        limit: Use only the first so many clips of each dataset.
        midpoints: Pairs of joints, as `a:b`, whose midpoints are tracked and scored too.
        holdout: "family" scores each family with models that were trained without it.
        train_on: Further datasets that the trainable methods also learn from.
        trust_predictions: Whether a file of predictions may stand as the truth.
        publish_media: Whether the footage that the site shows goes into `site` itself.
        boxes: For the methods that use them: "truth", a CSV file, or a method to track them.
            Each that is given makes a row, beside the plain one if the method can do without.
        settings: Changes to the methods' settings, by `key` or `method:key`.
        device: "auto", "cpu", "cuda", "cuda:N" or "mps".
        precision: "auto", "fp32", "bf16" or "fp16".
        runtime: "auto", "torch" or "openvino".
        workers: So many processes share the threads, or take a GPU each. By default, this one
            does the work or, with `ray`, one for each of the cluster's GPUs or cores.
        ray: The address of a Ray cluster to work on: `HOST:PORT`, or "auto".
        dry_run: Only say what would be tracked, and how long that would take.
        progress: Hears of progress and of anything left out.

    Raises:
        InputError: For bad input, or when a method that was asked for by name cannot run.
    """
    names, staffing = split_names(methods), Staffing(workers, ray)
    selected = apply_settings(
        _with_baselines(names) if holdout else find_methods(names), settings or {}
    )
    by_name = [name for name in names if name.lower() != "all"]
    named = {method.name for method in find_methods(by_name)} if by_name else set()
    folder, choices = RunFolder(Path(out)), (device, precision, runtime)

    @cache
    def contenders(protocol: Protocol | None) -> list[Contender]:
        asked = [boxes_under(protocol, each) for each in listed(boxes or ())]
        chosen: list[str | Path | None] = [*asked] or [protocol.boxes if protocol else None]
        sources = [choose_boxes(each, *choices) for each in dict.fromkeys(chosen)]
        if len({source.name for source in sources}) < len(sources):
            raise InputError("--boxes names two sources that would give their rows the same name")
        entrants = [
            (x, each) for x in selected for each in _boxes_for(x, sources, bool(asked), protocol)
        ]
        return name_contenders(entrants, named)

    contenders(None)  # Bad boxes are refused before any data is read.
    boards = choose_boards(
        datasets, protocols, references, split, limit, progress, midpoints, trust_predictions
    )
    by_family = check_holdout(holdout, [evaluator.dataset for evaluator in boards])
    contests = [
        Contest(each, contenders(None if each.protocol.prompts else each.protocol), by_family)
        for each in boards
    ]
    compute = choose_compute(device, precision, runtime)
    competition = Competition(
        contests, folder, compute, progress, train_on=listed(train_on), dry_run=dry_run
    )
    if dry_run:
        return Run([], folder.summary, folder.page)
    with occupying(folder):
        standings = competition.hold(staffing)
        cards, provenance = competition.cards, competition.provenance
        with writing(folder.path):
            return publish(folder, standings, cards, provenance, publish_media=publish_media)


def _with_baselines(names: list[str]) -> list[Method]:
    """The methods, and the training-free ones that the trained among them are set against."""
    methods = find_methods(names)
    trainings = filter(None, (method.record.training for method in methods))
    lacking = {each.baseline for each in trainings if each.baseline} - {x.name for x in methods}
    return methods + (find_methods(sorted(lacking)) if lacking else [])


def _boxes_for(
    method: Method, sources: list[BoxSource], asked: bool, unprompted: Protocol | None
) -> list[BoxSource | None]:
    needs = method.record.needs
    if needs.boxes or (unprompted and finds_without_a_prompt(method)):
        return [*sources]
    return [None, *sources] if needs.optional_boxes and asked and not unprompted else [None]
