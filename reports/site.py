"""The static site, which opens from disk and asks nothing of the network."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import cycle
from typing import Any

import jinja2

from faunabench.bench.scoring.results import Board, Comparison, SuiteReport, Table
from faunabench.bench.scoring.statistics import ALPHA

# Okabe and Ito's colour-blind-safe set, then Tol's, less those too pale for a white page.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
    *("#999933", "#aa4499", "#44aa99", "#cc6677", "#7a70c9", "#888888"),
)
_FOLDERS = re.compile(r"(?<![\w:/.\\])(?:[A-Za-z]:|~|\.\.?)?[/\\]+(?:[^/\\'\"\n:;]+[/\\]+)+")


@dataclass(frozen=True, kw_only=True)
class TrainingCard:
    """One checkpoint of a method. The curves have a value for each epoch, from the untrained 0."""

    data: str
    without: str | None
    preset: str
    seed: int
    seconds: float
    hardware: str
    best: int
    losses: list[float | None]
    validation_losses: list[float | None]
    scores: list[float | None]


@dataclass(frozen=True, kw_only=True)
class MethodCard:
    """What the site says about a method besides its scores."""

    name: str
    kind: str
    description: str
    licence: str = ""
    citations: list[str] = field(default_factory=list)
    weights: str = ""
    trained_on: list[str] = field(default_factory=list)
    tuned_on: list[str] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)
    compute: str = ""
    trainings: list[TrainingCard] = field(default_factory=list)

    @property
    def non_commercial(self) -> bool:
        return bool(re.search(r"(?i)non-?commercial|\bBY-NC\b", self.licence))


def render_site(
    boards: Sequence[Board], methods: Sequence[MethodCard], suite: SuiteReport | None = None
) -> dict[str, str]:
    """The text of each file of the site, by name."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("faunabench.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "without_folders": without_folders,
        "p_value": _p_value,
        "curves": _curves,
    }
    names = sorted({row.method for board in boards for row in board.ranked_rows})
    colours = {name: _COLOURS[index % len(_COLOURS)] for index, name in enumerate(names)}
    page = environment.get_template("index.html").render(
        boards=boards,
        suite=suite,
        methods=[method for method in methods if method.name in colours],
        cards={method.name: method for method in methods},
        colours=colours,
        alpha=ALPHA,
        pairs=[_pairs(board.comparisons) for board in boards],
        charts=[_chart_data(board, colours) for board in boards],
    )
    assets = files("faunabench.reports") / "assets"
    plotly = files("plotly") / "package_data" / "plotly.min.js"
    copied = (assets / "site.css", assets / "site.js", plotly)
    return {file.name: file.read_text(encoding="utf-8") for file in copied} | {"index.html": page}


def without_folders(text: str) -> str:
    """Cut the paths in a message down to file names, since the site is for publishing."""
    return _FOLDERS.sub("…/", text)


def _p_value(p: float | None) -> str:
    if p is None:
        return "untested"
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _pairs(
    comparisons: Sequence[Comparison],
) -> dict[tuple[str, str, str], tuple[float, float | None]]:
    """The difference and corrected p by metric and both orders of the two methods."""
    pairs = {}
    for each in comparisons:
        pairs[each.metric, each.a, each.b] = each.difference, each.p_adjusted
        pairs[each.metric, each.b, each.a] = 0 - each.difference, each.p_adjusted
    return pairs


def _curves(table: Table) -> dict[str, Any]:
    """The columns that have figures."""
    columns = zip(table.columns, zip(*table.cells, strict=True), strict=False)
    curves = [
        {"name": name, "colour": colour, "scores": [list(vars(x.ours).values()) for x in cells]}
        for (name, cells), colour in zip(columns, cycle(_COLOURS))
        if not all(cell.missing for cell in cells)
    ]
    return {"x": table.rows, "curves": curves}


def _chart_data(board: Board, colours: dict[str, str]) -> dict[str, Any]:
    return {
        "methods": [
            {
                "name": row.method,
                "colour": colours[row.method],
                "metrics": {name: list(vars(each).values()) for name, each in row.metrics.items()},
            }
            for row in board.ranked_rows
        ],
        "breakdowns": [vars(breakdown) for breakdown in board.breakdowns],
    }
