"""The command that trains, and printing what was left out of training."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import faunabench
from faunabench.bench.cli.options import (
    Device,
    DryRun,
    Method,
    Precision,
    Runtime,
    Settings,
    parse_settings,
)

if TYPE_CHECKING:
    from faunabench.bench.scoring.results import Board

app = typer.Typer()


@app.command()
def train(
    method: Method,
    dataset: Annotated[
        list[str] | None,
        typer.Option(help="A name or a folder; may be repeated. Default: generated clips."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A folder. Default: trained/METHOD.")] = None,
    split: Annotated[str | None, typer.Option(help="Default: train, or else all.")] = None,
    without: Annotated[str | None, typer.Option(help="A family to leave out.")] = None,
    preset: Annotated[str | None, typer.Option(help="Such as small, medium or paper.")] = None,
    seed: Annotated[int | None, typer.Option(help="Default: 0.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a training.")] = False,
    settings: Settings = None,
    device: Device = "auto",
    precision: Precision = "auto",
    runtime: Runtime = "auto",
    dry_run: DryRun = False,
) -> None:
    """Train a method on labelled clips or stills. Repeat the command to resume."""
    from faunabench.bench.cli import terminal

    trained = faunabench.train(
        method,
        dataset or "synthetic",
        out,
        split=split,
        without=without,
        preset=preset,
        seed=seed,
        overwrite=overwrite,
        settings=parse_settings(settings),
        device=device,
        precision=precision,
        runtime=runtime,
        dry_run=dry_run,
        progress=terminal.TerminalProgress(),
    )
    if trained is None:
        return
    lineage = trained.lineage
    lines = [
        (
            f"{each.number}{' (kept)' * (each.number == lineage.best)}",
            *("-" if x is None else f"{x:.4g}" for x in (each.loss, each.validation_loss)),
            terminal.figure(each.score),
        )
        for each in lineage.epochs
    ]
    terminal.show_table(("epoch", "loss", "validation loss", "validation score"), lines, names=1)
    terminal.say(f"Checkpoint: {trained.checkpoint}\nCurves:     {trained.page}")
    terminal.say(
        f"To use it, name the method {trained.record}"
        if trained.record
        else f"To use it, add --set checkpoint={trained.checkpoint}"
    )


def show_families(board: Board) -> None:
    """The matrix of each method that was scored by folds, at the board's ranking metric."""
    from faunabench.bench.cli import terminal

    for matrix in (each for each in board.families if each.metric == board.metrics[0]):
        terminal.say(
            f"\n{matrix.method} on unseen families: {board.title}, {matrix.metric}", "bold"
        )
        lines = [(label, *map(terminal.figure, values)) for label, values in matrix.lines]
        terminal.show_table(("", *matrix.families), lines, names=1)
