"""Printing a suite's tables."""

from faunabench.bench.cli import terminal
from faunabench.bench.scoring.results import Cell, SuiteReport


def show_suite(suite: SuiteReport) -> None:
    """Each table with the published figures in brackets, then what is missing."""
    terminal.say(f"\n{suite.description}", "bold")
    terminal.say(f"Published figures are in brackets. {suite.legend}")
    for warning in suite.warnings:
        terminal.say(warning, "bold")
    for table in suite.tables:
        terminal.say(f"\n{table.heading}", "bold")
        if table.curves:
            terminal.say("Drawn on the leaderboard.")
            continue
        headings = [
            f"{column}\nours: {', '.join(datasets)}" if suite.stand_ins and datasets else column
            for column, datasets in zip(table.columns, table.datasets, strict=True)
        ]
        lines = [
            (row, *map(_text, cells)) for row, cells in zip(table.rows, table.cells, strict=True)
        ]
        terminal.show_table(("", *headings), lines, names=1)
    if suite.missing:
        terminal.say("Missing", "bold")
    for reason, tables in suite.missing.items():
        terminal.say(f"- {reason.rstrip('.')} ({', '.join(tables)})")


def _text(cell: Cell) -> str:
    published = "" if cell.published is None else f" ({cell.published:.1f})"
    return f"{terminal.figure(cell.ours.value)}{cell.marks}{published}"
