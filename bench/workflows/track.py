"""`bench track`: follow a prompt through the user's own video."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from faunabench.bench.core import Frames, InputError, Prompt, Task, TrackerError, Tracks
from faunabench.bench.core.errors import describe
from faunabench.bench.formats.prompt_csv import read_prompt
from faunabench.bench.formats.tracks_csv import write_tracks
from faunabench.bench.media.sources import open_frames
from faunabench.bench.runtime.devices import Compute, choose_compute
from faunabench.bench.runtime.files import check_writable
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.tracking.discovery import find_methods
from faunabench.bench.tracking.methods import apply_settings
from faunabench.bench.tracking.pipeline import run_task
from faunabench.bench.tracking.preparation import prepare
from faunabench.bench.workflows import DEFAULT_METHOD


def track(
    video: str | Path | np.ndarray | Frames,
    prompt: str | Path | Prompt,
    out: str | Path | None = None,
    *,
    method: str = DEFAULT_METHOD,
    overwrite: bool = False,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    precision: str = "auto",
    runtime: str = "auto",
    progress: Progress = SILENT,
) -> Tracks:
    """Track every frame. The arguments not listed here are those of `run`.

    Args:
        video: A video file, a folder of images, or (T, height, width, 3) uint8 RGB.
        prompt: A prompt CSV, or a Prompt.
        out: A tracks CSV to write.
        method: One name, `file.py:Class` or `file.yaml`.
        overwrite: Whether `out` may be replaced.

    Raises:
        InputError: For bad input, or a method that cannot run.
        TrackerError: If the method fails on the video.
    """
    if method.lower() == "all":
        raise InputError("name one method to track with")
    (selected,) = apply_settings(find_methods([method]), settings or {})
    if out is not None:
        inputs = [Path(each) for each in (video, prompt) if isinstance(each, str | Path)]
        _check_destination(Path(out), inputs, overwrite)
    marks = prompt if isinstance(prompt, Prompt) else read_prompt(Path(prompt))
    frames = open_frames(video, progress)
    _check_fit(marks, frames, "the prompt" if isinstance(prompt, Prompt) else str(prompt))

    compute = choose_compute(device, precision, runtime) if selected.uses_torch else Compute()
    tracker = prepare(selected, compute, progress, named=True).load()
    with progress.stage(selected.name, len(frames)) as advance:
        try:
            tracks = run_task(tracker, selected.record.needs, Task(frames, marks), advance).tracks
        except InputError:
            raise
        except Exception as error:
            raise TrackerError(f"{selected.name} failed: {describe(error)}") from error
    if out is not None:
        write_tracks(Path(out), tracks, marks)
    return tracks


def _check_destination(out: Path, inputs: list[Path], overwrite: bool) -> None:
    if out.is_dir():
        raise InputError(f"{out} is a folder; name a CSV file to write")
    if out.exists() and any(each.exists() and out.samefile(each) for each in inputs):
        raise InputError(f"{out} is one of the inputs; name another file to write")
    if out.suffix.lower() != ".csv":
        raise InputError(f"{out}: tracks are written as CSV, so end the name with .csv")
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists; add --overwrite to replace it")
    check_writable(out.parent)


def _check_fit(prompt: Prompt, frames: Frames, origin: str) -> None:
    """Refuse a prompt that was evidently made for other pictures."""
    if not prompt.marked.any():
        raise InputError(f"{origin}: no keypoint is marked")
    for frame in prompt.frames[[0, -1]]:
        if not 0 <= frame < len(frames):
            raise InputError(
                f"{origin}: frame {frame} is marked, but the last frame is {len(frames) - 1}"
            )
    outside = ((prompt.points < -1) | (prompt.points > frames.size)).any(axis=-1)
    for row, animal, keypoint in np.argwhere(outside)[:1]:
        x, y = prompt.points[row, animal, keypoint]
        raise InputError(
            f"{origin}: '{prompt.keypoints[keypoint]}' on frame {prompt.frames[row]} is at "
            f"({x:g}, {y:g}), outside the {frames.size[0]}×{frames.size[1]} picture"
        )
