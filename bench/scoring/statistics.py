"""Intervals and tests whose unit of evidence is the source video.

Points on one video rise and fall together, so treating them as independent would give intervals
that miss the truth most of the time.
"""

import numpy as np
from scipy import special

ALPHA = 0.05
MINIMUM_VIDEOS = 3
_NO_SPREAD = 1e-9


def estimate(
    hits: np.ndarray, counts: np.ndarray, groups: np.ndarray, group_count: int, *, pooled: bool
) -> np.ndarray:
    """Scores with 95% intervals: a jackknife over videos on the logit scale, with Student's t.

    Where a group's videos all score the same, the jackknife sees no spread. Where all but one
    score 0, or 1, it sees an infinite one. The interval is then Clopper and Pearson's, with each
    video as a single trial.

    Args:
        hits: Correct points in each cell, a cell being one group's points on one video.
        counts: Scored points in each cell, all positive.
        groups: The group of each cell.
        group_count: How many groups there are.
        pooled: Whether videos weigh by their counts, rather than equally.

    Returns:
        (groups, 3) value, low and high, from 0 to 1. NaN where they do not exist.
    """

    def total(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(groups, values, group_count)

    weights = counts if pooled else np.ones(len(counts))
    shares = weights * (hits / counts)
    videos, weight, share = total(None), total(weights), total(shares)
    with np.errstate(divide="ignore", invalid="ignore"):
        value = share / weight
        without_one = (share[groups] - shares) / (weight[groups] - weights)
        logits = special.logit(without_one)
        deviations = logits - (total(logits) / videos)[groups]
        error = np.sqrt(total(deviations**2) * (videos - 1) / videos)
        freedom = _degrees_of_freedom(weight, total(weights**2))
        reach = special.stdtrit(freedom, 1 - ALPHA / 2) * error
        low, high = (special.expit(special.logit(value) + side * reach) for side in (-1, 1))
    at_an_end = np.minimum(without_one, 1 - without_one) < _NO_SPREAD
    flat = (error < _NO_SPREAD) | (total(at_an_end) > 0)
    low[flat], high[flat] = _exact_interval(value[flat], videos[flat])
    untested = videos < MINIMUM_VIDEOS
    low[untested] = high[untested] = np.nan
    return np.stack([value, low, high], axis=1)


def paired_p(differences: np.ndarray, weights: np.ndarray) -> float:
    """The two-sided p of a paired t test on per-video differences. NaN with too few videos.

    Unequal weights use the jackknife's standard error, which equals the usual one for equal
    weights. Identical differences get the sign test's p, which is 1 if they are zero.
    """
    videos = len(differences)
    if videos < MINIMUM_VIDEOS:
        return np.nan
    weight, total = weights.sum(), weights @ differences
    if np.ptp(differences) < _NO_SPREAD:
        return 1.0 if abs(total / weight) < _NO_SPREAD else 2.0 ** (1 - videos)
    without_one = (total - weights * differences) / (weight - weights)
    error = np.sqrt((videos - 1) * without_one.var())
    freedom = _degrees_of_freedom(weight, weights @ weights)
    return float(2 * special.stdtr(freedom, -abs(total / weight) / error))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's adjustment of a family of p values. Those that are NaN stay so."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _degrees_of_freedom(weight: np.ndarray, squared_weight: np.ndarray) -> np.ndarray:
    """One less than Kish's effective number of videos: a few large videos count as few."""
    return np.maximum(weight**2 / squared_weight - 1, 1)


def _exact_interval(value: np.ndarray, trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    wins, losses = value * trials, (1 - value) * trials
    low = np.where(wins > 0, special.betaincinv(wins, losses + 1, ALPHA / 2), 0)
    high = np.where(losses > 0, special.betaincinv(wins + 1, losses, 1 - ALPHA / 2), 1)
    return low, high
