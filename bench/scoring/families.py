"""Scores on families that a model has and has not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from faunabench.bench.scoring.evaluator import Entry, Evaluator
from faunabench.bench.scoring.results import Board, Estimate, FamilyMatrix, Row


def with_families(
    board: Board, evaluator: Evaluator, entries: Sequence[Entry], *, holdout: bool
) -> Board:
    """The board with its family matrices and, under a holdout, a row for each family."""
    if not (holdout or any(entry.fold for entry in entries)):
        return board
    by_name = {entry.method: entry for entry in entries}
    scores = _FamilyScores(evaluator, board.metrics)
    rows = [(row, by_name[row.method]) for row in board.ranked_rows]
    return replace(
        board,
        families=[
            matrix
            for row, entry in rows
            if entry.fold
            for matrix in scores.matrices(row, entry, by_name.get(entry.baseline or ""))
        ],
        fold_rows=[each for row, entry in rows if holdout for each in scores.rows(row, entry)],
    )


class _FamilyScores:
    """Scores answers within each family, in alphabetical order."""

    def __init__(self, evaluator: Evaluator, metrics: Sequence[str]) -> None:
        self._evaluator, self._metrics = evaluator, metrics
        self._names = sorted(evaluator.table.groups["family"].present)

    def rows(self, row: Row, entry: Entry) -> Iterator[Row]:
        groups, scores = self._evaluator.table.groups, self._of(entry)
        for index, name in enumerate(self._names):
            own = groups["family"].codes == groups["family"].names.index(name)
            clips, videos = (len(np.unique(groups[by].codes[own])) for by in ("clip", "video"))
            yield replace(
                row,
                fold=name,
                clips=clips,
                videos=videos,
                points=int(own.sum()),
                metrics={metric: each[index] for metric, each in scores.items()},
                rank=None,
                p_against_leader=None,
                tied_with_leader=None,
                common_metrics=None,
            )

    def matrices(self, row: Row, entry: Entry, baseline: Entry | None) -> Iterator[FamilyMatrix]:
        evaluator, blank = self._evaluator, [Estimate()] * len(self._names)
        unseen, free = self._of(entry), self._of(baseline) if baseline else {}
        folds = {name: self._of(evaluator.entry_of(entry, x)) for name, x in entry.folds.items()}
        for metric in self._metrics:
            scores = [list(folds.get(name, {}).get(metric, blank)) for name in self._names]
            seen, gaps = [], []
            for index, own in enumerate(unseen[metric]):
                scores[index][index] = Estimate()
                others = [x.value for each in scores if (x := each[index]).value is not None]
                scores[index][index] = own
                seen.append(float(np.mean(others)) if others else None)
                gaps.append(float(np.mean(others)) - (own.value or 0) if others else None)
            yield FamilyMatrix(
                dataset=row.dataset,
                protocol=row.protocol,
                reference=row.reference,
                method=row.method,
                metric=metric,
                families=self._names,
                scores=scores,
                seen=seen,
                gaps=gaps,
                baseline=entry.baseline,
                baseline_scores=free.get(metric, []),
            )

    def _of(self, entry: Entry) -> dict[str, list[Estimate]]:
        scores = {x: self._evaluator.scores_by("family", entry, x) for x in self._metrics}
        return {metric: [each[name] for name in self._names] for metric, each in scores.items()}
