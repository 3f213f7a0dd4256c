"""Giving each miss a cause, by the labelled points that it lies near."""

from collections.abc import Sequence

import numpy as np

from faunabench.bench.datasets.clips import Skeleton
from faunabench.bench.scoring.findings import CAUSES
from faunabench.bench.scoring.points import PointTable
from faunabench.bench.scoring.trials import Trial

REACH = 2
"""An answer is near a visible point if it lies within so many thresholds of it."""
_NEAR, _SWAP, _OTHER_KEYPOINT, _OTHER_ANIMAL, _OFF, _NO_ANSWER = range(1, len(CAUSES) + 1)
_POINTS_AT_ONCE = 4096


class Poses:
    """The P labelled poses of a board, each one animal on one frame, and its N points among them.

    Attributes:
        trial: (N,) each point's trial; likewise its `animal` in the clip, `keypoint` and `pose`.
        steps: (2, M) pairs of points that are one keypoint on consecutive labelled frames.
    """

    def __init__(self, trials: Sequence[Trial], skeleton: Skeleton, table: PointTable) -> None:
        labels = [trial.clip.labels for trial in trials]
        shapes = np.array([each.visible.shape[:2] for each in labels])
        sizes = shapes.prod(axis=1)
        self.trial = np.repeat(np.arange(len(trials)), [len(each.scored[0]) for each in trials])
        rows, self.animal, self.keypoint = np.concatenate([x.scored for x in trials], axis=1)
        self._crowd = shapes[self.trial, 1]
        self.pose = (sizes.cumsum() - sizes)[self.trial] + rows * self._crowd + self.animal
        self._table, self._mirrors = table, np.array(skeleton.flip_order)

        visible = [np.where(each.visible[..., None], each.points, np.inf) for each in labels]
        points = np.concatenate([each.reshape(-1, *each.shape[2:]) for each in visible], dtype="f4")
        self._x, self._y = points[..., 0].copy(), points[..., 1].copy()

        scored = np.full(self._x.shape, -1)
        scored[self.pose, self.keypoint] = np.arange(len(table))
        later = np.flatnonzero(rows)
        earlier = scored[(self.pose - self._crowd)[later], self.keypoint[later]]
        self.steps = np.stack([earlier, later])[:, earlier >= 0]

    def outcomes(
        self, predicted: np.ndarray, correct: np.ndarray, metric: str, points: np.ndarray
    ) -> np.ndarray:
        """(M,) 0 for a correct point or one without a threshold, else its cause, counted from 1.

        Args:
            predicted: (N, 2) answers.
            correct: (N,) by that metric.
            points: (M,) the points to judge.
        """
        thresholds = self._table.thresholds[metric]
        outcomes = np.zeros(len(points), np.uint8)
        wrong = np.flatnonzero(~correct[points] & np.isfinite(thresholds[points]))
        for start in range(0, len(wrong), _POINTS_AT_ONCE):
            part = wrong[start : start + _POINTS_AT_ONCE]
            misses = points[part]
            outcomes[part] = self._causes(misses, predicted[misses], thresholds[misses])
        return outcomes

    def _causes(self, points: np.ndarray, answers: np.ndarray, limits: np.ndarray) -> np.ndarray:
        pose, animal, crowd = self.pose[points], self.animal[points], self._crowd[points]
        keypoint, scale = self.keypoint[points], self._table.scale[points].astype(np.float32)
        own = self._squared_distances(pose, answers, scale)
        each, mirror, reach = np.arange(len(points)), self._mirrors[keypoint], (REACH * limits) ** 2
        nearest, elsewhere = own.min(axis=1), np.full(len(points), np.inf)
        for shift in range(1, crowd.max()):
            some = np.flatnonzero(crowd > shift)
            others = (pose - animal + (animal + shift) % crowd)[some]
            distances = self._squared_distances(others, answers[some], scale[some])
            elsewhere[some] = np.minimum(elsewhere[some], distances.min(axis=1))
        # The first that holds is the cause.
        cases = {
            _NO_ANSWER: ~np.isfinite(answers).all(axis=1),
            _OFF: np.minimum(nearest, elsewhere) > reach,
            _SWAP: (mirror != keypoint) & (own[each, mirror] <= np.minimum(nearest, elsewhere)),
            _NEAR: own[each, keypoint] <= reach,
            _OTHER_ANIMAL: elsewhere < nearest,
        }
        return np.select(list(cases.values()), list(cases), _OTHER_KEYPOINT)

    def _squared_distances(
        self, poses: np.ndarray, answers: np.ndarray, scale: np.ndarray
    ) -> np.ndarray:
        """(M, keypoints) in the protocol's pixels, infinite to a point that is not visible."""
        with np.errstate(over="ignore", invalid="ignore"):
            answers = answers.astype(np.float32)
            across = (self._x[poses] - answers[:, :1]) * scale[:, :1]
            down = (self._y[poses] - answers[:, 1:]) * scale[:, 1:]
            return np.asarray(across**2 + down**2)
