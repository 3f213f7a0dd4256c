"""The `bench data` commands, and what they print."""

from pathlib import Path
from typing import Annotated

import typer

import faunabench
from faunabench.bench.cli import authors
from faunabench.bench.cli.options import parse_settings

app = typer.Typer(help="List, fetch and export datasets.", no_args_is_help=True)


@app.command("list")
def data_list() -> None:
    """List the datasets and where they are."""
    from faunabench.bench.cli import terminal

    for status in faunabench.list_datasets():
        record = status.record
        absent = "generated on first use" if record.synthetic else f"bench data get {record.name}"
        terminal.say(f"{record.name}: {record.description}", "bold")
        terminal.say(f"  {status.folder if status.present else f'not here yet: {absent}'}")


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

    progress = terminal.TerminalProgress()
    folder = faunabench.get_dataset(name, out, settings=parse_settings(settings), progress=progress)
    source = f'"{folder}"' if out or settings else name
    terminal.say(f"Ready. Next: bench run --methods all --dataset {source}")


app.command("export")(authors.data_export)
