"""`bench compare`: test two runs, or two methods, for a regression."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from faunabench.bench.core import InputError
from faunabench.bench.scoring.evaluator import Entry
from faunabench.bench.scoring.statistics import ALPHA, holm
from faunabench.bench.workflows.boards import Names, Sources, listed, split_names
from faunabench.bench.workflows.publishing import Standing, submitted_entry
from faunabench.bench.workflows.stored_runs import BoardKey, StoredRun, open_runs

_BEFORE, _AFTER = "before", "after"


@dataclass(frozen=True, kw_only=True)
class Change:
    """A method's score on one board, against its baseline's. Scores are percentages.

    Attributes:
        after: None if the method could no longer run, which counts as a regression.
        p: Of the paired test over source videos. None with fewer than three.
        p_adjusted: Holm-corrected over all the changes.
        regressed: Whether it is significantly worse, by more than the tolerance.
    """

    board: str
    metric: str
    method: str
    baseline: str
    videos: int
    before: float
    after: float | None
    p: float | None = None
    p_adjusted: float | None = None
    regressed: bool = False

    @property
    def difference(self) -> float | None:
        return None if self.after is None else self.after - self.before

    @property
    def significant(self) -> bool:
        return self.p_adjusted is not None and self.p_adjusted < ALPHA


def compare(
    baseline: str | Path,
    candidate: str | Path | None = None,
    *,
    methods: Names = (),
    against: str | None = None,
    metric: str | None = None,
    tolerance: float = 0,
    datasets: Sources = (),
) -> list[Change]:
    """Test stored predictions against each other on every board that they share. Writes nothing.

    Args:
        baseline: A folder that `run` wrote.
        candidate: Another, by default the same one.
        methods: Those of the candidate to test, by default all that have a baseline.
        against: The baseline's method to test them against, by default the one of the same name.
        metric: By default, each board's ranking metric.
        tolerance: A fall of at most so many points is no regression.
        datasets: Where the runs' data is, if it has moved.

    Raises:
        InputError: If the runs' data or protocols differ, or there is nothing to compare.
    """
    if not (math.isfinite(tolerance) and tolerance >= 0):
        raise InputError("the tolerance must be 0 or more")
    if candidate is None and against is None:
        raise InputError("name a second run, or with --against the method to compare with")
    runs = open_runs([Path(baseline), Path(candidate or baseline)], listed(datasets))
    old, new = runs[0], runs[-1]
    olds, news = _entries(old), _entries(new)
    names, changes = split_names(methods), []
    for key, standing in new.boards.items():
        for name, after in news[key].items():
            before = olds.get(key, {}).get(against or name)
            itself = candidate is None and name == against
            if before and not itself and (name in names or (not names and (after or not against))):
                changes.append(_change(standing, name, before, after, metric))
    unmatched = [name for name in names if all(each.method != name for each in changes)]
    if unmatched or not changes:
        raise InputError(
            f"nothing to compare{' for ' * bool(unmatched)}{', '.join(unmatched)}: "
            f"{'; '.join(dict.fromkeys((_contents(old, olds), _contents(new, news))))}. "
            "Choose with --methods and --against."
        )
    return list(_judged(changes, tolerance))


def _entries(run: StoredRun) -> dict[BoardKey, dict[str, Entry | None]]:
    """By board and method. None for a method that could not run."""
    boards = {}
    for key, standing in run.boards.items():
        evaluator = standing.evaluator
        submissions = run.folder.submissions.load(evaluator.tasks)
        entries = [*(submitted_entry(evaluator, each) for each in submissions), *standing.entries]
        absent = dict.fromkeys(each.method for each in standing.unavailable)
        boards[key] = absent | {entry.method: entry for entry in entries}
    return boards


def _contents(run: StoredRun, boards: dict[BoardKey, dict[str, Entry | None]]) -> str:
    names = {name: None for each in boards.values() for name, entry in each.items() if entry}
    return f"{run.folder.path} has {', '.join(names) or 'no scores'}"


def _change(
    standing: Standing, name: str, before: Entry, after: Entry | None, metric: str | None
) -> Change:
    sides = {_BEFORE: before, _AFTER: after}
    board = standing.evaluator.score([replace(x, method=side) for side, x in sides.items() if x])
    metric = metric.lower() if metric else board.metrics[0]
    if metric not in board.metrics:
        raise InputError(f"{board.title} has no {metric}; choose {', '.join(board.metrics)}")
    scores = {row.method: row.metrics[metric].value or 0.0 for row in board.rows}
    return Change(
        board=board.title,
        metric=metric,
        method=name,
        baseline=before.method,
        videos=board.videos,
        before=scores[_BEFORE],
        after=scores.get(_AFTER),
        p=next((each.p for each in board.comparisons if each.metric == metric), None),
    )


def _judged(changes: list[Change], tolerance: float) -> Iterator[Change]:
    for change, p in zip(changes, holm(np.array([x.p for x in changes], float)), strict=True):
        change = replace(change, p_adjusted=None if np.isnan(p) else float(p))
        fall = change.difference
        yield replace(change, regressed=fall is None or (change.significant and fall < -tolerance))
