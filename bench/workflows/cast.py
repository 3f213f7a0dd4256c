"""Who answers each cell of a suite, on which board, and with what figure."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.scoring.protocols import Protocol, find_protocol
from faunabench.bench.scoring.results import Cell
from faunabench.bench.suites.figures import Figures
from faunabench.bench.suites.places import Places
from faunabench.bench.suites.records import Query
from faunabench.bench.tracking.methods import Method, apply_settings
from faunabench.bench.workflows.boxes import FIRST_BOX, BoxSource
from faunabench.bench.workflows.contenders import Contender, Contest, name_contenders
from faunabench.bench.workflows.publishing import Standing

_Entrant = tuple[str, BoxSource | None]


@dataclass(frozen=True)
class _Part:
    evaluator: Evaluator
    contender: Contender


class Cast:
    """Turns a suite's queries into contests.

    Args:
        methods: Those that may take part, by name.
        box_source: Resolves a query's `boxes`, or says why it cannot.
        named: The methods that the user asked for.
    """

    def __init__(
        self,
        places: Places,
        queries: Sequence[Query],
        methods: Mapping[str, Method],
        box_source: Callable[[str | None, Protocol], BoxSource | str],
        named: set[str],
    ) -> None:
        self._places, self._methods, self._box_source = places, methods, box_source
        entrants: dict[tuple[str, ...], dict[_Entrant, None]] = defaultdict(dict)
        for query in queries:
            if not isinstance(entrant := self._entrant(query), str):
                entrants[query.settings][entrant] = None
        self._contenders = {
            (settings, entrant): _varied(contender, settings, named)
            for settings, alike in entrants.items()
            for entrant, contender in zip(
                alike,
                name_contenders([(methods[x], boxes) for x, boxes in alike], named),
                strict=True,
            )
        }
        boards: dict[tuple[Evaluator, bool, str | None], dict[Contender, None]] = defaultdict(dict)
        for query in queries:
            if isinstance(part := self.part(query), _Part):
                boards[part.evaluator, bool(query.holdout), query.training_split][
                    part.contender
                ] = None
        self.contests = [
            Contest(evaluator, list(contenders), holdout, split)
            for (evaluator, holdout, split), contenders in boards.items()
        ]

    def part(self, query: Query) -> _Part | str:
        """Who answers it, or why nobody does."""
        if isinstance(entrant := self._entrant(query), str):
            return entrant
        if isinstance(evaluator := self._places.evaluator(query), str):
            return evaluator
        return _Part(evaluator, self._contenders[query.settings, entrant])

    def _entrant(self, query: Query) -> _Entrant | str:
        if query.reason or query.dataset in self._places.absent:
            return query.reason or self._places.absent[query.dataset or ""]
        if query.method is None or query.method not in self._methods:
            return "not among the methods asked for"
        needs = self._methods[query.method].record.needs
        if not (needs.boxes or (needs.optional_boxes and query.boxes)):
            return query.method, None
        boxes = self._box_source(query.boxes, find_protocol(query.protocol or ""))
        return boxes if isinstance(boxes, str) else (query.method, boxes)


def _varied(contender: Contender, settings: tuple[str, ...], named: set[str]) -> Contender:
    """The contender with a cell's settings. Its name shows them, but for lists."""
    changes = dict(each.partition("=")[::2] for each in settings)
    shown = [f"{key}={value}" for key, value in changes.items() if "," not in value]
    boxes = contender.boxes.name.removesuffix(FIRST_BOX) if contender.boxes else None
    return replace(
        contender,
        name=f"{contender.name} ({', '.join(shown)})" if shown else contender.name,
        method=apply_settings([contender.method], changes)[0],
        boxes_named=boxes in named,
        in_suite=True,
    )


class Measurer:
    """Answers queries from the standings."""

    def __init__(self, cast: Cast, standings: Sequence[Standing]) -> None:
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
