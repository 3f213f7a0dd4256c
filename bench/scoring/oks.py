"""COCO's keypoint AP and AR: predictions matched to the truth by object keypoint similarity.

    truth = OksTruth(points, labelled, areas, boxes, images, videos, species, sigmas)
    matching = truth.match(predicted, pose_scores(confidence))   # once for each method
    hard = matching.scores(rows_of_hard_clips)                   # or no argument, for all rows
    hard.estimate("ap")                                          # value, low and high in percent
    hard.p_against(other_matching.scores(rows_of_hard_clips), "ap")

Each species is a category, as in the code released with APTv2: a prediction can match only an
animal of its own species, and the figures are the mean over species.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from faunabench.bench.scoring.precision import THRESHOLDS, OksScores, score_matches

MOST_PREDICTIONS = 20
"""For each picture and species. COCO drops the rest, lowest scores first."""
_CONFIDENT = 0.2
_PAIRS_AT_ONCE = 8192
_UNMATCHED = -1


def pose_scores(confidence: np.ndarray) -> np.ndarray:
    """(N,) scores from (N, keypoints) confidences: the mean of those above 0.2, as in MMPose."""
    confident = confidence > _CONFIDENT
    return confidence.sum(axis=-1, where=confident) / np.maximum(confident.sum(axis=-1), 1)


@dataclass(frozen=True, eq=False)
class OksTruth:
    """N rows, each one animal in one picture.

    A row with a box but no labelled point is not counted, and neither is a prediction that falls
    on it. A row with neither holds no animal: it is a place for a spare prediction.

    Attributes:
        points: (N, keypoints, 2) x and y in pixels.
        labelled: (N, keypoints), hidden points with a position included.
        areas: (N,) in pixels. Where one is NaN or 0, the area of the box stands in, or without a
            box that of the labelled points' extent.
        boxes: (N, 4) left, top, right and bottom. NaN where there is none.
        images: (N,) whole numbers, equal for the rows of one picture.
        videos: (N,) likewise for the source video.
        species: (N,) likewise. All equal pools the species.
        sigmas: (keypoints,) from the skeleton.
    """

    points: np.ndarray
    labelled: np.ndarray
    areas: np.ndarray
    boxes: np.ndarray
    images: np.ndarray
    videos: np.ndarray
    species: np.ndarray
    sigmas: np.ndarray

    @cached_property
    def counted(self) -> np.ndarray:
        """(N,) whether the row holds an animal that has to be found."""
        return np.asarray(self.labelled.any(axis=1))

    @property
    def without_area(self) -> int:
        """How many counted animals have a stand-in for their area, which a board should state."""
        return int((self.counted & ~(self.areas > 0)).sum())

    def match(self, predicted: np.ndarray, scores: np.ndarray) -> "OksMatching":
        """Match one method's predictions at every threshold, the highest scores first.

        A prediction may match any animal of its row's picture and species.

        Args:
            predicted: (N, keypoints, 2). A NaN point has no similarity, and a row of them is no
                prediction.
            scores: (N,) to rank them by, such as `pose_scores`. NaN ranks last.
        """
        rows = np.flatnonzero(np.isfinite(predicted).all(axis=-1).any(axis=-1))
        rows = rows[np.lexsort((-scores[rows], self._cells[rows]))]
        ranks = np.arange(len(rows)) - np.searchsorted(self._cells[rows], self._cells[rows])
        rows, ranks = rows[ranks < MOST_PREDICTIONS], ranks[ranks < MOST_PREDICTIONS]
        matches = np.full((len(THRESHOLDS), len(rows)), _UNMATCHED)
        taken = np.zeros((len(THRESHOLDS), len(self.images)), bool)
        # Predictions of one rank lie in different cells, so they cannot compete.
        for rank in np.unique(ranks):
            in_turn = np.flatnonzero(ranks == rank)
            suitors, animals, similarity = self._candidates(predicted, rows[in_turn])
            for level, threshold in enumerate(THRESHOLDS):
                free = np.flatnonzero((similarity >= threshold) & ~taken[level, animals])
                best = free[np.diff(suitors[free], append=-1) != 0]
                matches[level, in_turn[suitors[best]]] = animals[best]
                taken[level, animals[best]] = True
        order = np.lexsort((-scores[rows], self.species[rows]))
        return OksMatching(self, rows[order], matches[:, order])

    def similarity(self, predicted: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(M,) OKS of (M, keypoints, 2) predictions with the animals in (M,) rows."""
        offsets = predicted - self.points[rows]
        blank = ~self.counted[rows]
        # An animal without points is hit anywhere within its box, tripled in size.
        low, high = self.boxes[rows[blank], None, :2], self.boxes[rows[blank], None, 2:]
        offsets[blank] = predicted[blank] - predicted[blank].clip(2 * low - high, 2 * high - low)
        spread = 8 * self.sigmas**2 * (self._areas[rows, None] + np.spacing(1))
        closeness = np.exp(-(offsets[..., 0] ** 2 + offsets[..., 1] ** 2) / spread)
        judged = self.labelled[rows] | blank[:, None]
        return np.where(judged & (closeness > 0), closeness, 0).sum(axis=1) / judged.sum(axis=1)

    @cached_property
    def _areas(self) -> np.ndarray:
        labelled = self.labelled[..., None]
        low = self.points.min(axis=1, where=labelled, initial=np.inf)
        high = self.points.max(axis=1, where=labelled, initial=-np.inf)
        of_box = (self.boxes[:, 2:] - self.boxes[:, :2]).prod(axis=1)
        of_points = np.maximum(high - low, 1).prod(axis=1)
        return np.where(self.areas > 0, self.areas, np.where(of_box > 0, of_box, of_points))

    @cached_property
    def _cells(self) -> np.ndarray:
        """(N,) equal for the rows of one picture and species, ascending with the picture."""
        names, species = np.unique(self.species, return_inverse=True)
        return self.images.astype(np.int64) * len(names) + species

    @cached_property
    def _animals_by_cell(self) -> np.ndarray:
        rows = np.flatnonzero(self.counted | np.isfinite(self.boxes).all(axis=1))
        return rows[np.argsort(self._cells[rows], kind="stable")]

    def _candidates(
        self, predicted: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Possible matches: the position in `rows`, the animal's row, and their similarity.

        They are sorted by prediction, and each prediction's favourite comes last.
        """
        cells = self._cells[self._animals_by_cell]
        starts = np.searchsorted(cells, self._cells[rows])
        counts = np.searchsorted(cells, self._cells[rows], side="right") - starts
        suitors = np.repeat(np.arange(len(rows)), counts)
        shifts = starts - (counts.cumsum() - counts)
        animals = self._animals_by_cell[np.arange(len(suitors)) + shifts[suitors]]
        similarity = np.empty(len(suitors))
        for start in range(0, len(suitors), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            similarity[part] = self.similarity(predicted[rows[suitors[part]]], animals[part])
        close = np.flatnonzero(similarity >= THRESHOLDS[0])
        order = close[np.lexsort((similarity[close], self.counted[animals[close]], suitors[close]))]
        return suitors[order], animals[order], similarity[order]


@dataclass(frozen=True, eq=False)
class OksMatching:
    """One method's D predictions, sorted by species and then by falling score.

    Attributes:
        rows: (D,) the row that each was made for.
        matches: (thresholds, D) the row of the animal that each matched, or -1.
    """

    truth: OksTruth
    rows: np.ndarray
    matches: np.ndarray

    def scores(self, chosen: np.ndarray | None = None) -> OksScores:
        """AP, AP50, AP75 and AR on the rows that (N,) booleans choose, by default on all.

        A matched prediction belongs to the animal that it matched, and any other to its own row.
        """
        truth = self.truth
        chosen = np.ones_like(truth.counted) if chosen is None else chosen
        animals = truth.counted & chosen
        unmatched = self.matches == _UNMATCHED
        return score_matches(
            hits=~unmatched & animals[self.matches],
            misses=unmatched & chosen[self.rows],
            rows=self.rows,
            animals=animals,
            species=truth.species,
            videos=truth.videos,
        )
