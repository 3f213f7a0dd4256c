"""`bench track`: follow a prompt through the user's own video."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from faunabench.bench.core import Task
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.workflows import DEFAULT_METHOD
from faunabench.bench.workflows.footage import Footage, Source, open_footage
from faunabench.bench.workflows.outputs import LabeledData, Outputs
from faunabench.bench.workflows.prompts import PromptSource, marks_near, prompt_for
from faunabench.bench.workflows.ready import MethodChoice
from faunabench.bench.workflows.video_tracker import VideoTracker
from faunabench.bench.workflows.video_tracks import VideoTracks


@dataclass(frozen=True)
class Selection:
    """Which frames to track, and from which of the prompt's. None means no restriction."""

    first: int | None = None
    last: int | None = None
    prompt_frame: int | None = None

    def task(self, footage: Footage, prompt: PromptSource) -> Task:
        """What a tracker is to be given."""
        wanted = footage.span(self.first, self.last)
        marks = prompt_for(footage, prompt, self.prompt_frame)
        if len(wanted) == len(footage.frames):
            return Task(footage.frames, marks)
        return Task(footage.frames, marks_near(marks, wanted[0], wanted[-1]), wanted)


def track(
    video: Source,
    prompt: PromptSource,
    out: str | Path | None = None,
    *,
    method: str = DEFAULT_METHOD,
    first: int | None = None,
    last: int | None = None,
    prompt_frame: int | None = None,
    format: str | None = None,
    overlay: str | Path | None = None,
    labeled_data: str | Path | None = None,
    labeled_frames: Iterable[int] = (),
    boxes: str | Path | None = None,
    overwrite: bool = False,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    precision: str = "auto",
    runtime: str = "auto",
    progress: Progress = SILENT,
) -> VideoTracks:
    """Track a video, going on from where an interrupted call stopped.

    The arguments not listed here are those of `run`.

    Args:
        video: A video file, a folder of images, or (T, height, width, 3) uint8 RGB.
        prompt: A file of marks or labels, a Prompt, or one animal's (x, y) by keypoint.
        out: A file of tracks to write.
        method: One name, `file.py:Class` or `file.yaml`.
        first: The first frame to answer for.
        last: The last, which is included.
        prompt_frame: Use only the marks on this frame. For positions by keypoint it is 0.
        format: Of `out`, unless its suffix tells.
        overlay: An MP4 to write, with the tracks drawn on the video.
        labeled_data: A DeepLabCut project, to whose labels frames are added.
        labeled_frames: Which. By default those that were prompted.
        overwrite: Whether `out` and `overlay` may be replaced.

    Raises:
        InputError: For bad input, a full disk, or a method that cannot run.
        TrackerError: If the method fails on the video.
    """
    labels = LabeledData.of(labeled_data, labeled_frames)
    tracks_file, overlay_file = (Path(each) if each else None for each in (out, overlay))
    outputs = Outputs(tracks_file, format, overlay_file, labels, overwrite)
    outputs.check([video, prompt, boxes])
    outputs.refuse_existing()
    footage = open_footage(video, progress)
    task = Selection(first, last, prompt_frame).task(footage, prompt)
    if labels:
        labels.check(footage, task)
    choice = MethodChoice(method, settings or {}, device, precision, runtime)
    with (
        closing(VideoTracker(choice, boxes, progress)) as tracker,
        tracker.tracked(task, progress) as answers,
    ):
        outputs.write(footage, task.prompt, answers, progress)
        return VideoTracks(**vars(answers.read(np.arange(len(answers)))), prompt=task.prompt)
