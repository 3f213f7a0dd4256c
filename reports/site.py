"""The static site, which opens from disk and asks nothing of the network."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.resources import files
from itertools import zip_longest
from typing import Any

import jinja2

from faunabench.bench.runtime.files import file_name
from faunabench.bench.scoring.findings import Analysis
from faunabench.bench.scoring.results import Board, Cell, Row, SuiteReport, Table
from faunabench.bench.scoring.statistics import ALPHA
from faunabench.reports import text
from faunabench.reports.cards import MethodCard
from faunabench.reports.data import board_scripts
from faunabench.reports.marks import MEANINGS, Mark, Style, marks_of

_FRONT = "index.html"


@dataclass(frozen=True)
class Study:
    """What is known of a board beyond its scores.

    Attributes:
        arguments: The options of `bench run` that choose it.
    """

    analysis: Analysis | None = None
    arguments: Sequence[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Section:
    """A board's part of the site, whose files' names start with `key`."""

    key: str
    board: Board
    study: Study
    marks: dict[str, list[Mark]]
    is_front: bool

    @property
    def views(self) -> list[str]:
        scored, analysed = bool(self.board.ranked_rows), bool(self.study.analysis)
        present = {
            "ranking": True,
            "breakdowns": scored,
            "significance": bool(self.board.comparisons),
            "failures": analysed,
            "viewer": analysed,
        }
        return [view for view, is_there in present.items() if is_there]

    @property
    def mark_kinds(self) -> list[str]:
        used = {mark.kind for marks in self.marks.values() for mark in marks}
        return [kind for kind in MEANINGS if kind in used]

    def page(self, view: str = "ranking") -> str:
        """The file of that view or, if the board lacks it, of the ranking."""
        if view != "ranking" and view in self.views:
            return f"{self.key}-{view}.html"
        return _FRONT if self.is_front else f"{self.key}.html"

    def row(self, method: str) -> Row | None:
        return next((row for row in self.board.rows if row.method == method), None)


def render_site(
    boards: Sequence[Board],
    methods: Sequence[MethodCard],
    suite: SuiteReport | None = None,
    studies: Sequence[Study] = (),
) -> dict[str, str]:
    """The text of each file of the site, by its path.

    The front page is the suite's tables, or else the first board, or else the first method.

    Args:
        studies: One for each board.
    """
    site = _Site(boards, methods, suite, studies)
    assets = (files("faunabench.reports") / "assets").iterdir()
    plotly = files("plotly") / "package_data" / "plotly.min.js"
    copied = [file for file in (*assets, plotly) if file.name.endswith((".js", ".css"))]
    return {
        ".nojekyll": "",
        **{file.name: file.read_text(encoding="utf-8") for file in copied},
        **dict(site.files()),
    }


class _Site:
    def __init__(
        self,
        boards: Sequence[Board],
        methods: Sequence[MethodCard],
        suite: SuiteReport | None,
        studies: Sequence[Study],
    ) -> None:
        self._suite, self._cards = suite, {method.name: method for method in methods}
        self._sections: list[_Section] = []
        for board, study in zip_longest(boards, studies):
            key = f"board-{file_name(f'{board.dataset}-{board.protocol}-{board.reference}')}"
            if any(section.key == key for section in self._sections):
                key += f"-{len(self._sections)}"
            marks = {row.method: list(marks_of(row, self._cards[row.method])) for row in board.rows}
            is_front = not (suite or self._sections)
            self._sections.append(_Section(key, board, study or Study(), marks, is_front))
        # The leaders get the colours that are easiest to tell apart.
        ranked = [row.method for board in boards for row in board.ranked_rows]
        self._names = list(dict.fromkeys([*ranked, *self._cards]))
        self._styles = {name: Style.nth(index) for index, name in enumerate(self._names)}
        self._pages = {name: f"method-{file_name(name)}.html" for name in self._names}
        if self._names and not (boards or suite):
            self._pages[self._names[0]] = _FRONT
        self._environment = self._make_environment(set(ranked))

    def files(self) -> Iterator[tuple[str, str]]:
        first = self._sections[0] if self._sections else None
        for section in self._sections:
            facts = {"board": section.board, "data": self._page_data(section)}
            for view in section.views:
                yield section.page(view), self._render(view, section, **facts)
            yield from board_scripts(section.key, section.board, section.study.analysis)
        if self._suite:
            yield _FRONT, self._render("suite", first)
        if len(self._sections) > 1:
            yield "overview.html", self._render("overview", first)
        if first:
            yield "methods.html", self._render("methods", first)
        for name, card in self._cards.items():
            yield self._pages[name], self._render("method", first, card=card)

    def _render(self, view: str, section: _Section | None, **facts: Any) -> str:
        template = self._environment.get_template(f"{view}.html")
        return template.render({"view": view, "section": section, "board": None, **facts})

    def _make_environment(self, ranked: set[str]) -> jinja2.Environment:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("faunabench.reports"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters |= {
            "public": text.without_folders,
            "figure": text.figure,
            "p_value": text.p_value,
            "by_cause": text.by_cause,
            "thousands": "{:,}".format,
            "curves": self._curves,
            "measured": partial(_filled, has_figure=lambda cell: not cell.missing),
            "published": partial(_filled, has_figure=lambda cell: cell.published is not None),
            "fields": vars,
        }
        environment.globals |= {
            "sections": self._sections,
            "suite": self._suite,
            "names": self._names,
            "ranked": ranked,
            "cards": self._cards,
            "styles": self._styles,
            "pages": self._pages,
            "meanings": MEANINGS,
            "command": text.command,
        }
        return environment

    def _page_data(self, section: _Section) -> dict[str, Any]:
        """What every page of a board needs at once."""
        board = section.board
        methods = [
            {
                "name": row.method,
                "page": self._pages[row.method],
                **vars(self._styles[row.method]),
                "scores": {metric: each.value for metric, each in row.metrics.items()},
                "ms": row.ms_per_frame,
                "hardware": row.hardware,
                "true_boxes": row.uses_true_boxes,
                "warnings": [mark.label for mark in section.marks[row.method] if mark.taints],
            }
            for row in board.ranked_rows
        ]
        return {
            "key": section.key,
            "viewer": section.page("viewer") if section.study.analysis else None,
            "metrics": board.metrics,
            "methods": methods,
            "prompted": board.reference != "none",
            "clips": board.clips,
            "videos": board.videos,
            "alpha": ALPHA,
        }

    def _curves(self, table: Table) -> dict[str, Any]:
        """The columns of a suite's figure that we measured."""
        curves, used = list[dict[str, Any]](), list[Style]()
        for name, cells in zip(table.columns, zip(*table.cells, strict=True), strict=False):
            if method := next((cell.method for cell in cells if not cell.missing), None):
                style = self._styles.get(method, Style.nth(len(curves)))
                scores = [list(vars(cell.ours).values()) for cell in cells]
                variant = used.count(style)
                curves.append({"name": name, "scores": scores, "variant": variant, **vars(style)})
                used.append(style)
        return {"x": table.rows, "curves": curves}


def _filled(table: Table, has_figure: Callable[[Cell], bool]) -> Table:
    """The table without the rows and columns that have no figure."""
    rows = [index for index, cells in enumerate(table.cells) if any(map(has_figure, cells))]
    columns = [
        index
        for index, cells in enumerate(zip(*table.cells, strict=True))
        if any(map(has_figure, cells))
    ]
    return replace(
        table,
        rows=[table.rows[row] for row in rows],
        columns=[table.columns[column] for column in columns],
        cells=[[table.cells[row][column] for column in columns] for row in rows],
    )
