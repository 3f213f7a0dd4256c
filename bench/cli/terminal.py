"""Printing. Markup is off throughout, so that users' names stay text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table

from faunabench.bench.runtime.progress import Advance, Progress

if TYPE_CHECKING:
    from faunabench.bench.scoring.results import Board, Row
    from faunabench.bench.workflows.data import DatasetStatus
    from faunabench.bench.workflows.methods import MethodStatus
    from faunabench.bench.workflows.run import Run

_console = Console(markup=False, highlight=False, emoji=False)
if not _console.is_terminal:
    _console.width = 160


def say(text: str, style: str | None = None) -> None:
    """Print a line, leaving it to the terminal to wrap."""
    _console.print(text, style=style, soft_wrap=True)


class TerminalProgress(Progress):
    """Notes as lines, and stages as bars with the time left."""

    def note(self, text: str) -> None:
        say(text)

    @contextmanager
    def stage(self, description: str, total: float | None) -> Iterator[Advance]:
        from rich import progress

        columns = (
            progress.TextColumn("{task.description:<22}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(elapsed_when_finished=True),
        )
        with progress.Progress(
            *columns, console=_console, refresh_per_second=4, transient=total is None
        ) as bars:
            bar = bars.add_task(description, total=total)
            yield lambda amount: bars.advance(bar, amount)
            bars.update(bar, completed=total)


def show_run(run: Run) -> None:
    """Each board's ranking, and where the files are."""
    if not run.boards:
        return
    for board in run.boards:
        _show_board(board)
    say(f"\nSummary:     {run.summary}\nLeaderboard: {run.page}")
    if all(board.synthetic for board in run.boards):
        say("\nThese clips are synthetic. For scores on real animals, run:")
        say("  bench data get badja\n  bench run --methods all --dataset badja")


def show_methods(statuses: Sequence[MethodStatus]) -> None:
    """A line for each method, then the remedy for each that is not ready."""
    table = _table("method", "kind", "licence", "status")
    for status in statuses:
        download = f", downloads {status.download_megabytes:.0f} MB" * bool(
            status.download_megabytes
        )
        state = f"ready{download}" if status.ready else "not ready"
        table.add_row(status.name, status.record.kind, status.licence, state)
    _console.print(table)
    for status in statuses:
        if not status.ready:
            say(f"{status.name}: {status.cause}. {status.remedy}")


def show_datasets(statuses: Sequence[DatasetStatus]) -> None:
    """Each dataset, and its folder or how to get it."""
    for status in statuses:
        record = status.record
        absent = "generated on first use" if record.synthetic else f"bench data get {record.name}"
        say(f"{record.name}: {record.description}", "bold")
        say(f"  {status.folder if status.present else f'not here yet: {absent}'}")


def _table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table


def _show_board(board: Board) -> None:
    say(f"\n{board.title}{' · SYNTHETIC CLIPS' * board.synthetic}", "bold")
    say(f"clips: {board.clips:,}, source videos: {board.videos:,}, scored points: {board.points:,}")
    others = [metric.removeprefix("pck@") for metric in board.metrics[1:]]
    table = _table("#", "method", board.metrics[0], *others, "ms/fr")
    for column in table.columns[2:]:
        column.justify = "right"
    for row in board.ranked_rows:
        table.add_row(*_cells(row, board.metrics))
    _console.print(table)
    say(board.verdict, "bold")
    if any(row.tied_with_leader for row in board.rows):
        say("Brackets give 95% intervals; = marks methods that cannot be told from the leader.")
    for note in board.notes:
        say(note)
    for row in board.ranked_rows:
        if row.failures:
            say(
                f"* {row.method} failed on {len(row.failures)} of {row.clips} clips, counted wrong."
            )
    if board.unavailable_rows:
        say(f"Could not run (see above): {', '.join(row.method for row in board.unavailable_rows)}")


def _cells(row: Row, metrics: list[str]) -> list[str]:
    first, *others = (row.metrics[metric] for metric in metrics)
    interval = "" if first.low is None else f" [{first.low:.0f},{first.high:3.0f}]"
    return [
        f"{row.rank}{'=' * bool(row.tied_with_leader)}",
        f"{row.method}{'*' * bool(row.failures)}",
        f"{first.value:.1f}{interval}",
        *(f"{each.value:.1f}" for each in others),
        "-" if row.ms_per_frame is None else f"{row.ms_per_frame:.1f}",
    ]
