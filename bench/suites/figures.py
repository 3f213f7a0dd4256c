"""The figure that a cell asks for, from one method's answers on one board."""

from functools import lru_cache

import numpy as np

from faunabench.bench.core import InputError
from faunabench.bench.scoring.evaluator import Entry, Evaluator
from faunabench.bench.scoring.points import Grouping
from faunabench.bench.scoring.results import Estimate
from faunabench.bench.scoring.tallies import Tally, as_estimate
from faunabench.bench.suites.records import Query

FRAME_INDEX = "frame index"


@lru_cache(8)
def grouping(evaluator: Evaluator, by: str) -> Grouping:
    """One of the table's groupings, or the position of each point's frame among the labelled."""
    table = evaluator.table
    if by == FRAME_INDEX:
        rows = np.concatenate([trial.scored[0] for trial in evaluator.trials])
        return Grouping(tuple(map(str, range(rows.max() + 1))), rows)
    if by not in table.groups:
        raise InputError(f"cannot group by '{by}'; choose {', '.join(table.groups)}, {FRAME_INDEX}")
    return table.groups[by]


def spread(scores: np.ndarray) -> float:
    """The standard deviation of a sample. NaN for fewer than two."""
    return float(np.std(scores, ddof=1)) if len(scores) > 1 else np.nan


class Figures:
    """Answers the queries of one entry. The cells of a column share their counting."""

    def __init__(self, evaluator: Evaluator, entry: Entry) -> None:
        self._evaluator, self._table = evaluator, evaluator.table
        self._errors = self._table.errors(entry.predicted)
        self._tally = lru_cache(2)(self._make_tally)
        self._scores = lru_cache(None)(self._group_scores)

    def answer(self, query: Query) -> Estimate | str:
        """The figure, or why this data cannot give it."""
        metric, by, name = query.metric or "", query.by, self._evaluator.dataset.name
        if metric not in self._table.thresholds:
            return f"{name}'s labels do not allow {metric}"
        if by and query.statistic == "spread":
            scores = self._scores(by, metric)[:, 0]
            return as_estimate([spread(scores[np.isfinite(scores)]), np.nan, np.nan])
        if by is None or query.group is None:
            return as_estimate(self._scores(None, metric)[0])
        groups = self._tally(by)[0]
        if by == FRAME_INDEX and query.group not in groups.present:
            return Estimate()  # The prompted frame.
        if query.group not in groups.present:
            return f"{name} lacks some of the paper's groups by {by}"
        code = groups.names.index(query.group)
        if query.statistic == "keypoint mean":
            keypoints = np.unique(self._table.groups["keypoint"].codes[groups.codes == code])
            mean = np.nanmean(self._scores("keypoint", metric)[keypoints, 0])
            return as_estimate([mean, np.nan, np.nan])
        if query.statistic == "video mean":
            rates = 100 * self._tally(by)[1].rates(self._correct(metric), metric, code)
            return as_estimate(rates.mean() + np.array([0, -spread(rates), spread(rates)]))
        return as_estimate(self._scores(by, metric)[code])

    def _correct(self, metric: str) -> np.ndarray:
        return self._table.correct(self._errors, metric)

    def _make_tally(self, by: str | None) -> tuple[Grouping, Tally]:
        whole = Grouping(("all",), np.zeros(len(self._table), int))
        groups = grouping(self._evaluator, by) if by else whole
        return groups, Tally(self._table, groups, pooled=self._evaluator.protocol.pooled)

    def _group_scores(self, by: str | None, metric: str) -> np.ndarray:
        return self._tally(by)[1].estimates(self._correct(metric), metric)
