"""`bench run --suite`: a paper's tables, ours beside the published figures."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from faunabench.bench.execution.staffing import Staffing
from faunabench.bench.execution.track_file import writing
from faunabench.bench.runtime.devices import choose_compute
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.scoring.protocols import Protocol
from faunabench.bench.scoring.results import TRUE_BOXES, SuiteReport
from faunabench.bench.suites.layout import lay_out
from faunabench.bench.suites.places import Places
from faunabench.bench.suites.records import find_suite
from faunabench.bench.suites.tables import fill
from faunabench.bench.tracking.discovery import find_methods
from faunabench.bench.tracking.methods import apply_settings
from faunabench.bench.tracking.readiness import check_ready
from faunabench.bench.workflows.boards import Names, Sources, check_limit, listed, split_names
from faunabench.bench.workflows.boxes import BoxSource, choose_boxes
from faunabench.bench.workflows.cast import Cast, Measurer
from faunabench.bench.workflows.contenders import boxes_under
from faunabench.bench.workflows.contests import Competition
from faunabench.bench.workflows.occupying import occupying
from faunabench.bench.workflows.publishing import Run, publish
from faunabench.bench.workflows.run_folder import RunFolder


def run_suite(
    suite: str | Path,
    datasets: Sources = (),
    out: str | Path = "results",
    *,
    tables: Names = (),
    methods: Names = "all",
    split: str | None = None,
    limit: int | None = None,
    boxes: str | Path | None = None,
    train_on: Sources = (),
    publish_media: bool = False,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    precision: str = "auto",
    runtime: str = "auto",
    workers: int | None = None,
    ray: str | None = None,
    dry_run: bool = False,
    progress: Progress = SILENT,
) -> Run:
    """Fill in a suite's tables with what is present. The arguments not listed are those of `run`.

    Args:
        suite: A name, or a YAML file.
        datasets: Data to use instead of the paper's, or folders that hold the paper's.
        tables: Only these.
        methods: Only these. Those that the suite lacks join its comparisons of methods.
        boxes: Used wherever the suite asks for the true boxes.
    """
    whole, published = find_suite(suite)
    chosen, folder = whole.select(split_names(tables)), RunFolder(Path(out))
    names, staffing = split_names(methods), Staffing(workers, ray)
    by_name = [name for name in names if name.lower() != "all"]
    named = find_methods(by_name) if by_name else []
    check_limit(limit)
    places = Places(chosen, listed(datasets), split, limit, progress)
    layouts = {
        name: lay_out(chosen, name, published.table(name), places.groups, [x.name for x in named])
        for name in chosen.tables
    }
    queries = list(dict.fromkeys(x for each in layouts.values() for x in each.queries))
    suites_own = {query.method for query in queries if query.method} - {x.name for x in named}
    others = find_methods(sorted(suites_own)) if suites_own and by_name != names else []
    selected = {each.name: each for each in apply_settings(named + others, settings or {})}

    source_of = cache(lambda choice: choose_boxes(choice, device, precision, runtime))

    def box_source(choice: str | None, protocol: Protocol) -> BoxSource | str:
        if boxes and choice in (None, TRUE_BOXES):
            return source_of(boxes_under(protocol, boxes))
        if choice and "/" in choice and not Path(choice).exists():
            return f"there are no result files of a box tracker in {choice}"
        return source_of(boxes_under(protocol, choice) if choice else protocol.boxes)

    for each in named:
        check_ready(selected[each.name], named=True)
    cast = Cast(places, queries, selected, box_source, {each.name for each in named})
    compute = choose_compute(device, precision, runtime)
    competition = Competition(
        cast.contests, folder, compute, progress, train_on=listed(train_on), dry_run=dry_run
    )
    if dry_run:
        return Run([], folder.summary, folder.page)
    with occupying(folder):
        standings = competition.hold(staffing)
        measure = Measurer(cast, standings)
        report = SuiteReport(
            name=chosen.name,
            description=chosen.description,
            source=published.source,
            protocol=published.protocol,
            training=published.training,
            stand_ins=places.stand_ins,
            tables=[
                fill(name, chosen.tables[name], layout, published.table(name), measure)
                for name, layout in layouts.items()
            ],
        )
        with writing(folder.path):
            return publish(
                folder,
                standings,
                competition.cards,
                competition.provenance,
                report,
                publish_media=publish_media,
            )
