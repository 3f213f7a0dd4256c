"""The `bench data` commands."""

from pathlib import Path
from typing import Annotated

import typer

import faunabench
from faunabench.bench.cli import authors
from faunabench.bench.cli.options import EXIT_BAD_INPUT, parse_settings

app = typer.Typer(help="List, fetch, check and export datasets.", no_args_is_help=True)


@app.command("list")
def data_list() -> None:
    """List the datasets and where they are."""
    from faunabench.bench.cli import terminal

    for status in faunabench.list_datasets():
        record = status.record
        terminal.say(f"{record.name}: {record.description}", "bold")
        if status.present:
            terminal.say(f"  {status.folder}\n  splits: {', '.join(status.splits)}")
        elif record.synthetic:
            terminal.say("  not here yet: generated on first use")
        else:
            by_hand = "" if record.downloads else " says what to fetch by hand"
            terminal.say(f"  not here yet: `bench data get {record.name}`{by_hand}")


@app.command("get")
def data_get(
    name: Annotated[str, typer.Argument(help="As `bench data list` gives it.")],
    out: Annotated[Path | None, typer.Option(help="A folder, if not the cache.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="For synthetic: seed, clips, frames, width, height."
        ),
    ] = None,
) -> None:
    """Download a dataset from its publishers, or generate the synthetic one."""
    from faunabench.bench.cli import terminal
    from faunabench.bench.cli.advice import command_line

    progress = terminal.TerminalProgress()
    folder = faunabench.get_dataset(name, out, settings=parse_settings(settings), progress=progress)
    source = command_line([folder]) if out or settings else name
    terminal.say(f"Ready. To see what it holds: bench data check {source}")
    terminal.say(f"To score trackers on its clips: bench run --methods all --dataset {source}")


@app.command("check")
def data_check(
    dataset: Annotated[str, typer.Argument(help="A name, a folder or a file of labels.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")] = Path("data-check"),
    split: Annotated[str | None, typer.Option(help="Only this split.")] = None,
) -> None:
    """Validate a copy of a dataset, count what it holds, and draw its labels on sample frames."""
    from faunabench.bench.cli import data_report, terminal

    report = faunabench.check_dataset(
        dataset, out, split=split, progress=terminal.TerminalProgress()
    )
    data_report.show(report, out)
    if not report.usable:
        raise typer.Exit(EXIT_BAD_INPUT)


app.command("export")(authors.data_export)
