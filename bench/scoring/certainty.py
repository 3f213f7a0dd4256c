"""Whether a method knows when it is wrong, and when a point is hidden."""

from collections.abc import Sequence

import numpy as np

from faunabench.bench.core import Tracks
from faunabench.bench.scoring.points import PointTable
from faunabench.bench.scoring.trials import Trial

_TAP_SIDE, _TAP_PIXELS = 256, (1, 2, 4, 8, 16)
_SHARES_KEPT = np.linspace(0.05, 1, 20)


class Claims:
    """Reads what a method says of the N scored points, and of those labelled as hidden."""

    def __init__(self, trials: Sequence[Trial], table: PointTable) -> None:
        self._trials, self._table = trials, table
        self._starts = np.cumsum([0] + [len(trial.scored[0]) for trial in trials])
        self._scored = [_in_tracks(trial, *trial.scored) for trial in trials]
        self._hidden = [_in_tracks(trial, *_hidden(trial)) for trial in trials]
        videos = table.groups["video"].codes[self._starts[:-1]]
        self._hidden_videos = np.repeat(videos, [len(each[0]) for each in self._hidden])
        sizes = [trial.clip.frames.size for trial in trials]
        self._to_tap = np.repeat(_TAP_SIDE / np.array(sizes), np.diff(self._starts), axis=0)

    def of(
        self, tracks: Sequence[Tracks | None], predicted: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """(N,) confidence, and (N,) whether it calls the point visible."""
        confidence = np.full(len(predicted), np.nan, np.float32)
        visible = np.zeros(len(predicted), bool)
        for index, (trial, each) in enumerate(zip(self._trials, tracks, strict=True)):
            if each is None:
                continue
            own = slice(*self._starts[index : index + 2])
            rows, animals, keypoints = self._scored[index]
            if not trial.clip.identified:
                # Its animals were matched to the labels' frame by frame.
                same = each.points[rows, :, keypoints] == predicted[own, None]
                animals = same.all(axis=-1).argmax(axis=1)
            confidence[own] = each.confidence[rows, animals, keypoints]
            visible[own] = each.visible[rows, animals, keypoints]
        return confidence, visible & np.isfinite(predicted[:, 0])

    def occlusion_scores(
        self, tracks: Sequence[Tracks | None], predicted: np.ndarray, visible: np.ndarray
    ) -> tuple[float, float] | tuple[None, None]:
        """TAP-Vid's Average Jaccard and occlusion accuracy, if any point is labelled as hidden."""
        if not self._hidden_videos.size:
            return None, None
        videos = self._table.groups["video"]

        def count(codes: np.ndarray, chosen: np.ndarray | None = None) -> np.ndarray:
            return np.bincount(codes, chosen, len(videos.names))

        claimed = [
            np.zeros(len(places[0]), bool) if each is None else each.visible[places]
            for each, places in zip(tracks, self._hidden, strict=True)
        ]
        shown, hidden = count(videos.codes), count(self._hidden_videos)
        seen = count(videos.codes, visible)
        imagined = count(self._hidden_videos, np.concatenate(claimed))
        errors = np.hypot(*((predicted - self._table.truth) * self._to_tap).T)
        hits = np.array([count(videos.codes, visible & (errors < each)) for each in _TAP_PIXELS])
        jaccard = hits / (shown + seen - hits + imagined)
        accuracy = (seen + hidden - imagined) / (shown + hidden)
        return 100 * float(jaccard.mean()), 100 * float(accuracy.mean())


def ranking_by(
    confidence: np.ndarray, correct: np.ndarray
) -> tuple[float | None, list[tuple[float, float]]]:
    """The area under the ROC curve, and the score of the most confident share of the answers.

    Neither exists if the confidence never varies. Equal confidences are kept or dropped together.
    """
    given = np.isfinite(confidence)
    right, wrong = np.sort(confidence[given & correct]), np.sort(confidence[given & ~correct])
    every = np.sort(confidence[given])
    if not every.size or every[0] == every[-1]:
        return None, []
    cuts = np.unique(every[((1 - _SHARES_KEPT) * len(every)).astype(int)])[::-1]
    kept, hits = (len(each) - np.searchsorted(each, cuts) for each in (every, right))
    curve = np.stack([100 * kept / len(every), 100 * hits / kept], axis=1).round(2)
    beaten = sum(np.searchsorted(wrong, right, side).sum() for side in ("left", "right")) / 2
    pairs = len(right) * len(wrong)
    return 100 * float(beaten) / pairs if pairs else None, list(map(tuple, curve.tolist()))


def _hidden(trial: Trial) -> tuple[np.ndarray, ...]:
    """As `Trial.scored`, for prompted points that have a position but are labelled as hidden."""
    labels = trial.clip.labels
    tracked = np.isin(labels.frames, trial.task.wanted_frames)[:, None]
    tracked = tracked & (labels.frames[:, None] != trial.reference_frames) & trial.clip.identified
    asked = trial.task.prompt.marked.any(axis=0)
    return np.nonzero(labels.labelled & ~labels.visible & asked & tracked[..., None])


def _in_tracks(
    trial: Trial, rows: np.ndarray, animals: np.ndarray, keypoints: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    frames = trial.clip.labels.frames[rows]
    return np.searchsorted(trial.task.wanted_frames, frames), animals, keypoints
