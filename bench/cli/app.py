"""The commands. Each imports its workflow only when called, which keeps `--help` quick."""

import atexit
import gc
import io
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import faunabench
from faunabench.bench.cli import authors, data, reports, tracking, training
from faunabench.bench.cli.options import (
    BOXES_HELP,
    EXIT_BAD_INPUT,
    EXIT_FAILED,
    Device,
    DryRun,
    Limit,
    Method,
    Precision,
    Runtime,
    Settings,
    Split,
    parse_settings,
)

app = typer.Typer(
    help="Benchmark animal keypoint trackers, and run them on your own videos.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(data.app, name="data")


@app.command()
def run(
    methods: Annotated[
        list[str] | None,
        typer.Option(help="all (the default), or names, file.py:Class and file.yaml, with commas."),
    ] = None,
    dataset: Annotated[
        list[str] | None,
        typer.Option(help="A name or a folder; may be repeated. Default: generated clips."),
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder to write.")] = Path("results"),
    protocol: Annotated[
        list[str] | None,
        typer.Option(
            help="standard (the default), squashed, badja-cotracker, single-frame or tracking; "
            "may be repeated."
        ),
    ] = None,
    reference: Annotated[
        list[str] | None,
        typer.Option(help="The prompted frame: first, middle or each; may be repeated."),
    ] = None,
    suite: Annotated[
        str | None, typer.Option(help="A paper's tables: promptable-apt, aptv2, or a YAML file.")
    ] = None,
    table: Annotated[
        list[str] | None, typer.Option(help="Only these tables of the suite, with commas.")
    ] = None,
    split: Split = None,
    limit: Limit = None,
    midpoint: Annotated[
        list[str] | None,
        typer.Option(metavar="A:B", help="Also track the point midway between two keypoints."),
    ] = None,
    boxes: Annotated[list[str] | None, typer.Option(help=f"{BOXES_HELP} May be repeated.")] = None,
    holdout: Annotated[
        str | None, typer.Option(help="family: score each with models trained without it.")
    ] = None,
    train_on: Annotated[
        list[str] | None, typer.Option(help="A further dataset to train on; may be repeated.")
    ] = None,
    trust_predictions: Annotated[
        bool, typer.Option("--trust-predictions", help="Let predictions stand as the truth.")
    ] = False,
    publish_media: Annotated[
        bool, typer.Option("--publish-media", help="Put the footage into the site itself.")
    ] = False,
    settings: Settings = None,
    device: Device = "auto",
    precision: Precision = "auto",
    runtime: Runtime = "auto",
    workers: Annotated[
        int | None, typer.Option(help="So many processes share the cores, or take a GPU each.")
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Work on this Ray cluster.")
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Track, score, print the ranking and write the leaderboard."""
    from faunabench.bench.cli import suites, terminal

    options: dict[str, Any] = {
        "split": split,
        "limit": limit,
        "publish_media": publish_media,
        "train_on": train_on or (),
        "settings": parse_settings(settings),
        "device": device,
        "precision": precision,
        "runtime": runtime,
        "workers": workers,
        "ray": ray,
        "dry_run": dry_run,
        "progress": terminal.TerminalProgress(),
    }
    if suite is None:
        if table:
            raise typer.BadParameter("it needs --suite", param_hint="--table")
        result = faunabench.run(
            methods or "all",
            dataset or "synthetic",
            out,
            protocols=protocol or "standard",
            references=reference or None,
            holdout=holdout,
            trust_predictions=trust_predictions,
            midpoints=midpoint or (),
            boxes=boxes,
            **options,
        )
    else:
        if (
            protocol
            or reference
            or midpoint
            or holdout
            or trust_predictions
            or len(boxes or ()) > 1
        ):
            raise typer.BadParameter(
                "it takes one --boxes at most, and none of --protocol, --reference, --midpoint, "
                "--holdout and --trust-predictions",
                param_hint="--suite",
            )
        options |= {"tables": table or (), "methods": methods or "all", "boxes": boxes and boxes[0]}
        result = faunabench.run_suite(suite, dataset or (), out, **options)
    if result.suite:
        suites.show_suite(result.suite)
    for board in () if result.suite else result.boards:
        training.show_families(board)
    terminal.show_run(result, methods or (), settings or ())
    if not result.complete:
        raise typer.Exit(EXIT_FAILED)


app.add_typer(tracking.app)
app.add_typer(training.app)
app.add_typer(reports.app)


@app.command()
def methods(
    as_json: Annotated[bool, typer.Option("--json", help="Print the full records.")] = False,
) -> None:
    """List the methods and whether each can run."""
    from faunabench.bench.cli import terminal

    statuses = faunabench.list_methods()
    if as_json:
        print(json.dumps([asdict(status) for status in statuses], indent=1))
    else:
        terminal.show_methods(statuses)


@app.command()
def setup(
    method: Method,
    source: Annotated[Path | None, typer.Option(help="Your checkout of its code.")] = None,
    python: Annotated[Path | None, typer.Option(help="An interpreter to run it under.")] = None,
    weights: Annotated[Path | None, typer.Option(help="Your own copy of its weights.")] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Forget those paths.")] = False,
) -> None:
    """Get a method ready: remember where its code is, and download its weights."""
    from faunabench.bench.cli import terminal

    if forget:
        if source or python or weights:
            raise typer.BadParameter("it takes no paths", param_hint="--forget")
        faunabench.forget(method)
        terminal.say(f"Forgot the setup of {method}.")
        return
    progress = terminal.TerminalProgress()
    chosen = faunabench.setup(
        method, source=source, python=python, weights=weights, progress=progress
    )
    for name, path in asdict(chosen).items():
        if path:
            terminal.say(f"{name}: {path}")
    terminal.say(f"{method} is ready.")


app.command()(authors.new_adapter)
app.command()(authors.check)
app.command()(authors.submit)


def main() -> None:
    """Run a command, turning the errors meant for users into a message and an exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output on Windows has a code page that lacks most characters.
        sys.stdout.reconfigure(errors="replace")
    # Searching every library's objects for cycles would be a tenth of a short command's time.
    atexit.register(gc.freeze)
    try:
        app()
    except (faunabench.InputError, faunabench.TrackerError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(EXIT_FAILED if isinstance(error, faunabench.TrackerError) else EXIT_BAD_INPUT)
