"""The commands for the authors of methods."""

from pathlib import Path
from typing import Annotated

import typer

import faunabench
from faunabench.bench.cli import options

_DATASET_HELP = "A name or a folder."
_Trust = Annotated[
    bool, typer.Option("--trust-predictions", help="Take the dataset's predictions as its truth.")
]


def new_adapter(
    name: Annotated[str, typer.Argument(help="The tracker's name; NAME.py is written.")],
    out: Annotated[Path, typer.Option(help="The folder to write it in.")] = Path(),
) -> None:
    """Write a working tracker to start from."""
    from faunabench.bench.cli import terminal
    from faunabench.bench.cli.advice import command_line

    method = faunabench.new_adapter(name, out)
    terminal.say(f"Wrote {method.rpartition(':')[0]}. Put your model in it, then run:")
    quoted = command_line([method])
    terminal.say(f"  bench check {quoted}\n  bench run --methods {quoted},static")


def check(
    method: options.Method,
    settings: options.Settings = None,
    device: options.Device = "auto",
    precision: options.Precision = "auto",
    runtime: options.Runtime = "auto",
) -> None:
    """Run a method on clips whose motion is known, and name any mistake in its adapter."""
    from faunabench.bench.cli import terminal

    report = faunabench.check(
        method,
        settings=options.parse_settings(settings),
        device=device,
        precision=precision,
        runtime=runtime,
        progress=terminal.TerminalProgress(),
    )
    terminal.show_check(report)
    if report.mistakes:
        raise typer.Exit(options.EXIT_FAILED)


def submit(
    file: Annotated[Path, typer.Argument(help="A predictions CSV, or COCO results JSON.")],
    name: Annotated[str, typer.Option(help="The row's name.")],
    dataset: Annotated[str, typer.Option(help=_DATASET_HELP)] = "synthetic",
    out: Annotated[Path, typer.Option(help="A run's folder, or a new one.")] = Path("results"),
    protocol: options.Protocol = "standard",
    reference: options.Reference = "first",
    split: options.Split = None,
    limit: options.Limit = None,
    trust_predictions: _Trust = False,
    boxes: Annotated[
        str, typer.Option(help="Where its boxes came from: none, truth, or your own words.")
    ] = "none",
    description: Annotated[str, typer.Option(help="A line for the site.")] = "",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a submission of this name.")
    ] = False,
) -> None:
    """Score predictions made elsewhere, and add them to a leaderboard."""
    from faunabench.bench.cli import terminal

    result = faunabench.submit(
        file,
        name,
        dataset,
        out,
        protocol=protocol,
        reference=reference,
        split=split,
        limit=limit,
        trust_predictions=trust_predictions,
        boxes=boxes,
        description=description,
        overwrite=overwrite,
        progress=terminal.TerminalProgress(),
    )
    terminal.show_run(result)
    rows = (row for board in result.boards for row in board.rows)
    if any(row.failures for row in rows if row.method == name.strip()):
        raise typer.Exit(options.EXIT_FAILED)


def data_export(
    dataset: Annotated[str, typer.Argument(help=_DATASET_HELP)],
    out: Annotated[Path, typer.Option(help="A new or empty folder.")],
    protocol: options.Protocol = "standard",
    reference: options.Reference = "first",
    split: options.Split = None,
    limit: options.Limit = None,
    trust_predictions: _Trust = False,
    pictures: Annotated[bool, typer.Option(help="Whether to write the frames too.")] = True,
) -> None:
    """Write a dataset's frames and prompts, without the answers, for `bench submit`."""
    from faunabench.bench.cli import terminal

    faunabench.export_dataset(
        dataset,
        out,
        protocol=protocol,
        reference=reference,
        split=split,
        limit=limit,
        trust_predictions=trust_predictions,
        pictures=pictures,
        progress=terminal.TerminalProgress(),
    )
    terminal.say(
        f"Wrote {out}. Fill in template.csv, or write COCO results for images.json, "
        "then run `bench submit` with the same dataset and options."
    )
