"""The commands for a lab's own videos."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import faunabench
from faunabench.bench.cli.options import (
    EXIT_FAILED,
    Boxes,
    Device,
    Precision,
    Runtime,
    Settings,
    parse_settings,
)
from faunabench.bench.workflows import DEFAULT_METHOD

app = typer.Typer()

_Method = Annotated[str, typer.Option(help="As `bench methods` lists it.")]
_PromptFrame = Annotated[int | None, typer.Option(help="Use only the marks on this frame.")]
_FORMATS = "csv, parquet, deeplabcut-csv, deeplabcut-h5, sleap, coco or poseinterface"


@app.command()
def prompt(
    video: Annotated[Path, typer.Argument(help="A video, or a folder of images.")],
    out: Annotated[
        Path | None, typer.Option(help="The prompt CSV. Default: NAME.prompt.csv beside the video.")
    ] = None,
    prompt: Annotated[Path | None, typer.Option(help="Marks or labels to start from.")] = None,
    prompt_frame: _PromptFrame = None,
    method: _Method = DEFAULT_METHOD,
    port: Annotated[int, typer.Option(help="0 takes any that is free.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the prompt CSV.")] = False,
    settings: Settings = None,
    device: Device = "auto",
    precision: Precision = "auto",
    runtime: Runtime = "auto",
) -> None:
    """Click keypoints on a local page, track them and correct them."""
    from faunabench.bench.cli import terminal

    page = faunabench.prompt_page(
        video,
        out,
        prompt=prompt,
        prompt_frame=prompt_frame,
        method=method,
        port=port,
        browser=browser,
        overwrite=overwrite,
        settings=parse_settings(settings),
        device=device,
        precision=precision,
        runtime=runtime,
        progress=terminal.TerminalProgress(),
    )
    with page as url, suppress(KeyboardInterrupt):
        terminal.say(f"Open {url}\nKeep that address to yourself. Stop with Ctrl+C.")
        while True:
            time.sleep(3600)


@app.command()
def track(
    videos: Annotated[
        list[Path], typer.Argument(help="Videos, folders of images, or a folder of videos.")
    ],
    out: Annotated[Path, typer.Option(help="The file of tracks; for several videos, a folder.")],
    prompt: Annotated[
        Path | None,
        typer.Option(
            help="A CSV of frame,keypoint,x,y, a file of labels, or a folder with a CSV for each "
            "video. Default: what `bench prompt` saved."
        ),
    ] = None,
    prompt_frame: _PromptFrame = None,
    method: _Method = DEFAULT_METHOD,
    first: Annotated[int | None, typer.Option(help="The first frame to track, from 0.")] = None,
    last: Annotated[int | None, typer.Option(help="The last frame to track.")] = None,
    format: Annotated[str | None, typer.Option(help=f"{_FORMATS}. Default: by suffix.")] = None,
    overlay: Annotated[
        Path | None, typer.Option(help="An MP4 that shows the tracks; or a folder.")
    ] = None,
    labeled_data: Annotated[
        Path | None, typer.Option(help="A DeepLabCut project, to whose labels frames are added.")
    ] = None,
    labeled_frames: Annotated[
        str, typer.Option(metavar="N,N", help="Which frames. Default: those that were prompted.")
    ] = "",
    boxes: Boxes = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the output.")] = False,
    settings: Settings = None,
    device: Device = "auto",
    precision: Precision = "auto",
    runtime: Runtime = "auto",
) -> None:
    """Follow marked keypoints through your own videos. Run it again to resume."""
    from faunabench.bench.cli import terminal

    outcomes = faunabench.track_videos(
        videos,
        prompt,
        out,
        method=method,
        first=first,
        last=last,
        prompt_frame=prompt_frame,
        format=format,
        overlay=overlay,
        labeled_data=labeled_data,
        labeled_frames=_numbers(labeled_frames),
        boxes=boxes,
        overwrite=overwrite,
        settings=parse_settings(settings),
        device=device,
        precision=precision,
        runtime=runtime,
        progress=terminal.TerminalProgress(),
    )
    if failed := [str(each.video) for each in outcomes if each.failure]:
        terminal.say(f"{len(failed)} of {len(outcomes)} failed: {', '.join(failed)}", "bold")
        raise typer.Exit(EXIT_FAILED)


def _numbers(text: str) -> list[int]:
    try:
        return [int(each) for each in text.replace(",", " ").split()]
    except ValueError:
        cause = f"write frame numbers with commas, not '{text}'"
        raise typer.BadParameter(cause, param_hint="--labeled-frames") from None
