"""The one evaluator: predictions in, a ranked board out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial
from itertools import combinations

import numpy as np

from faunabench.bench.core import InputError, MethodUnavailableError, Task, Tracks
from faunabench.bench.datasets.clips import Dataset
from faunabench.bench.scoring.common import score_common
from faunabench.bench.scoring.points import PointTable, tabulate
from faunabench.bench.scoring.poses import PoseScores, PoseTable
from faunabench.bench.scoring.precision import OKS_METRICS
from faunabench.bench.scoring.protocols import EACH, NO_REFERENCE, Protocol
from faunabench.bench.scoring.ranking import figure, rank, score_of, verdict
from faunabench.bench.scoring.results import NO_BOXES, Board, Breakdown, Comparison, Estimate, Row
from faunabench.bench.scoring.statistics import holm, paired_p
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
        box_overlap: Of its boxes with the true ones, unless it had those or none.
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
    box_overlap: Estimate | None = None


class Evaluator:
    """Sets the tasks of one dataset under one protocol and reference frame, and scores answers."""

    def __init__(self, dataset: Dataset, protocol: Protocol, reference: str) -> None:
        self.dataset = dataset
        self.protocol = protocol
        self.reference = reference if protocol.prompts else NO_REFERENCE
        self._tally, self._matched = cache(self._make_tally), lru_cache(64)(self._match)
        self.trials = make_trials(dataset, protocol, reference)
        if not self.trials:
            stills = " For stills, use --protocol single-frame." * dataset.stills
            raise InputError(
                f"{dataset.name}: nothing to score, as no point is visible on two frames of a clip."
                f"{stills}"
            )

    @cached_property
    def table(self) -> PointTable:
        return tabulate(self.trials, self.dataset.skeleton, self.protocol)

    @cached_property
    def tasks(self) -> dict[str, Task]:
        """The trials' tasks, by clip."""
        return {trial.clip.name: trial.task for trial in self.trials}

    @cached_property
    def poses(self) -> PoseTable | None:
        """None without sigmas, and where half of the frames would be prompted ones."""
        sigmas = self.dataset.skeleton.sigmas
        return None if sigmas is None or self.reference == EACH else PoseTable(self.trials, sigmas)

    @cached_property
    def metrics(self) -> list[str]:
        """Those that the labels allow, the one that ranks coming first."""
        allowed = [*self.table.thresholds, *(OKS_METRICS if self.poses else ())]
        first = next(name for name in self.protocol.ranked_by if name in allowed)
        beside = OKS_METRICS if first in OKS_METRICS else ()
        return list(dict.fromkeys([first, *beside, *allowed]))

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
        table, names = self.table, self.table.groups[by].names if by else [""]
        if metric in OKS_METRICS:
            matched = self._matched(entry)
            if matched is None or by in ("keypoint", "region"):
                return dict.fromkeys(names, Estimate())
            groups = matched.by(by) if by else {"": matched.overall}
            return {name: as_estimate(each.estimate(metric)) for name, each in groups.items()}
        correct = table.correct(table.errors(entry.predicted), metric)
        scores = map(as_estimate, self._tally(by).estimates(correct, metric))
        return dict(zip(names, scores, strict=True))

    def score(
        self, entries: Sequence[Entry], unavailable: Sequence[MethodUnavailableError] = ()
    ) -> Board:
        """Rank the entries, test their differences and break their scores down."""
        table, record, ranked_by = self.table, self.dataset.record, self.metrics[0]
        verdicts: dict[str, dict[str, np.ndarray]] = {
            x: {} for x in self.metrics if x in table.thresholds
        }
        for entry in entries:
            errors = table.errors(entry.predicted)
            for metric, by_method in verdicts.items():
                by_method[entry.method] = table.correct(errors, metric)

        blank = dict.fromkeys(self.metrics, Estimate())
        rows = [self._scored_row(entry, verdicts) for entry in entries]
        covered = {
            row.method: self.keypoints if row.keypoints is None else row.keypoints for row in rows
        }
        common = score_common(table, verdicts, covered, pooled=self.protocol.pooled)
        rows = [
            replace(row, common_metrics=blank | common.scores[row.method])
            if row.method in common.scores
            else row
            for row in rows
        ]
        rows.sort(key=lambda row: -score_of(row, ranked_by))
        by_name = {entry.method: entry for entry in entries}
        ordered = [by_name[row.method] for row in rows]
        comparisons = {metric: self._compare(ordered, metric, verdicts) for metric in self.metrics}
        rows = rank(rows, ranked_by, comparisons[ranked_by])
        absent = partial(self._row, status="unavailable", metrics=blank)
        videos = len(table.groups["video"].names)
        tested = len(self._tally(None).weights(ranked_by)) if ranked_by in verdicts else videos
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
            metrics=self.metrics,
            rows=rows
            + [absent(method=e.method, cause=e.cause, remedy=e.remedy) for e in unavailable],
            comparisons=[each for family in comparisons.values() for each in family],
            breakdowns=[
                self._with_ap(each, entries)
                for each in break_down(table, verdicts, pooled=self.protocol.pooled)
            ],
            verdict=verdict(rows, ranked_by, tested),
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

    def _make_tally(self, by: str | None) -> Tally:
        return Tally(self.table, self.table.groups[by] if by else None, pooled=self.protocol.pooled)

    def _match(self, entry: Entry) -> PoseScores | None:
        return self.poses.match(entry.tracks) if self.poses and entry.tracks else None

    def _with_ap(self, breakdown: Breakdown, entries: Sequence[Entry]) -> Breakdown:
        """AP by difficulty and, on a board that it ranks, by family and species."""
        kinds = ("difficulty", *(("family", "species") if self.metrics[0] in OKS_METRICS else ()))
        if breakdown.by not in kinds or not self.poses:
            return breakdown

        def in_groups(entry: Entry, metric: str) -> list[list[float | None]]:
            scores = self.scores_by(breakdown.by, entry, metric)
            return [list(vars(scores[group]).values()) for group in breakdown.groups]

        added = {name: {x.method: in_groups(x, name) for x in entries} for name in OKS_METRICS}
        return replace(breakdown, scores=breakdown.scores | added)

    def _scored_row(self, entry: Entry, verdicts: Verdicts) -> Row:
        metrics = {
            metric: self._tally(None).first_estimate(verdicts[metric][entry.method], metric)
            if metric in verdicts
            else self.scores_by(None, entry, metric)[""]
            for metric in self.metrics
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
            box_overlap=entry.box_overlap,
        )

    def _compare(self, entries: list[Entry], metric: str, verdicts: Verdicts) -> list[Comparison]:
        pairs = list(combinations([entry.method for entry in entries], 2))
        if metric in verdicts:
            tally = self._tally(None)
            rates = {name: tally.rates(each, metric) for name, each in verdicts[metric].items()}
            weights, gaps = tally.weights(metric), [rates[a] - rates[b] for a, b in pairs]
            differences = [np.average(each, weights=weights) for each in gaps]
            p_values = np.array([paired_p(each, weights) for each in gaps])
        else:
            scores = {x.method: matched.overall for x in entries if (matched := self._matched(x))}
            pairs = [(a, b) for a, b in pairs if a in scores and b in scores]
            differences = [scores[a].values[metric] - scores[b].values[metric] for a, b in pairs]
            p_values = np.array([scores[a].p_against(scores[b], metric) for a, b in pairs])
        tests = zip(pairs, differences, p_values, holm(p_values), strict=True)
        return [
            Comparison(
                dataset=self.dataset.name,
                protocol=self.protocol.name,
                reference=self.reference,
                metric=metric,
                a=a,
                b=b,
                difference=100 * float(difference),
                p=figure(p),
                p_adjusted=figure(adjusted),
            )
            for (a, b), difference, p, adjusted in tests
        ]

    def _notes(self) -> list[str]:
        notes = [*self.dataset.notes, *trial_notes(self.dataset, self.trials)]
        for metric, thresholds in self.table.thresholds.items():
            if missing := np.isnan(thresholds).sum():
                notes.append(
                    f"{metric} leaves out {missing:,} points whose labels give no threshold."
                )
        if self.poses and self.metrics[0] in OKS_METRICS and self.poses.truth.without_area:
            notes.append(
                f"In AP, {self.poses.truth.without_area:,} animals have no labelled area, "
                "so that of their box stands in."
            )
        return notes

    def _notes_on(self, row: Row) -> Iterator[str]:
        if row.fold:
            yield f"{row.method} tracked each family with a model that was trained without it."
        yield from row.notes
        if row.uses_true_boxes:
            yield f"{row.method} was given the true boxes, which a user would not have."
        if row.box_overlap and row.box_overlap.value is not None:
            yield f"{row.method}'s boxes have a mean IoU of {row.box_overlap.value:.1f}%."
        if row.keypoints is not None:
            yield (
                f"{row.method} covers {len(row.keypoints)} of {len(self.keypoints)} keypoints; "
                "the others count as wrong."
            )
        if row.windowed_clips:
            yield f"{row.method} tracked {row.windowed_clips} of {row.clips} clips in windows."
