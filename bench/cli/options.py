"""Options that several commands share."""

from typing import Annotated

import typer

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
