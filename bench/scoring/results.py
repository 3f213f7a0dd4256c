"""Scored tables, as `summary.json`, the terminal and the site show them. Scores are percentages."""

from dataclasses import dataclass, field
from typing import Literal

NO_BOXES = "none"
TRUE_BOXES = "truth"
UNSEEN = "unseen"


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
        boxes: Where its boxes came from: "none", "truth", "file" or a box tracker.
        fold: "unseen" if each family was tracked by a model that had not seen it. In
            `Board.fold_rows`, the one family that the row is about.
        notes: What a reader should know of its training.
        box_overlap: The mean IoU of its boxes with the true ones, unless it had those or none.
        baseline: The training-free method that its family matrix is set against.
        keypoints: Those that it covers, unless that is all.
        common_metrics: Its scores on the board's common keypoints, if there is such a view.
        windowed_clips: How many clips were too long for it, and were tracked in windows.
        submitted: Whether its predictions were made elsewhere.
        rank: From 1, by the board's ranking metric.
        p_against_leader: Corrected over the comparisons with the leader.
        tied_with_leader: Whether the videos cannot tell it from the leader. None if untested.
        failures: The cause, for each clip that failed.
        cause: Why the method is unavailable.
    """

    dataset: str
    protocol: str
    reference: str
    boxes: str = NO_BOXES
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
    keypoints: list[str] | None = None
    common_metrics: dict[str, Estimate] | None = None
    windowed_clips: int = 0
    submitted: bool = False
    notes: list[str] = field(default_factory=list)
    baseline: str | None = None
    box_overlap: Estimate | None = None

    @property
    def uses_true_boxes(self) -> bool:
        return self.boxes == TRUE_BOXES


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
class FamilyMatrix:
    """A trained method, with each family left out in turn.

    Attributes:
        scores: By held-out family, then by scored family. Empty where the model was trained on
            those very clips.
        seen: For each family, its mean score under the models that saw it.
        gaps: That, less its score when unseen.
        baseline_scores: The training-free method's, by family. Empty if it did not run.
    """

    dataset: str
    protocol: str
    reference: str
    method: str
    metric: str
    families: list[str]
    scores: list[list[Estimate]]
    seen: list[float | None]
    gaps: list[float | None]
    baseline: str | None
    baseline_scores: list[Estimate]

    @property
    def unseen(self) -> list[Estimate]:
        return [row[index] for index, row in enumerate(self.scores)]

    @property
    def lines(self) -> list[tuple[str, list[float | None]]]:
        """The labelled rows of the usual table, less those that would be empty."""
        lines = [("unseen", [each.value for each in self.unseen])]
        if any(each is not None for each in self.seen):
            folds = zip(self.families, self.scores, strict=True)
            lines[:0] = [(f"without {name}", [x.value for x in row]) for name, row in folds]
            lines += [("average seen", self.seen), ("seen less unseen", self.gaps)]
        if self.baseline_scores:
            lines.append((f"{self.baseline}", [each.value for each in self.baseline_scores]))
        return lines


@dataclass(frozen=True, kw_only=True)
class Board:
    """All methods on one dataset under one protocol and reference frame.

    Attributes:
        metrics: Their names, the one that ranks coming first.
        rows: From best to worst, then the methods that could not run.
        verdict: One sentence on who leads and whether the evidence supports it.
        common_keypoints: Those that all methods cover. Empty if they all cover everything.
        families: For each method that was scored by folds, a matrix for each metric.
        fold_rows: Under `--holdout family`, each method's scores on each family when unseen.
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
    common_keypoints: list[str] = field(default_factory=list)
    common_points: int = 0
    families: list[FamilyMatrix] = field(default_factory=list)
    fold_rows: list[Row] = field(default_factory=list)

    @property
    def title(self) -> str:
        split = "" if self.split == "all" else f" ({self.split})"
        prompted = "no" if self.reference == "none" else self.reference
        return f"{self.dataset}{split} · {self.protocol} · {prompted} frame prompted"

    @property
    def ranked_rows(self) -> list[Row]:
        return [row for row in self.rows if row.rank]

    @property
    def common_scores(self) -> list[tuple[Row, dict[str, Estimate]]]:
        """The rows that have scores on the common keypoints, from best to worst there."""
        pairs = [(row, row.common_metrics) for row in self.rows if row.common_metrics]
        return sorted(pairs, key=lambda pair: -(pair[1][self.metrics[0]].value or 0))

    @property
    def unavailable_rows(self) -> list[Row]:
        return [row for row in self.rows if not row.rank]


@dataclass(frozen=True, kw_only=True)
class Cell:
    """Our figure in a suite's table, beside the paper's.

    Attributes:
        ours: With its 95% interval or, in a curve, one standard deviation to each side.
        method: The row of the board that it comes from.
        missing: Why there is no figure of ours.
    """

    ours: Estimate = Estimate()
    published: float | None = None
    method: str | None = None
    dataset: str | None = None
    metric: str | None = None
    boxes: str = NO_BOXES
    incomplete: bool = False
    missing: str | None = None

    @property
    def marks(self) -> str:
        """A dagger for the true boxes, and a star for failed clips."""
        return "†" * (self.boxes == TRUE_BOXES) + "*" * self.incomplete


@dataclass(frozen=True, kw_only=True)
class Table:
    """A table or figure of a paper. `cells` holds a list for each row."""

    name: str
    title: str
    note: str
    curves: bool
    rows: list[str]
    columns: list[str]
    cells: list[list[Cell]]

    @property
    def heading(self) -> str:
        return f"{'Table ' * (' ' not in self.name)}{self.name}: {self.title}"

    @property
    def datasets(self) -> list[list[str]]:
        """For each column, the data that our figures were measured on."""
        columns = ([row[index] for row in self.cells] for index in range(len(self.columns)))
        return [sorted({x.dataset or "" for x in each if not x.missing}) for each in columns]


@dataclass(frozen=True, kw_only=True)
class SuiteReport:
    """A paper's tables.

    Attributes:
        source: The paper.
        protocol: How its own figures were measured.
        training: What its methods were trained on.
        stand_ins: For each of its datasets that was replaced, the data that we measured on.
    """

    name: str
    description: str
    source: str
    protocol: str
    training: str
    stand_ins: dict[str, str]
    tables: list[Table]

    @property
    def legend(self) -> str:
        return "† used the true boxes; * has clips that failed, which count as wrong."

    @property
    def warnings(self) -> list[str]:
        return [
            f"Our figures are measured on {ours} in place of {theirs}, "
            "so they cannot be compared with the published ones."
            for theirs, ours in self.stand_ins.items()
        ]

    @property
    def missing(self) -> dict[str, list[str]]:
        """Each reason for an empty cell, with the tables that it affects."""
        reasons: dict[str, dict[str, None]] = {}
        for table in self.tables:
            for cell in (cell for row in table.cells for cell in row if cell.missing):
                reasons.setdefault(cell.missing or "", {})[table.name] = None
        return {reason: list(tables) for reason, tables in reasons.items()}
