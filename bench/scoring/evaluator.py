"""The one evaluator: predictions in, a ranked board out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import combinations

import numpy as np

from faunabench.bench.core import InputError, MethodUnavailableError, Task, Tracks
from faunabench.bench.datasets.clips import Dataset
from faunabench.bench.scoring.common import score_common
from faunabench.bench.scoring.points import PointTable, tabulate
from faunabench.bench.scoring.protocols import Protocol
from faunabench.bench.scoring.results import NO_BOXES, Board, Comparison, Estimate, Row
from faunabench.bench.scoring.statistics import ALPHA, holm, paired_p
from faunabench.bench.scoring.tallies import Tally, Verdicts, as_estimate, break_down
from faunabench.bench.scoring.trials import make_trials, trial_notes


@dataclass(frozen=True, eq=False)
class Entry:
    """One method's answers on one board.

    Attributes:
        predicted: (N, 2) for the evaluator's points. NaN where there is no answer.
        failures: The cause, for each clip that failed.
        keypoints: Those of the dataset that the method covers. None means all.
        tracks: Those behind `predicted`, one for each trial and None for one that failed.
        fold: "unseen" if each family's answers come from a model that has not seen it.
        folds: By held-out family, that model's tracks, if it tracked every trial.
        baseline: The training-free method that it is set against.
        notes: On its training.
    """

    method: str
    predicted: np.ndarray
    failures: dict[str, str] = field(default_factory=dict)
    ms_per_frame: float | None = None
    hardware: str | None = None
    boxes: str = NO_BOXES
    keypoints: Sequence[str] | None = None
    windowed_clips: int = 0
    submitted: bool = False
    tracks: Sequence[Tracks | None] = ()
    fold: str | None = None
    folds: Mapping[str, Sequence[Tracks | None]] = field(default_factory=dict)
    baseline: str | None = None
    notes: Sequence[str] = ()


class Evaluator:
    """Sets the tasks of one dataset under one protocol and reference frame, and scores answers."""

    def __init__(self, dataset: Dataset, protocol: Protocol, reference: str) -> None:
        self.dataset = dataset
        self.protocol = protocol
        self.reference = reference
        self._tallies: dict[str | None, Tally] = {}
        self.trials = make_trials(dataset, protocol, reference)
        if not self.trials:
            raise InputError(
                f"{dataset.name}: nothing to score, as no point is visible on two frames of a clip"
            )

    @cached_property
    def table(self) -> PointTable:
        return tabulate(self.trials, self.dataset.skeleton, self.protocol)

    @cached_property
    def tasks(self) -> dict[str, Task]:
        """The trials' tasks, by clip."""
        return {trial.clip.name: trial.task for trial in self.trials}

    @property
    def metrics(self) -> list[str]:
        """Those that the labels allow."""
        return list(self.table.thresholds)

    @property
    def keypoints(self) -> tuple[str, ...]:
        return self.trials[0].task.prompt.keypoints

    def predicted(self, tracks: Sequence[Tracks | None]) -> np.ndarray:
        """An entry's (N, 2) answers, from the tracks of each trial, None for one that failed."""
        pairs = zip(self.trials, tracks, strict=True)
        return np.concatenate([trial.predicted(each) for trial, each in pairs])

    def entry_of(self, entry: Entry, tracks: Sequence[Tracks | None]) -> Entry:
        """The entry with other answers, such as those of one fold."""
        return replace(entry, predicted=self.predicted(tracks), tracks=tracks)

    def scores_by(self, by: str | None, entry: Entry, metric: str) -> dict[str, Estimate]:
        """The entry's score in each group of one kind, such as "family", or under "" in all."""
        table, grouping = self.table, self.table.groups[by] if by else None
        if by not in self._tallies:
            self._tallies[by] = Tally(table, grouping, pooled=self.protocol.pooled)
        correct = table.correct(table.errors(entry.predicted), metric)
        scores = map(as_estimate, self._tallies[by].estimates(correct, metric))
        return dict(zip(grouping.names if grouping else [""], scores, strict=True))

    def score(
        self, entries: Sequence[Entry], unavailable: Sequence[MethodUnavailableError] = ()
    ) -> Board:
        """Rank the entries, test their differences and break their scores down."""
        table, record = self.table, self.dataset.record
        ranked_by = next(name for name in self.protocol.ranked_by if name in table.thresholds)
        verdicts: dict[str, dict[str, np.ndarray]] = {
            metric: {} for metric in (ranked_by, *table.thresholds)
        }
        for entry in entries:
            errors = table.errors(entry.predicted)
            for metric, by_method in verdicts.items():
                by_method[entry.method] = table.correct(errors, metric)

        tally = Tally(table, None, pooled=self.protocol.pooled)
        rows = [self._scored_row(entry, tally, verdicts) for entry in entries]
        covered = {
            row.method: self.keypoints if row.keypoints is None else row.keypoints for row in rows
        }
        common = score_common(table, verdicts, covered, pooled=self.protocol.pooled)
        rows = [replace(row, common_metrics=common.scores.get(row.method)) for row in rows]
        rows.sort(key=lambda row: -_score(row, ranked_by))
        comparisons = {
            metric: self._compare([row.method for row in rows], metric, tally, verdicts)
            for metric in verdicts
        }
        rows = _rank(rows, ranked_by, comparisons[ranked_by])
        absent = partial(
            self._row, status="unavailable", metrics=dict.fromkeys(verdicts, Estimate())
        )
        videos = len(table.groups["video"].names)
        return Board(
            dataset=self.dataset.name,
            split=self.dataset.split,
            synthetic=record.synthetic,
            description=record.description,
            credit=". ".join(filter(None, (record.citation, record.licence))),
            protocol=self.protocol.name,
            protocol_description=self.protocol.description,
            reference=self.reference,
            clips=len(self.trials),
            videos=videos,
            points=len(table),
            metrics=list(verdicts),
            rows=rows
            + [absent(method=e.method, cause=e.cause, remedy=e.remedy) for e in unavailable],
            comparisons=[each for family in comparisons.values() for each in family],
            breakdowns=break_down(table, verdicts, pooled=self.protocol.pooled),
            verdict=_verdict(rows, ranked_by, len(tally.weights(ranked_by))),
            notes=self._notes() + [note for row in rows for note in self._notes_on(row)],
            common_keypoints=common.keypoints,
            common_points=common.points,
        )

    @property
    def _row(self) -> partial[Row]:
        return partial(
            Row,
            dataset=self.dataset.name,
            split=self.dataset.split,
            synthetic=self.dataset.record.synthetic,
            protocol=self.protocol.name,
            reference=self.reference,
        )

    def _scored_row(self, entry: Entry, tally: Tally, verdicts: Verdicts) -> Row:
        metrics = {
            metric: tally.first_estimate(by_method[entry.method], metric)
            for metric, by_method in verdicts.items()
        }
        covered = list(self.keypoints if entry.keypoints is None else entry.keypoints)
        return self._row(
            method=entry.method,
            status="incomplete" if entry.failures else "ok",
            clips=len(self.trials),
            videos=len(self.table.groups["video"].names),
            points=len(self.table),
            metrics=metrics,
            ms_per_frame=entry.ms_per_frame,
            hardware=entry.hardware,
            failures=entry.failures,
            boxes=entry.boxes,
            keypoints=covered if len(covered) < len(self.keypoints) else None,
            windowed_clips=entry.windowed_clips,
            submitted=entry.submitted,
            fold=entry.fold,
            notes=list(entry.notes),
            baseline=entry.baseline,
        )

    def _compare(
        self, methods: list[str], metric: str, tally: Tally, verdicts: Verdicts
    ) -> list[Comparison]:
        rates = {method: tally.rates(verdicts[metric][method], metric) for method in methods}
        weights = tally.weights(metric)
        pairs = list(combinations(methods, 2))
        p_values = np.array([paired_p(rates[a] - rates[b], weights) for a, b in pairs])
        return [
            Comparison(
                dataset=self.dataset.name,
                protocol=self.protocol.name,
                reference=self.reference,
                metric=metric,
                a=a,
                b=b,
                difference=100 * float(np.average(rates[a] - rates[b], weights=weights)),
                p=_figure(p),
                p_adjusted=_figure(adjusted),
            )
            for (a, b), p, adjusted in zip(pairs, p_values, holm(p_values), strict=True)
        ]

    def _notes(self) -> list[str]:
        notes = [*self.dataset.notes, *trial_notes(self.dataset, self.trials)]
        for metric, thresholds in self.table.thresholds.items():
            if missing := np.isnan(thresholds).sum():
                notes.append(
                    f"{metric} leaves out {missing:,} points whose labels give no threshold."
                )
        return notes

    def _notes_on(self, row: Row) -> Iterator[str]:
        if row.fold:
            yield f"{row.method} tracked each family with a model that was trained without it."
        yield from row.notes
        if row.uses_true_boxes:
            yield f"{row.method} was given the true boxes, which a user would not have."
        if row.keypoints is not None:
            yield (
                f"{row.method} covers {len(row.keypoints)} of {len(self.keypoints)} keypoints; "
                "the others count as wrong."
            )
        if row.windowed_clips:
            yield f"{row.method} tracked {row.windowed_clips} of {row.clips} clips in windows."


