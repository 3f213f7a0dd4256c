"""The second view: methods compared on the keypoints that they all cover."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from faunabench.bench.scoring.points import Grouping, PointTable
from faunabench.bench.scoring.results import Estimate
from faunabench.bench.scoring.tallies import Tally, Verdicts


@dataclass(frozen=True)
class CommonScores:
    """Scores by method and then by metric, on so many points of these keypoints."""

    keypoints: list[str]
    points: int
    scores: dict[str, dict[str, Estimate]]


def score_common(
    table: PointTable,
    verdicts: Verdicts,
    covered: Mapping[str, Collection[str]],
    *,
    pooled: bool,
) -> CommonScores:
    """Empty if the methods cover every scored keypoint, or have none in common.

    Args:
        covered: Each method's keypoints. One that covers none of the scored ones takes no part.
    """
    keypoints = table.groups["keypoint"]
    scored = keypoints.present
    methods = [method for method, names in covered.items() if set(names) & set(scored)]
    common = [name for name in scored if all(name in covered[method] for method in methods)]
    if len(common) in (0, len(scored)):
        return CommonScores([], 0, {})
    is_other = np.isin(keypoints.names, common, invert=True)[keypoints.codes]
    tally = Tally(table, Grouping(("common", "other"), is_other.astype(int)), pooled=pooled)
    scores = {
        method: {
            metric: tally.first_estimate(by_method[method], metric)
            for metric, by_method in verdicts.items()
        }
        for method in methods
    }
    return CommonScores(common, int((~is_other).sum()), scores)
