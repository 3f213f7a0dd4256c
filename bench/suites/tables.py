"""Filling a table in: our figure, or why there is none, beside the published one."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from faunabench.bench.scoring.results import Cell, Estimate, Table
from faunabench.bench.suites.layout import Layout
from faunabench.bench.suites.records import Line, PublishedTable, Query, TableRecord


def fill(
    name: str,
    record: TableRecord,
    layout: Layout,
    published: PublishedTable,
    measure: Callable[[Query], Cell],
) -> Table:
    """Measure each cell, a column at a time. An average comes after the lines that it covers."""
    cells: dict[tuple[Line, Line], Cell] = {}
    for column in layout.columns:
        for row in layout.rows:
            if row.average:
                cell = _mean([cells[each, column] for each in layout.rows if not each.average])
            elif column.average:
                cell = _mean([cells[row, each] for each in layout.columns if not each.average])
            else:
                cell = measure(layout.query(row, column))
            cells[row, column] = replace(cell, published=published.figure(row.label, column.label))
    rows = layout.rows
    if record.extremes is not None:
        ours = {row: [cells[row, column].ours.value for column in layout.columns] for row in rows}
        kept = _extremes({row: each for row, each in ours.items() if row.each}, record.extremes)
        rows = [row for row in rows if not row.each or row in kept or row.label in published.rows]
    return Table(
        name=name,
        title=record.title,
        note=record.note,
        curves=record.curves,
        rows=[row.label for row in rows],
        columns=[column.label for column in layout.columns],
        cells=[[cells[row, column] for column in layout.columns] for row in rows],
    )


def _mean(cells: list[Cell]) -> Cell:
    values = [cell.ours.value for cell in cells if cell.ours.value is not None]
    if not cells or len(values) < len(cells):
        return Cell(missing="an average needs all the figures that it covers")
    return Cell(
        ours=Estimate(float(np.mean(values))),
        dataset=cells[0].dataset,
        metric=cells[0].metric,
        incomplete=any(cell.incomplete for cell in cells),
    )


def _extremes(scores: dict[Line, list[float | None]], count: int) -> list[Line]:
    """The rows with the lowest and the highest means."""
    measured = {row: [x for x in each if x is not None] for row, each in scores.items()}
    order = sorted(filter(measured.get, measured), key=lambda row: np.mean(measured[row]))
    return order[:count] + order[-count:]
