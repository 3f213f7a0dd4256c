"""`bench run --suite`: a paper's tables, ours beside the published figures."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from faunabench.bench.runtime.devices import choose_compute
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.scoring.results import TRUE_BOXES, Cell, SuiteReport
from faunabench.bench.suites.figures import Figures
from faunabench.bench.suites.layout import lay_out
from faunabench.bench.suites.places import Places
from faunabench.bench.suites.records import Query, find_suite
from faunabench.bench.suites.tables import fill
from faunabench.bench.tracking.discovery import find_methods
from faunabench.bench.tracking.methods import Method, apply_settings
from faunabench.bench.tracking.readiness import check_ready
from faunabench.bench.workflows.boards import Names, Sources, check_limit, listed, split_names
from faunabench.bench.workflows.boxes import BoxSource, choose_boxes
from faunabench.bench.workflows.contenders import Contender, Contest, name_contenders
from faunabench.bench.workflows.contests import Competition
from faunabench.bench.workflows.publishing import Run, Standing, publish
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
    names = split_names(methods)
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

    @cache
    def box_source(choice: str | None) -> BoxSource:
        asked = boxes if boxes and choice in (None, TRUE_BOXES) else choice
        return choose_boxes(asked, device, precision, runtime)

    for each in named:
        check_ready(selected[each.name], named=True)
    entrants = {
        query: (method, box_source(query.boxes) if _gets_boxes(method, query) else None)
        for query in queries
        if not query.reason and (method := selected.get(query.method or ""))
    }
    cast = _Cast(places, entrants, {method.name for method in named})
    compute = choose_compute(device, precision, runtime)
    competition = Competition(
        cast.contests, folder, compute, progress, train_on=listed(train_on), dry_run=dry_run
    )
    if dry_run:
        return Run([], folder.summary, folder.page)
    standings = competition.hold()
    measure = _Measurer(cast, standings)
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
    return publish(
        folder,
        standings,
        competition.cards,
        competition.provenance,
        report,
        publish_media=publish_media,
    )


def _gets_boxes(method: Method, query: Query) -> bool:
    needs = method.record.needs
    return needs.boxes or (needs.optional_boxes and query.boxes is not None)


def _varied(contender: Contender, settings: tuple[str, ...], named: set[str]) -> Contender:
    """The contender with a cell's settings, which its name then shows."""
    changes = dict(each.partition("=")[::2] for each in settings)
    return replace(
        contender,
        name=f"{contender.name} ({', '.join(settings)})" if settings else contender.name,
        method=apply_settings([contender.method], changes)[0],
        boxes_named=contender.boxes is not None and contender.boxes.name in named,
        in_suite=True,
    )


@dataclass(frozen=True)
class _Part:
    evaluator: Evaluator
    contender: Contender


class _Cast:
    """Who answers each query, on which board."""

    def __init__(
        self,
        places: Places,
        entrants: Mapping[Query, tuple[Method, BoxSource | None]],
        named: set[str],
    ) -> None:
        self._places = places
        self._contenders: dict[Query, Contender] = {}
        for settings in dict.fromkeys(query.settings for query in entrants):
            alike = {query: each for query, each in entrants.items() if query.settings == settings}
            distinct = {(method.name, boxes): (method, boxes) for method, boxes in alike.values()}
            plain = name_contenders(list(distinct.values()), named)
            varied = dict(zip(distinct, (_varied(x, settings, named) for x in plain), strict=True))
            self._contenders |= {
                query: varied[x.name, boxes] for query, (x, boxes) in alike.items()
            }
        boards: dict[Evaluator, dict[Contender, Query]] = defaultdict(dict)
        for query in entrants:
            if isinstance(part := self.part(query), _Part):
                boards[part.evaluator][part.contender] = query
        self.contests = [
            Contest(evaluator, list(each), bool(query.holdout), query.training_split)
            for evaluator, each in boards.items()
            for query in list(each.values())[:1]
        ]

    def part(self, query: Query) -> _Part | str:
        """Who answers it, or why nobody does."""
        if query.reason:
            return query.reason
        if isinstance(evaluator := self._places.evaluator(query), str):
            return evaluator
        if query not in self._contenders:
            return "not among the methods asked for"
        return _Part(evaluator, self._contenders[query])


class _Measurer:
    """Answers queries from the standings."""

    def __init__(self, cast: _Cast, standings: Sequence[Standing]) -> None:
        self._cast, self._figures = cast, lru_cache(8)(Figures)
        self._standings = {standing.evaluator: standing for standing in standings}

    def __call__(self, query: Query) -> Cell:
        if isinstance(part := self._cast.part(query), str):
            return Cell(missing=part)
        standing, name = self._standings[part.evaluator], part.contender.name
        cell = Cell(method=name, dataset=part.evaluator.dataset.name, metric=query.metric)
        for error in standing.unavailable:
            if error.method == name:
                cause = f"{part.contender.method.name} cannot run: {error.cause}. {error.remedy}"
                return replace(cell, missing=cause)
        entry = next(entry for entry in standing.entries if entry.method == name)
        if isinstance(answer := self._figures(part.evaluator, entry).answer(query), str):
            return replace(cell, missing=answer)
        return replace(cell, ours=answer, boxes=entry.boxes, incomplete=bool(entry.failures))
