"""Printing what `bench data check` found."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple, fields
from pathlib import Path

from faunabench.bench.cli.terminal import say, show_table
from faunabench.bench.datasets.census import Census
from faunabench.bench.formats.problems import Problem
from faunabench.bench.workflows.data_check import DatasetReport

_EXAMPLES = 3


def show(report: DatasetReport, out: Path) -> None:
    """The statistics, then the problems, then the outcome."""
    census = report.census
    say(f"\n{report.name}, split {report.split} (this copy has {', '.join(report.splits)})", "bold")
    rows = [("here", *astuple(census.counts))]
    if report.published:
        rows.append(("published, in all", *astuple(report.published)))
    _show_table(("", *(each.name for each in fields(census.counts))), rows)
    say(f"Source videos or stills: {census.videos:,}.")
    say(f"Instances with a box but no keypoint: {census.without_keypoints:,}.")
    for note in report.notes:
        say(note)
    _show_distributions(census)
    _show_problems(report.problems)
    if report.samples:
        say(f"\nLabels on sample frames (left blue, right red, hidden hollow): {report.samples}")
    say(f"Full lists: {out / 'problems.csv'}, {out / 'statistics.json'}")
    errors = sum(problem.fatal for problem in report.problems)
    outcome = "can be used" if report.usable else "must be repaired"
    say(f"Errors: {errors:,}. Warnings: {len(report.problems) - errors:,}. It {outcome}.", "bold")


def _show_distributions(census: Census) -> None:
    columns = ("species", "family", "instances", "easy", "hard")
    graded = any(each.easy or each.hard for each in census.species)
    shown = len(columns) if graded else columns.index("easy")
    _show_table(columns[:shown], [astuple(each)[:shown] for each in census.species], 2)
    _show_table(("animals in a frame", "frames", "instances"), map(astuple, census.crowding))


def _show_problems(problems: Sequence[Problem]) -> None:
    kinds = defaultdict(list)
    for problem in problems:
        kinds[problem.fatal, problem.cause].append(problem)
    for (fatal, _), alike in kinds.items():
        say("")
        for problem in alike[:_EXAMPLES]:
            say(f"{'ERROR' if fatal else 'Warning'}: {problem}")
        if len(alike) > _EXAMPLES:
            say(f"  and {len(alike) - _EXAMPLES:,} more like these")


def _show_table(
    headings: Sequence[str], rows: Iterable[Sequence[str | int | None]], names: int = 1
) -> None:
    show_table(headings, [[_cell(value) for value in row] for row in rows], names)


def _cell(value: str | int | None) -> str:
    return f"{value:,}" if isinstance(value, int) else value or "-"
