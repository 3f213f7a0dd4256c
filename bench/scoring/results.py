"""Scored tables, as `summary.json`, the terminal and the site show them. Scores are percentages."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Estimate:
    """A score and its 95% interval. None where a figure does not exist."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, kw_only=True)
class Row:
    """One method on one board.

    Attributes:
        rank: From 1, by the board's ranking metric.
        p_against_leader: Corrected over the comparisons with the leader.
        tied_with_leader: Whether the videos cannot tell it from the leader. None if untested.
        failures: The cause, for each clip that failed.
        cause: Why the method is unavailable.
    """

    dataset: str
    protocol: str
    reference: str
    boxes: str = "none"
    fold: str | None = None
    method: str
    status: Literal["ok", "incomplete", "unavailable"]
    clips: int = 0
    points: int = 0
    ms_per_frame: float | None = None
    metrics: dict[str, Estimate]
    split: str
    synthetic: bool
    videos: int = 0
    rank: int | None = None
    p_against_leader: float | None = None
    tied_with_leader: bool | None = None
    hardware: str | None = None
    failures: dict[str, str] = field(default_factory=dict)
    cause: str | None = None
    remedy: str | None = None


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Method a's score less method b's, with p corrected over all pairs on that metric."""

    dataset: str
    protocol: str
    reference: str
    metric: str
    a: str
    b: str
    difference: float
    p: float | None
    p_adjusted: float | None


@dataclass(frozen=True)
class Breakdown:
    """Scores within the groups of one kind, such as each species.

    Attributes:
        scores: By metric, then by method: value, low and high for each group.
    """

    by: str
    groups: list[str]
    points: list[int]
    scores: dict[str, dict[str, list[list[float | None]]]]


@dataclass(frozen=True, kw_only=True)
class Board:
    """All methods on one dataset under one protocol and reference frame.

    Attributes:
        metrics: Their names, the one that ranks coming first.
        rows: From best to worst, then the methods that could not run.
        verdict: One sentence on who leads and whether the evidence supports it.
    """

    dataset: str
    split: str
    synthetic: bool
    description: str
    credit: str
    protocol: str
    protocol_description: str
    reference: str
    clips: int
    videos: int
    points: int
    metrics: list[str]
    rows: list[Row]
    comparisons: list[Comparison]
    breakdowns: list[Breakdown]
    verdict: str
    notes: list[str]

    @property
    def title(self) -> str:
        split = "" if self.split == "all" else f" ({self.split})"
        return f"{self.dataset}{split} · {self.protocol} · {self.reference} frame prompted"

    @property
    def ranked_rows(self) -> list[Row]:
        return [row for row in self.rows if row.rank]

    @property
    def unavailable_rows(self) -> list[Row]:
        return [row for row in self.rows if not row.rank]
