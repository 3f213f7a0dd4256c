"""Counting correct points by video, overall and within groups."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from faunabench.bench.scoring.points import Grouping, PointTable
from faunabench.bench.scoring.results import Breakdown, Estimate
from faunabench.bench.scoring.statistics import estimate

Verdicts = Mapping[str, Mapping[str, np.ndarray]]
"""By metric, then by method: (N,) whether each point is correct."""

_BREAKDOWNS = ("difficulty", "region", "keypoint", "family", "species", "frame distance", "clip")
_LONGEST_UNBINNED_DISTANCE = 30


class Tally:
    """Points sorted into cells, a cell being one group's points on one video."""

    def __init__(self, table: PointTable, grouping: Grouping | None, *, pooled: bool) -> None:
        videos = table.groups["video"]
        group_codes = grouping.codes.astype(np.int64) if grouping else 0
        cells, self._cell_of_point = np.unique(
            group_codes * len(videos.names) + videos.codes, return_inverse=True
        )
        self._groups = cells // len(videos.names)
        self._group_count = len(grouping.names) if grouping else 1
        self._pooled = pooled
        self._counts = {
            metric: self._per_cell(np.isfinite(thresholds))
            for metric, thresholds in table.thresholds.items()
        }

    def estimates(self, correct: np.ndarray, metric: str) -> np.ndarray:
        """(groups, 3) score, low and high in percent."""
        counts = self._counts[metric]
        kept = counts > 0
        hits, groups = self._per_cell(correct)[kept], self._groups[kept]
        return 100 * estimate(hits, counts[kept], groups, self._group_count, pooled=self._pooled)

    def first_estimate(self, correct: np.ndarray, metric: str) -> Estimate:
        """The score of the first group, which without a grouping is the only one."""
        return as_estimate(self.estimates(correct, metric)[0])

    def rates(self, correct: np.ndarray, metric: str, group: int = 0) -> np.ndarray:
        """The share correct in each of a group's cells that the metric covers."""
        kept = (self._counts[metric] > 0) & (self._groups == group)
        return self._per_cell(correct)[kept] / self._counts[metric][kept]

    def weights(self, metric: str) -> np.ndarray:
        """How much each of those cells weighs in the score."""
        counts = self._counts[metric][self._counts[metric] > 0].astype(float)
        return counts if self._pooled else np.ones(len(counts))

    def _per_cell(self, chosen: np.ndarray) -> np.ndarray:
        return np.bincount(self._cell_of_point, chosen, len(self._groups))


def as_estimate(figures: ArrayLike) -> Estimate:
    """From a value, low and high that are NaN where they do not exist."""
    return Estimate(*_nullable(np.array([figures], float))[0])


def break_down(table: PointTable, verdicts: Verdicts, *, pooled: bool) -> list[Breakdown]:
    """Score every method within each kind of group, leaving out groups without points."""
    groupings = table.groups | {"frame distance": _distance_grouping(table.distances)}
    breakdowns = []
    for by in _BREAKDOWNS:
        grouping = groupings[by]
        if by == "difficulty" and len(grouping.present) < 2:
            continue
        tally = Tally(table, grouping, pooled=pooled)
        points = np.bincount(grouping.codes, minlength=len(grouping.names))
        kept = np.flatnonzero(points)
        scores = {
            metric: {
                method: _nullable(tally.estimates(correct, metric)[kept].round(2))
                for method, correct in by_method.items()
            }
            for metric, by_method in verdicts.items()
        }
        names = [grouping.names[code] for code in kept]
        breakdowns.append(Breakdown(by, names, points[kept].tolist(), scores))
    return breakdowns


def _distance_grouping(distances: np.ndarray) -> Grouping:
    longest = int(distances.max())
    if longest <= _LONGEST_UNBINNED_DISTANCE:
        return Grouping(tuple(map(str, range(longest + 1))), distances)
    ends = 5 * 2 ** np.arange(longest.bit_length())
    starts = np.append(distances.min().clip(max=1), ends[:-1] + 1)
    names = tuple(f"{start}–{end}" for start, end in zip(starts, ends, strict=True))
    return Grouping(names, np.searchsorted(ends, distances))


def _nullable(values: np.ndarray) -> list[list[float | None]]:
    return np.where(np.isnan(values), None, values).tolist()  # type: ignore[call-overload]
