"""`bench track`: follow a prompt through the user's own video."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from faunabench.bench.core import Frames, InputError, Prompt, Task, TrackerError, Tracks
from faunabench.bench.core.errors import describe
from faunabench.bench.formats.tracks_csv import write_tracks
from faunabench.bench.media.sources import open_frames
from faunabench.bench.runtime.files import check_writable
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.fitting import covered_keypoints
from faunabench.bench.tracking.methods import Method, apply_settings
from faunabench.bench.tracking.preparation import compute_for, prepare
from faunabench.bench.tracking.session import loaded
from faunabench.bench.workflows import DEFAULT_METHOD
from faunabench.bench.workflows.boxes import choose_boxes
from faunabench.bench.workflows.prompts import check_fit, open_prompt


def track(
    video: str | Path | np.ndarray | Frames,
    prompt: str | Path | Prompt,
    out: str | Path | None = None,
    *,
    method: str = DEFAULT_METHOD,
    boxes: str | Path | None = None,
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
    (selected,) = apply_settings([find_method(method)], settings or {})
    box_source = choose_boxes(boxes, device, precision, runtime)
    if out is not None:
        inputs = [Path(each) for each in (video, prompt, boxes) if isinstance(each, str | Path)]
        _check_destination(Path(out), inputs, overwrite)
    marks, origin = open_prompt(prompt)
    frames = open_frames(video, progress)
    check_fit(marks, frames.size, len(frames), origin)
    _check_skeleton(marks, selected, progress)
    task = Task(frames, marks)

    compute = compute_for(selected, device, precision, runtime)
    prepared = prepare(selected, compute, progress, named=True)
    needs = selected.record.needs
    if needs.boxes or (needs.optional_boxes and boxes):
        progress.note(f"Boxes for {selected.name}: {box_source.name}.")
        prepared = box_source.equip(prepared, progress, download=True)
        task = box_source.for_video(task)
    with loaded(prepared) as tracker, progress.stage(selected.name, len(frames)) as advance:
        try:
            tracked = tracker.run(task, advance)
        except InputError:
            raise
        except Exception as error:
            raise TrackerError(f"{selected.name} failed: {describe(error)}") from error
    if tracked.windowed_passes:
        progress.note(f"Tracked in windows of {selected.record.needs.max_frames} frames.")
    if out is not None:
        write_tracks(Path(out), tracked.tracks, marks)
    return tracked.tracks


def _check_skeleton(prompt: Prompt, method: Method, progress: Progress) -> None:
    covered = covered_keypoints(method.record.needs, prompt.keypoints)
    if others := [name for name in prompt.keypoints if name not in covered]:
        text = (
            f"{method.name} has no keypoint named {', '.join(others)}; "
            f"it knows {', '.join(method.record.needs.keypoints)}"
        )
        if not covered:
            raise InputError(text)
        progress.note(f"{text}.")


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
