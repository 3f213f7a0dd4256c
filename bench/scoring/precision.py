"""Average precision and recall from matches, with a jackknife over source videos.

AP moves in steps, as it samples 101 levels of recall, and leaving out one video among thousands
would measure those steps rather than the spread. Videos are therefore dealt into at most 50 groups,
and each group is left out in turn. With up to 50 videos that is the ordinary jackknife.
"""

from dataclasses import dataclass

import numpy as np

from faunabench.bench.scoring.statistics import MINIMUM_VIDEOS, estimate, paired_p

OKS_METRICS = ("ap", "ap50", "ap75", "ar")
THRESHOLDS = np.linspace(0.5, 0.95, 10)
_RECALLS = np.linspace(0, 1, 101)
_MOST_GROUPS = 50


@dataclass(frozen=True, eq=False)
class OksScores:
    """One method's figures on one set of rows.

    Attributes:
        values: From 0 to 1, for each of `OKS_METRICS`. NaN if no animal is counted.
        without_one: For each metric, (groups,) its value with each group of videos left out.
        weights: (groups,) the counted animals in each group.
    """

    values: dict[str, float]
    without_one: dict[str, np.ndarray]
    weights: np.ndarray

    @property
    def animals(self) -> int:
        return int(self.weights.sum())

    def estimate(self, metric: str) -> np.ndarray:
        """(3,) the value and its 95% interval in percent, NaN where they do not exist."""
        if len(self.weights) < MINIMUM_VIDEOS:
            return np.array([100 * self.values[metric], np.nan, np.nan])
        hits, together = self.weights * self._shares(metric), np.zeros(len(self.weights), int)
        low, high = estimate(hits, self.weights, together, 1, pooled=True)[0, 1:]
        return 100 * np.array([self.values[metric], low, high])

    def p_against(self, other: "OksScores", metric: str) -> float:
        """The two-sided p of a paired test with another method's scores on the same rows."""
        if len(self.weights) < MINIMUM_VIDEOS:
            return np.nan
        return paired_p(self._shares(metric) - other._shares(metric), self.weights)

    def _shares(self, metric: str) -> np.ndarray:
        """(groups,) the jackknife's pseudo-values, centred so that they average to the figure."""
        value = self.values[metric]
        pulls = (value - self.without_one[metric]) * (self.animals - self.weights) / self.weights
        return np.asarray(value + pulls - np.average(pulls, weights=self.weights))


def score_matches(
    *,
    hits: np.ndarray,
    misses: np.ndarray,
    rows: np.ndarray,
    animals: np.ndarray,
    species: np.ndarray,
    videos: np.ndarray,
) -> OksScores:
    """Score D predictions, sorted by species and then by falling score.

    Args:
        hits: (thresholds, D) true positives.
        misses: (thresholds, D) false positives. A prediction that is neither is ignored.
        rows: (D,) the row of each prediction.
        animals: (N,) whether each row holds an animal to be found.
        species: (N,) whole numbers.
        videos: (N,) whole numbers.
    """
    scored_videos = np.unique(videos[animals])
    count = min(len(scored_videos), _MOST_GROUPS)
    groups = np.searchsorted(scored_videos, videos) % max(count, 1)
    # The last of the count + 1 samples leaves nothing out.
    totals = np.zeros((2, len(THRESHOLDS), count + 1))
    species_present = np.zeros(count + 1)
    predicted_species = species[rows]
    for kind in np.unique(species[animals]):
        in_group = np.bincount(groups[animals & (species == kind)], minlength=count + 1)
        to_find = in_group.sum() - in_group
        species_present += to_find > 0
        own = slice(*np.searchsorted(predicted_species, [kind, kind + 1]))
        own_groups = groups[rows[own]]
        for level in range(len(THRESHOLDS)):
            totals[:, level] += _curve(hits[level, own], misses[level, own], own_groups, to_find)
    precision, recall = totals / np.where(species_present > 0, species_present, np.nan)
    samples = precision.mean(axis=0), precision[0], precision[5], recall.mean(axis=0)
    by_metric = dict(zip(OKS_METRICS, samples, strict=True))
    return OksScores(
        {metric: float(each[-1]) for metric, each in by_metric.items()},
        {metric: each[:-1] for metric, each in by_metric.items()},
        np.bincount(groups[animals], minlength=count).astype(float),
    )


def _curve(
    hits: np.ndarray, misses: np.ndarray, groups: np.ndarray, to_find: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One species' (samples,) AP and recall at one threshold, sample g lacking group g."""
    samples = len(to_find)
    judged = hits | misses
    hits, groups = hits[judged], groups[judged]
    if not hits.any():
        return np.zeros(samples), np.zeros(samples)
    # Precision peaks only where a run of hits ends, so nothing else needs computing.
    runs = np.append(0, (hits[:-1] & ~hits[1:]).cumsum())
    length = runs[-1] + 1

    def so_far(places: np.ndarray) -> np.ndarray:
        own = np.bincount(places, minlength=samples * length).reshape(samples, -1).cumsum(axis=1)
        return np.asarray(own.sum(axis=0) - own)

    places = groups * length + runs
    found = so_far(places[hits])
    precision = found / np.maximum(so_far(places), 1)
    envelope = np.maximum.accumulate(precision[:, ::-1], axis=1)[:, ::-1]
    recall = found / np.maximum(to_find, 1)[:, None]
    levels_reached = np.diff(np.searchsorted(_RECALLS, recall, side="right"), prepend=0)
    return (envelope * levels_reached).sum(axis=1) / len(_RECALLS), recall[:, -1]
