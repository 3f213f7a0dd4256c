"""The commands for a lab's own videos."""

from pathlib import Path
from typing import Annotated

import typer

import faunabench
from faunabench.bench.cli.options import Boxes, Device, Precision, Runtime, Settings, parse_settings
from faunabench.bench.workflows import DEFAULT_METHOD

app = typer.Typer()


@app.command()
def track(
    video: Annotated[Path, typer.Argument(help="A video, or a folder of images.")],
    prompt: Annotated[Path, typer.Option(help="A CSV of frame,keypoint,x,y.")],
    out: Annotated[Path, typer.Option(help="The CSV of tracks to write.")],
    method: Annotated[str, typer.Option(help="As `bench methods` lists it.")] = DEFAULT_METHOD,
    boxes: Boxes = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the output.")] = False,
    settings: Settings = None,
    device: Device = "auto",
    precision: Precision = "auto",
    runtime: Runtime = "auto",
) -> None:
    """Follow marked keypoints through your own video."""
    from faunabench.bench.cli import terminal

    tracks = faunabench.track(
        video,
        prompt,
        out,
        method=method,
        boxes=boxes,
        overwrite=overwrite,
        settings=parse_settings(settings),
        device=device,
        precision=precision,
        runtime=runtime,
        progress=terminal.TerminalProgress(),
    )
    terminal.say(f"Wrote {len(tracks):,} frames to {out}")
