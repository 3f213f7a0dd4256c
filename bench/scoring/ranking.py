"""Ranks, ties with the leader, and the sentence that sums them up."""

from dataclasses import replace

import numpy as np

from faunabench.bench.scoring.results import Comparison, Row
from faunabench.bench.scoring.statistics import ALPHA, holm


def figure(value: float) -> float | None:
    """None for NaN."""
    return None if np.isnan(value) else float(value)


def score_of(row: Row, metric: str) -> float:
    """Rounded so that equal scores summed in different orders share a rank."""
    return round(row.metrics[metric].value or 0.0, 9)


def rank(rows: list[Row], metric: str, comparisons: list[Comparison]) -> list[Row]:
    """Number sorted rows, and test each against the first, whose comparisons come first."""
    raw = np.array([each.p for each in comparisons[: len(rows) - 1]], float)
    against_leader = [None, *map(figure, holm(raw))]
    return [
        replace(
            row,
            rank=1 + sum(score_of(other, metric) > score_of(row, metric) for other in rows),
            p_against_leader=p,
            tied_with_leader=None if p is None else p >= ALPHA,
        )
        for row, p in zip(rows, against_leader, strict=False)
    ]


def verdict(rows: list[Row], metric: str, videos: int) -> str:
    """One sentence on who leads, and whether the evidence supports it."""
    if not rows:
        return "No method could run."
    leader, others = rows[0], rows[1:]
    score = f"{score_of(leader, metric):.1f} at {metric}"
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
