"""Options that several commands share."""

from typing import Annotated

import typer

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2

Method = Annotated[str, typer.Argument(help="A name, file.py:Class or file.yaml.")]
Protocol = Annotated[str, typer.Option(help="standard, squashed or badja-cotracker.")]
Reference = Annotated[str, typer.Option(help="The prompted frame: first or middle.")]
Split = Annotated[str | None, typer.Option(help="Which clips of each dataset.")]
Limit = Annotated[int | None, typer.Option(help="Only the first so many clips.")]
BOXES_HELP = "For methods that use boxes: truth, a CSV file, or a method to track them with."
Boxes = Annotated[str | None, typer.Option(help=BOXES_HELP)]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only estimate the work.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]
Precision = Annotated[str, typer.Option(help="auto, fp32, bf16 or fp16.")]
Runtime = Annotated[str, typer.Option(help="auto, torch or openvino.")]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change a setting; METHOD:KEY=VALUE for one method only."
    ),
]


def parse_settings(assignments: list[str] | None) -> dict[str, str]:
    """Split each `key=value`."""
    settings = {}
    for assignment in assignments or []:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise typer.BadParameter(f"write KEY=VALUE, not '{assignment}'", param_hint="--set")
        settings[key.strip()] = value.strip()
    return settings
