"""Which data fills each of a suite's places, and the boards that its cells are scored on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from faunabench.bench.core import InputError
from faunabench.bench.datasets.catalogue import DEFAULT_DATASET, locate, read_dataset, split_names
from faunabench.bench.datasets.clips import Dataset, DatasetRecord
from faunabench.bench.datasets.families import check_holdout, of_families
from faunabench.bench.datasets.midpoints import with_midpoints
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.scoring.protocols import find_protocol
from faunabench.bench.suites.figures import FRAME_INDEX, grouping
from faunabench.bench.suites.records import Query, Suite


@dataclass(frozen=True, eq=False)
class _Source:
    record: DatasetRecord
    folder: Path


class Places:
    """A dataset of the paper's takes its own place. Others take the free ones, in order.

    Args:
        sources: Names or folders. Without any, the paper's datasets are sought in the cache, and
            the generated clips stand in if none is there.
        split: Overrides the suite's.

    Attributes:
        absent: For each place that stays empty, why.
    """

    def __init__(
        self,
        suite: Suite,
        sources: Sequence[str | Path],
        split: str | None,
        limit: int | None,
        progress: Progress,
    ) -> None:
        self._suite, self._split, self._limit, self._progress = suite, split, limit, progress
        self.absent = {name: f"no data was given in {name}'s place" for name in suite.datasets}
        given = [_Source(*locate(source)) for source in sources] or self._in_cache()
        self._sources: dict[str, _Source] = {}
        for source in sorted(given, key=lambda each: each.record.name not in suite.datasets):
            free = [name for name in suite.datasets if name not in self._sources]
            if not free:
                raise InputError(f"{suite.name} takes at most {len(suite.datasets)} datasets")
            place = source.record.name if source.record.name in free else free[0]
            self._sources[place] = source
            del self.absent[place]
        self._names: set[str] = set()
        self._splits = cache(lambda source: split_names(source.record, source.folder))
        self._dataset, self._evaluator = cache(self._read), cache(self._make_evaluator)
        for place in self._sources:
            self._dataset(place, self._split_for(place, None))

    @property
    def stand_ins(self) -> dict[str, str]:
        """The name of the data in each place that does not hold the paper's own."""
        held = {place: source.record.name for place, source in self._sources.items()}
        return {place: name for place, name in held.items() if name != place}

    def evaluator(self, query: Query) -> Evaluator | str:
        """The cell's board, or why there is none."""
        place = query.dataset or ""
        if place in self.absent:
            return self.absent[place]
        split = self._split_for(place, query.split)
        if query.split and split != query.split and not self._split:
            return f"{self._sources[place].record.name} has no split {query.split}"
        board = Query(
            dataset=place,
            split=split,
            protocol=query.protocol,
            reference=query.reference,
            midpoints=query.midpoints,
            families=None if place in self.stand_ins else query.families,
            holdout=query.holdout or None,
            training_split=query.training_split,
        )
        source = self._sources[place]
        if board.training_split and board.training_split not in self._splits(source):
            return f"{source.record.name} has no split {board.training_split}"
        return self._evaluator(board)

    def groups(self, query: Query) -> Sequence[str]:
        """The data's groups, of the kind that the query names."""
        evaluator = self.evaluator(query)
        if isinstance(evaluator, str):
            return ()
        groups = grouping(evaluator, query.by or "")
        return groups.names if query.by == FRAME_INDEX else groups.present

    def _in_cache(self) -> list[_Source]:
        found = []
        for name in self._suite.datasets:
            try:
                found.append(_Source(*locate(name)))
            except InputError as error:
                self.absent[name] = str(error)
                self._progress.note(str(error))
        return found or [_Source(*locate(DEFAULT_DATASET))]

    def _split_for(self, place: str, asked: str | None) -> str | None:
        source = self._sources[place]
        present = self._splits(source)
        wishes = (asked, self._suite.datasets[place])
        return self._split or next((each for each in wishes if each in present), None)

    def _read(self, place: str, split: str | None) -> Dataset:
        source = self._sources[place]
        dataset = read_dataset(source.record, source.folder, split, self._progress)
        names = dataset.name, f"{dataset.name}-{dataset.split}", f"{dataset.name}-for-{place}"
        alias = next(name for name in names if name not in self._names)
        self._names.add(alias)
        return replace(dataset, alias=alias)

    def _make_evaluator(self, board: Query) -> Evaluator | str:
        """Boards that differ in their training get names of their own."""
        dataset, protocol = self._dataset(board.dataset, board.split), board.protocol or ""
        marks = ["folds"] * bool(board.holdout) + list(filter(None, [board.training_split]))
        rules = find_protocol(protocol)
        try:
            dataset = of_families(dataset, board.families or ()).limited(self._limit)
            check_holdout("family" if board.holdout else None, [dataset])
            dataset = replace(dataset, alias="+".join([dataset.name, *marks]))
            return Evaluator(
                with_midpoints(dataset, board.midpoints or ()), rules, board.reference or ""
            )
        except InputError as error:
            return str(error)
