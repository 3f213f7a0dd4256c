"""The commands that work on finished runs."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import faunabench
from faunabench.bench.cli.options import EXIT_FAILED

if TYPE_CHECKING:
    from faunabench.bench.workflows.compare import Change

app = typer.Typer()

MovedData = Annotated[
    list[str] | None, typer.Option(help="Where a run's data is, if it has moved; may be repeated.")
]


@app.command()
def report(
    runs: Annotated[list[Path], typer.Argument(help="Folders that `bench run` wrote.")],
    out: Annotated[
        Path | None, typer.Option(help="The folder to write. One run is rebuilt in place.")
    ] = None,
    dataset: MovedData = None,
    publish_media: Annotated[
        bool, typer.Option("--publish-media", help="Put the footage in the site's folder.")
    ] = False,
) -> None:
    """Rebuild the leaderboard from stored predictions, merging runs."""
    from faunabench.bench.cli import suites, terminal

    result = faunabench.report(
        runs,
        out,
        datasets=dataset or (),
        publish_media=publish_media,
        progress=terminal.TerminalProgress(),
    )
    if result.suite:
        suites.show_suite(result.suite)
    terminal.show_run(result)


@app.command()
def compare(
    baseline: Annotated[Path, typer.Argument(help="A folder that `bench run` wrote.")],
    candidate: Annotated[Path | None, typer.Argument(help="Another. Default: the same.")] = None,
    methods: Annotated[
        list[str] | None, typer.Option(help="Only these of the candidate, with commas.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(help="The baseline's method. Default: that of the same name.")
    ] = None,
    metric: Annotated[str | None, typer.Option(help="Default: the one that ranks.")] = None,
    tolerance: Annotated[float, typer.Option(help="A fall of so many points may pass.")] = 0,
    dataset: MovedData = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the changes as JSON.")] = False,
) -> None:
    """Test two runs or methods against each other. Exits with 1 on a significant regression."""
    changes = faunabench.compare(
        baseline,
        candidate,
        methods=methods or (),
        against=against,
        metric=metric,
        tolerance=tolerance,
        datasets=dataset or (),
    )
    if as_json:
        print(json.dumps([asdict(change) for change in changes], indent=1))
    else:
        _show_changes(changes)
    if any(change.regressed for change in changes):
        raise typer.Exit(EXIT_FAILED)
    if all(change.p is None for change in changes):
        raise faunabench.InputError("nothing was tested, as a test needs three source videos")


def _show_changes(changes: list[Change]) -> None:
    from faunabench.bench.cli import terminal

    for board, metric in dict.fromkeys((each.board, each.metric) for each in changes):
        terminal.say(f"\n{board}, {metric}", "bold")
        lines = [
            (
                *(each.method, each.baseline, _outcome(each)),
                *map(terminal.figure, (each.before, each.after)),
                "-" if each.difference is None else f"{each.difference:+.1f}",
                "-" if each.p_adjusted is None else f"{each.p_adjusted:.3g}",
            )
            for each in changes
            if each.board == board
        ]
        headings = "method", "against", "outcome", "before", "after", "change", "corrected p"
        terminal.show_table(headings, lines, names=3)
    worse = ", ".join(dict.fromkeys(each.method for each in changes if each.regressed))
    terminal.say(f"Regressed: {worse}." if worse else "No significant regression.", "bold")


def _outcome(change: Change) -> str:
    if change.difference is None:
        return "NO LONGER RUNS"
    if change.regressed:
        return "WORSE"
    if change.significant:
        return "better" if change.difference > 0 else "worse, within the tolerance"
    return "untested" if change.p is None else "tied"