def _figure(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _score(row: Row, metric: str) -> float:
    # Rounded so that equal scores summed in different orders share a rank.
    return round(row.metrics[metric].value or 0.0, 9)


def _rank(rows: list[Row], metric: str, comparisons: list[Comparison]) -> list[Row]:
    """Number sorted rows, and test each against the first, whose comparisons come first."""
    raw = np.array([each.p for each in comparisons[: len(rows) - 1]], float)
    against_leader = [None, *map(_figure, holm(raw))]
    return [
        replace(
            row,
            rank=1 + sum(_score(other, metric) > _score(row, metric) for other in rows),
            p_against_leader=p,
            tied_with_leader=None if p is None else p >= ALPHA,
        )
        for row, p in zip(rows, against_leader, strict=False)
    ]


def _verdict(rows: list[Row], metric: str, videos: int) -> str:
    if not rows:
        return "No method could run."
    leader, others = rows[0], rows[1:]
    score = f"{_score(leader, metric):.1f} at {metric}"
    score += " given the true boxes" * leader.uses_true_boxes
    evidence = f"{videos} video{'s' * (videos != 1)}"
    if not others:
        return f"{leader.method} scores {score}; no other method ran."
    if others[0].tied_with_leader is None:
        return f"{leader.method} has the highest score, {score}, untested on only {evidence}."
    if tied := [row.method for row in others if row.tied_with_leader]:
        names = " or ".join(filter(None, (", ".join(tied[:-1]), tied[-1])))
        return (
            f"{leader.method} has the highest score, {score}, "
            f"but {evidence} cannot tell it from {names}."
        )
    return f"{leader.method} leads with {score}, significantly ahead of the rest on {evidence}."
