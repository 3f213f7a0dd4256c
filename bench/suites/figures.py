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
        self._evaluator, self._entry, self._table = evaluator, entry, evaluator.table
        self._scores = lru_cache(None)(self._group_scores)
        self._tally = lru_cache(None)(self._make_tally)

    def answer(self, query: Query) -> Estimate | str:
        """The figure, or why this data cannot give it."""
        metric, by, name = query.metric or "", query.by, self._evaluator.dataset.name
        if metric not in self._evaluator.metrics:
            return f"{name}'s labels do not allow {metric}"
        if by and query.statistic in ("spread", "group mean"):
            values = np.array([x.value for x in self._scores(by, metric).values()], float)
            values = values[np.isfinite(values)]
            return _plain(spread(values) if query.statistic == "spread" else values.mean())
        if by is None or query.group is None:
            return self._scores(None, metric)[""]
        groups = grouping(self._evaluator, by)
        if query.group not in groups.present:
            is_prompted = by == FRAME_INDEX
            return Estimate() if is_prompted else f"{name} lacks some of the paper's groups by {by}"
        if query.statistic in ("seen", "gap") or query.fold not in (None, query.group):
            return self._when_seen(query, query.group, metric)
        return self._in_group(query, by, query.group, metric)

    def _in_group(self, query: Query, by: str, group: str, metric: str) -> Estimate:
        table, groups = self._table, grouping(self._evaluator, by)
        code = groups.names.index(group)
        if query.statistic == "keypoint mean":
            keypoints, scores = table.groups["keypoint"], self._scores("keypoint", metric)
            own = (keypoints.names[x] for x in np.unique(keypoints.codes[groups.codes == code]))
            return _plain(np.nanmean(np.array([scores[x].value for x in own], float)))
        if query.statistic == "video mean" or by == FRAME_INDEX:
            tally, correct = self._tally(by, metric)
            rates = 100 * tally.rates(correct, metric, code)
            return as_estimate(rates.mean() + np.array([0, -spread(rates), spread(rates)]))
        return self._scores(by, metric)[group]

    def _when_seen(self, query: Query, family: str, metric: str) -> Estimate | str:
        """A family's score under models that were trained with it."""
        name, folds = self._evaluator.dataset.name, self._entry.folds
        others = [query.fold] if query.fold else [each for each in folds if each != family]
        if not folds:
            return f"{name} has no training split, so a family can be scored only when unseen"
        if not others or not set(others) <= set(folds):
            return f"{name} lacks some of the paper's groups by family"
        scores = [self._scores("family", metric, fold)[family] for fold in others]
        if query.fold:
            return scores[0]
        unseen = self._scores("family", metric)[family].value or 0
        seen = np.mean([each.value or 0 for each in scores])
        return _plain(seen - unseen * (query.statistic == "gap"))

    def _group_scores(
        self, by: str | None, metric: str, fold: str | None = None
    ) -> dict[str, Estimate]:
        evaluator, entry = self._evaluator, self._entry
        entry = evaluator.entry_of(entry, entry.folds[fold]) if fold else entry
        return evaluator.scores_by(by, entry, metric)

    def _make_tally(self, by: str, metric: str) -> tuple[Tally, np.ndarray]:
        table = self._table
        tally = Tally(table, grouping(self._evaluator, by), pooled=self._evaluator.protocol.pooled)
        return tally, table.correct(table.errors(self._entry.predicted), metric)


def _plain(value: float) -> Estimate:
    return as_estimate([value, np.nan, np.nan])
