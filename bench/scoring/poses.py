"""The table of labelled animals, on which OKS AP is taken."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from faunabench.bench.core import Tracks
from faunabench.bench.scoring.oks import OksMatching, OksTruth, pose_scores
from faunabench.bench.scoring.points import Grouping, animal_groups
from faunabench.bench.scoring.precision import OksScores
from faunabench.bench.scoring.trials import Trial


class PoseTable:
    """A row for each animal on each labelled frame on which it is present.

    Attributes:
        groups: By video, clip, difficulty, individual, species and family.
    """

    def __init__(self, trials: Sequence[Trial], sigmas: np.ndarray) -> None:
        self._trials, clips = trials, [trial.clip for trial in trials]
        self._rows = [np.nonzero(clip.labels.present) for clip in clips]
        owners = np.repeat(np.arange(len(clips)), [len(rows) for rows, _ in self._rows])
        frames, animals = (np.concatenate(each) for each in zip(*self._rows, strict=True))
        self.groups: dict[str, Grouping] = animal_groups(clips, owners, animals)

        def column(arrays: Sequence[np.ndarray]) -> np.ndarray:
            return np.concatenate([x[at] for x, at in zip(arrays, self._rows, strict=True)])

        labels = [clip.labels for clip in clips]
        self.truth = OksTruth(
            points=column([each.points for each in labels]),
            labelled=column([each.labelled for each in labels]),
            areas=column([x.mask_areas * np.nan if x.areas is None else x.areas for x in labels]),
            boxes=column([each.boxes for each in labels]),
            images=np.cumsum([0] + [len(each.frames) for each in labels])[owners] + frames,
            videos=self.groups["video"].codes,
            species=self.groups["species"].codes,
            sigmas=sigmas,
        )

    def match(self, tracks: Sequence[Tracks | None]) -> "PoseScores":
        """Match each trial's answers. On a prompted frame, the marks are the answer."""
        points = np.full_like(self.truth.points, np.nan)
        confidence = np.full(points.shape[:2], np.nan)
        start = 0
        for trial, (rows, animals), own in zip(self._trials, self._rows, tracks, strict=True):
            frames, prompt = trial.clip.labels.frames[rows], trial.task.prompt
            if own is not None:
                kept, at = _positions(frames, own.frames)
                points[start + kept] = own.points[at, animals[kept]]
                confidence[start + kept] = own.confidence[at, animals[kept]]
                kept, at = _positions(frames, prompt.frames)
                marks = prompt.points[at, animals[kept]]
                row, keypoint = np.nonzero(np.isfinite(marks[..., 0]))
                points[start + kept[row], keypoint] = marks[row, keypoint]
                confidence[start + kept[row], keypoint] = 1
            start += len(rows)
        return PoseScores(self, self.truth.match(points, pose_scores(confidence)))


class PoseScores:
    """One method's AP, overall and within groups."""

    def __init__(self, table: PoseTable, matching: OksMatching) -> None:
        self._table, self._matching = table, matching
        self.overall = matching.scores()
        self.by = lru_cache(None)(self._by)

    def _by(self, kind: str) -> dict[str, OksScores]:
        grouping = self._table.groups[kind]
        return {
            name: self._matching.scores(grouping.codes == code)
            for code, name in enumerate(grouping.names)
        }


def _positions(frames: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of the frames are among some ascending ones, and where."""
    at = np.searchsorted(among, frames)
    kept = np.flatnonzero(np.append(among, -1)[at] == frames)
    return kept, at[kept]
