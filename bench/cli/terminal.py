"""Printing. Markup is off throughout, so that users' names stay text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table

from faunabench.bench.runtime.progress import Advance, Progress
from faunabench.bench.scoring.results import NO_BOXES
from faunabench.bench.tracking.excuses import grouped_excuses

if TYPE_CHECKING:
    from faunabench.bench.scoring.results import Board, Estimate, Row
    from faunabench.bench.workflows.check import CheckReport
    from faunabench.bench.workflows.methods import MethodStatus
    from faunabench.bench.workflows.publishing import Run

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
        endless = total is None
        with progress.Progress(
            *columns,
            console=_console,
            refresh_per_second=4,
            transient=endless,
            disable=endless and not _console.is_terminal,  # It would leave an empty line in a log.
        ) as bars:
            bar = bars.add_task(description, total=total)
            yield lambda amount: bars.advance(bar, amount)
            bars.update(bar, completed=total)


def show_run(run: Run, methods: Sequence[str] = (), settings: Sequence[str] = ()) -> None:
    """Each board's ranking, where the files are, and what to do next.

    Args:
        methods: As given to `--methods`.
        settings: As given to `--set`.
    """
    from faunabench.bench.cli.advice import advice

    if not (run.boards or run.suite):
        return
    for board in () if run.suite else run.boards:
        _show_board(board)
    say(f"\nSummary:     {run.summary}\nLeaderboard: {run.page}")
    if not run.suite and all(board.synthetic for board in run.boards):
        say("\nThese clips are synthetic. For scores on real animals, run:")
        say("  bench data get badja\n  bench run --methods all --dataset badja")
    for line in () if run.suite else advice(run.boards, methods, settings):
        say(line)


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
    excuses = ((x.name, x.cause or "", x.remedy or "") for x in statuses if not x.ready)
    for line in grouped_excuses(excuses):
        say(line)


def show_check(report: CheckReport) -> None:
    """A line for each finding, then the outcome."""
    words = {"ok": "ok", "mistake": "MISTAKE", "unclear": "cannot tell"}
    table = _table("check", "result", "detail")
    for each in report.findings:
        name = f"{each.check.mistake}: " * (each.verdict == "mistake")
        table.add_row(each.check.subject, words[each.verdict], name + each.detail)
    _console.print(table)
    unclear = [each.check.subject for each in report.findings if each.verdict == "unclear"]
    if report.mistakes:
        mistakes = ", ".join(each.check.mistake for each in report.mistakes)
        say(f"Found in {report.method}: {mistakes}.", "bold")
    else:
        aside = f" Not settled: {', '.join(unclear)}." if unclear else ""
        say(f"{report.method} passes: no mistake was found.{aside}", "bold")


def _table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table


def _show_board(board: Board) -> None:
    say(f"\n{board.title}{' · SYNTHETIC CLIPS' * board.synthetic}", "bold")
    say(f"clips: {board.clips:,}, source videos: {board.videos:,}, scored points: {board.points:,}")
    ranking = [
        (
            f"{row.rank}{'=' * bool(row.tied_with_leader)}",
            *_cells(board, row, row.metrics),
            figure(row.ms_per_frame),
        )
        for row in board.ranked_rows
    ]
    show_table(("#", "method", *_headings(board), "ms/fr"), ranking, names=2)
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
    if board.common_keypoints:
        say(f"\nOn the keypoints that these methods all cover: {', '.join(board.common_keypoints)}")
        lines = [_cells(board, *each) for each in board.common_scores]
        show_table(("method", *_headings(board)), lines, names=1)
    if board.unavailable_rows:
        say(f"Could not run: {', '.join(row.method for row in board.unavailable_rows)}")


def _shown_metrics(board: Board) -> list[str]:
    """For a terminal's width, AP's variants only where AP ranks, and few thresholds there."""
    if board.metrics[0] == "ap":
        return board.metrics[:6]
    return [metric for metric in board.metrics if metric not in ("ap50", "ap75", "ar")]


def _headings(board: Board) -> list[str]:
    first, *others = _shown_metrics(board)
    return [first, *(metric.removeprefix("pck@" * (first != "ap")) for metric in others)]


def show_table(headings: Sequence[str], lines: Sequence[Sequence[str]], names: int) -> None:
    """So many columns of names, then columns of figures."""
    table = _table(*headings)
    for column in table.columns[names:]:
        column.justify = "right"
    for line in lines:
        table.add_row(*line)
    _console.print(table)


def _cells(board: Board, row: Row, scores: dict[str, Estimate]) -> list[str]:
    """The name, with what sets the row apart, and the scores, of which the first ranks."""
    boxes = "TRUE BOXES" if row.uses_true_boxes else f"boxes: {row.boxes}"
    marks = [boxes] * (row.boxes != NO_BOXES) + ["submitted"] * row.submitted
    name = f"{row.method}{'*' * bool(row.failures)}" + "".join(f" ({mark})" for mark in marks)
    first = scores[board.metrics[0]]
    interval = "" if first.low is None else f" [{first.low:.0f},{first.high:3.0f}]"
    leading, *others = (figure(scores[metric].value) for metric in _shown_metrics(board))
    return [name, leading + interval, *others]


def figure(value: float | None) -> str:
    """To one decimal, or a dash."""
    return "-" if value is None else f"{value:.1f}"
