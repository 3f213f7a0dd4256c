"""Rebuilding the boards of a run's folder from its stored predictions, without its methods."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from faunabench.bench.core import InputError, MethodUnavailableError
from faunabench.bench.datasets.catalogue import locate, read_dataset
from faunabench.bench.datasets.midpoints import with_midpoints
from faunabench.bench.execution.executor import Failure
from faunabench.bench.runtime.configs import read_json, validate
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.scoring.protocols import find_protocol
from faunabench.bench.scoring.results import UNSEEN, Row, SuiteReport
from faunabench.bench.workflows.entries import Outcomes, RowFacts, held_out_entry, tracked_entry
from faunabench.bench.workflows.provenance import BoardRecord
from faunabench.bench.workflows.publishing import Standing
from faunabench.bench.workflows.run_folder import RunFolder
from faunabench.reports.site import MethodCard

_REMEDY = "Repeat `bench run` for this folder, or name another with --out."


@dataclass(frozen=True)
class _Provenance:
    cards: list[MethodCard]
    boards: list[BoardRecord]


@dataclass(frozen=True)
class _Summary:
    rows: list[Row]
    suite: SuiteReport | None = None


def reopen(
    folder: RunFolder,
) -> tuple[list[Standing], list[MethodCard], dict[str, Any], SuiteReport | None]:
    """The arguments with which `publish` last wrote the folder. All empty if it never has."""
    if not folder.provenance.exists():
        return [], [], {}, None
    try:
        content = read_json(folder.provenance)
        stored = validate(_Provenance, content, folder.provenance)
        summary = validate(_Summary, read_json(folder.summary), folder.summary)
        standings = [_standing(folder, board, summary.rows) for board in stored.boards]
    except InputError as error:
        cause = str(error).rstrip(".")
        raise InputError(
            f"the boards in {folder.path} cannot be rebuilt: {cause}. {_REMEDY}"
        ) from error
    return standings, stored.cards, content, summary.suite


def _standing(folder: RunFolder, board: BoardRecord, rows: list[Row]) -> Standing:
    dataset = read_dataset(*locate(Path(board.folder)), board.split, trust_predictions=True)
    dataset = dataset.limited(board.clips)
    dataset = with_midpoints(dataset, board.midpoints)
    if dataset.fingerprint != board.fingerprint:
        raise InputError(f"the data in {board.folder} has changed")
    dataset = replace(dataset, alias=board.dataset)
    evaluator = Evaluator(dataset, find_protocol(board.protocol), board.reference)
    place = board.dataset, board.protocol, board.reference
    own = {
        row.method: row
        for row in rows
        if (row.dataset, row.protocol, row.reference) == place
        and row.fold in (None, UNSEEN)
        and not row.submitted
    }
    if lost := {*board.predictions, *board.fold_predictions} - set(own):
        raise InputError(f"{folder.summary} has no row for {min(lost)}")
    standing = Standing(evaluator, [], [], board.predictions, board.fold_predictions, board.holdout)
    for method, row in own.items():
        facts = RowFacts(method, row.boxes, row.keypoints, row.baseline, row.notes)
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
        result = folder.store.read(folder.store.folder / file, evaluator.tasks[clip])
        if result is None:
            raise InputError(f"{row.method}'s predictions for {clip} are missing or damaged")
        results[clip] = result
    return {**failures, **results}
