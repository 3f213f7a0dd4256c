"""Rebuilding the boards of a run's folder from its stored predictions, without its methods."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from faunabench.bench.core import InputError, MethodUnavailableError
from faunabench.bench.datasets.catalogue import locate, read_dataset
from faunabench.bench.datasets.clips import Dataset
from faunabench.bench.datasets.families import of_families
from faunabench.bench.datasets.midpoints import with_midpoints
from faunabench.bench.execution.crew import Failure
from faunabench.bench.runtime.configs import read_json, validate
from faunabench.bench.runtime.owned_folder import stays_inside
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.scoring.protocols import find_protocol
from faunabench.bench.scoring.results import UNSEEN, Row, SuiteReport
from faunabench.bench.workflows.entries import Outcomes, RowFacts, held_out_entry, tracked_entry
from faunabench.bench.workflows.provenance import BoardRecord
from faunabench.bench.workflows.publishing import Standing
from faunabench.bench.workflows.run_folder import RunFolder
from faunabench.reports.cards import MethodCard

_REMEDY = (
    "If the data has moved, run `bench report` on this folder with --dataset. "
    "Otherwise repeat `bench run` for it, or use another folder."
)


@dataclass(frozen=True)
class _Provenance:
    cards: list[MethodCard]
    boards: list[BoardRecord]
    methods: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class _Summary:
    rows: list[Row]
    suite: SuiteReport | None = None


class Shelf:
    """Finds the data of stored boards by its fingerprint, wherever it now lies.

    Args:
        others: Where to look besides the folder that a run recorded, and the usual one.
    """

    def __init__(self, others: Sequence[str | Path] = ()) -> None:
        self._others = list(others)
        self._read = cache(_read)

    def add_sources_of(self, folder: RunFolder) -> None:
        """Also look where that run found its data."""
        with _explained(folder):
            stored = validate(_Provenance, read_json(folder.provenance), folder.provenance)
        self._others += [Path(board.folder) for board in stored.boards]

    def dataset(self, board: BoardRecord) -> Dataset:
        """As it was scored."""
        errors = []
        for source in (Path(board.folder), *self._others, board.layout):
            try:
                dataset = self._read(source, board.layout, board.split, board.trusted_predictions)
                dataset = of_families(dataset, board.families).limited(board.clips)
                dataset = with_midpoints(dataset, board.midpoints)
                if dataset.fingerprint == board.fingerprint:
                    return replace(dataset, alias=board.dataset)
                errors.append(InputError(f"the data in {source} has changed"))
            except InputError as error:
                errors.append(error)
        raise errors[0]


def reopen(
    folder: RunFolder, shelf: Shelf | None = None
) -> tuple[list[Standing], list[MethodCard], dict[str, Any], SuiteReport | None]:
    """The arguments with which `publish` last wrote the folder. All empty if it never has."""
    if not folder.provenance.exists():
        return [], [], {}, None
    shelf = shelf or Shelf()
    with _explained(folder):
        content = read_json(folder.provenance)
        stored = validate(_Provenance, content, folder.provenance)
        summary = validate(_Summary, read_json(folder.summary), folder.summary)
        standings = [_standing(folder, x, shelf.dataset(x), summary.rows) for x in stored.boards]
    return standings, stored.cards, content, summary.suite


@contextmanager
def _explained(folder: RunFolder) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        cause = str(error).rstrip(".")
        raise InputError(
            f"the boards in {folder.path} cannot be rebuilt: {cause}. {_REMEDY}"
        ) from error


def _read(source: str | Path, layout: str, split: str, trusted: bool) -> Dataset:
    record, folder = locate(source)
    if record.name != layout:
        raise InputError(f"{source} no longer holds {layout}")
    return read_dataset(record, folder, split, trust_predictions=trusted)


def _standing(folder: RunFolder, board: BoardRecord, dataset: Dataset, rows: list[Row]) -> Standing:
    evaluator = Evaluator(dataset, find_protocol(board.protocol), board.reference)
    place = board.dataset, board.split, board.protocol, board.reference
    own = {
        row.method: row
        for row in rows
        if (row.dataset, row.split, row.protocol, row.reference) == place
        and row.fold in (None, UNSEEN)
        and not row.submitted
    }
    if lost := {*board.predictions, *board.fold_predictions} - set(own):
        raise InputError(f"{folder.summary} has no row for {min(lost)}")
    standing = Standing(evaluator, [], [], board.predictions, board.fold_predictions, board.holdout)
    for method, row in own.items():
        facts = RowFacts(method, row.boxes, row.keypoints, row.baseline, row.notes, row.box_overlap)
        if method in board.predictions:
            outcomes = _outcomes(folder, evaluator, row, board.predictions[method])
            standing.entries.append(tracked_entry(evaluator, facts, outcomes))
        elif method in board.fold_predictions:
            files = board.fold_predictions[method].items()
            folds = {family: _outcomes(folder, evaluator, row, each) for family, each in files}
            standing.entries.append(held_out_entry(evaluator, facts, folds))
        else:
            absent = MethodUnavailableError(method, row.cause or "", row.remedy or "")
            standing.unavailable.append(absent)
    return standing


def _outcomes(folder: RunFolder, evaluator: Evaluator, row: Row, files: dict[str, str]) -> Outcomes:
    failures = {clip: Failure(cause) for clip, cause in row.failures.items() if clip not in files}
    results = {}
    for clip, file in files.items():
        if clip not in evaluator.tasks or not stays_inside(file):
            raise InputError(f"{folder.provenance} names {file}, which is not of this run")
        result = folder.store.read(folder.store.folder / file, evaluator.tasks[clip])
        if result is None:
            raise InputError(f"{row.method}'s predictions for {clip} are missing or damaged")
        results[clip] = result
    return {**failures, **results}
