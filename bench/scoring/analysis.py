"""Why the methods of a board fail: their misses, steadiness and self-knowledge."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from faunabench.bench.scoring.certainty import Claims, ranking_by
from faunabench.bench.scoring.evaluator import Entry, Evaluator
from faunabench.bench.scoring.findings import CAUSES, Analysis, Diagnosis, Figures
from faunabench.bench.scoring.misses import Poses
from faunabench.bench.scoring.reel import answers_on, as_figures, make_figurine, make_reel
from faunabench.bench.scoring.results import Board

_STEPS_TO_THE_THRESHOLD, _STEPS = 10, 30


def analyse(evaluator: Evaluator, entries: Sequence[Entry], board: Board) -> Analysis | None:
    """None if no method ran, or no metric judges single points."""
    table, by_name = evaluator.table, {entry.method: entry for entry in entries}
    ranked = [by_name[row.method] for row in board.ranked_rows]
    metrics = [name for name in (*board.metrics, *table.thresholds) if name in table.thresholds]
    if not (ranked and metrics):
        return None
    analyst = _Analyst(evaluator, metrics[0])
    diagnoses, misses = [], []
    video_scores: dict[str, list[Figures]] = {metric: [] for metric in metrics}
    for entry in ranked:
        errors = table.errors(entry.predicted)
        correct = table.correct(errors, metrics[0])
        diagnoses.append(analyst.diagnose(entry, errors, correct))
        misses.append(~correct & analyst.judged)
        for metric, scores in video_scores.items():
            scores.append(analyst.by_video(table.correct(errors, metric), metric))
    reel, points = make_reel(evaluator, analyst.poses, misses)
    return Analysis(
        metric=metrics[0],
        thresholds=(np.arange(_STEPS + 1) / _STEPS_TO_THE_THRESHOLD).tolist(),
        diagnoses=diagnoses,
        videos=list(table.groups["video"].names),
        video_scores=video_scores,
        figurine=make_figurine(evaluator),
        reel=reel,
        answers=[answers_on(table, analyst.poses, x.predicted, points) for x in ranked],
        trusted_predictions=evaluator.dataset.trusted_predictions,
    )


class _Analyst:
    """What the methods of a board have in common, at one metric."""

    def __init__(self, evaluator: Evaluator, metric: str) -> None:
        self._table = table = evaluator.table
        self._metric, self._thresholds = metric, table.thresholds[metric]
        self._claims = Claims(evaluator.trials, table)
        self._videos = table.groups["video"].codes.astype(np.intp)
        self._counts = {
            name: np.bincount(self._videos, np.isfinite(each))
            for name, each in table.thresholds.items()
        }
        self.poses = Poses(evaluator.trials, evaluator.dataset.skeleton, table)
        self.judged = np.isfinite(self._thresholds)
        # Points weigh as they do in the score, so that the shares below add up with it.
        shares = 1 if evaluator.protocol.pooled else self._counts[metric][self._videos].clip(1)
        self._weights = self.judged / shares
        self._weights *= 100 / self._weights.sum()

    def by_video(self, correct: np.ndarray, metric: str) -> Figures:
        with np.errstate(invalid="ignore"):
            return as_figures(100 * np.bincount(self._videos, correct) / self._counts[metric])

    def diagnose(self, entry: Entry, errors: np.ndarray, correct: np.ndarray) -> Diagnosis:
        everything = np.arange(len(errors))
        outcomes = self.poses.outcomes(entry.predicted, correct, self._metric, everything)
        diagnosis = Diagnosis(
            causes=np.bincount(outcomes, self._weights, len(CAUSES) + 1)[1:].tolist(),
            curve=self._curve(errors, correct),
            jitter=self._jitter(entry.predicted, correct),
        )
        if not entry.tracks:
            return diagnosis
        confidence, visible = self._claims.of(entry.tracks, entry.predicted)
        answered = self.judged & np.isfinite(errors)
        auroc, most_confident = ranking_by(confidence[answered], correct[answered])
        jaccard, accuracy = self._claims.occlusion_scores(entry.tracks, entry.predicted, visible)
        return replace(
            diagnosis,
            auroc=auroc,
            most_confident=most_confident,
            called_hidden=_percent(~visible[answered]),
            if_visible=_percent(correct[answered & visible]),
            if_hidden=_percent(correct[answered & ~visible]),
            average_jaccard=jaccard,
            occlusion_accuracy=accuracy,
        )

    def _curve(self, errors: np.ndarray, correct: np.ndarray) -> list[float]:
        with np.errstate(divide="ignore", invalid="ignore"):
            steps = np.ceil(errors / self._thresholds * _STEPS_TO_THE_THRESHOLD)
        steps = np.fmin(steps, np.where(correct, _STEPS_TO_THE_THRESHOLD, _STEPS + 1))
        shares = np.bincount(steps.astype(np.intp), self._weights, _STEPS + 2)
        return list(shares[:-1].cumsum().round(2).tolist())

    def _jitter(self, predicted: np.ndarray, correct: np.ndarray) -> float | None:
        table, steps = self._table, self.poses.steps
        earlier, later = steps[:, correct[steps[0]] & correct[steps[1]]]
        offsets = (predicted - table.truth) * table.scale
        moves = np.hypot(*(offsets.take(later, axis=0) - offsets.take(earlier, axis=0)).T)
        return _percent(moves / self._thresholds[later].clip(1e-9))


def _percent(values: np.ndarray) -> float | None:
    return 100 * float(values.mean()) if values.size else None
