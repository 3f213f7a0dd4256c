"""`--boxes`: where a method that uses boxes gets them. No other method is given any."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from faunabench.bench.core import Boxes, InputError, Task
from faunabench.bench.datasets.clips import Clip
from faunabench.bench.formats.boxes_csv import read_boxes
from faunabench.bench.formats.places import ClipOutline
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.scoring.results import NO_BOXES, TRUE_BOXES
from faunabench.bench.tracking.boxes import boxes_around
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.preparation import PreparedMethod, compute_for, prepare
from faunabench.bench.tracking.session import blamed_on
from faunabench.bench.workflows import DEFAULT_METHOD
from faunabench.bench.workflows.boards import outlines


class BoxSource:
    """Gives boxes either with the tasks, or through a tracker that runs before the method.

    Attributes:
        name: What a row says of it.
    """

    name: str

    def equip(
        self, prepared: PreparedMethod, progress: Progress, *, download: bool
    ) -> PreparedMethod:
        """The method, with its box tracker if it is to have one."""
        return prepared

    def for_board(self, evaluator: Evaluator) -> Mapping[str, Task]:
        """A board's tasks by clip, with boxes unless those are to be tracked."""
        return evaluator.tasks

    def for_video(self, task: Task) -> Task:
        """Likewise for a user's own video."""
        return task


class _Truth(BoxSource):
    name = TRUE_BOXES

    def for_board(self, evaluator: Evaluator) -> Mapping[str, Task]:
        return {
            trial.clip.name: replace(trial.task, boxes=self._boxes(trial.clip))
            for trial in evaluator.trials
        }

    def for_video(self, task: Task) -> Task:
        raise InputError("--boxes truth needs a labelled dataset; name a CSV file or a method")

    def _boxes(self, clip: Clip) -> Boxes:
        labels = clip.labels
        visible = np.where(labels.visible[..., None], labels.points, np.nan)
        labelled = (labels.boxes[..., 2:] > labels.boxes[..., :2]).all(axis=-1, keepdims=True)
        corners = np.where(labelled, labels.boxes, boxes_around(visible, clip.frames.size))
        return Boxes.on_frames(self.name, len(clip.frames), labels.frames, corners)


class _File(BoxSource):
    name = "file"

    def __init__(self, path: Path) -> None:
        self._path = path
        self._boards: dict[Evaluator, Mapping[str, Task]] = {}

    def for_board(self, evaluator: Evaluator) -> Mapping[str, Task]:
        if evaluator not in self._boards:
            self._boards[evaluator] = self._with_boxes(evaluator.tasks, outlines(evaluator.dataset))
        return self._boards[evaluator]

    def for_video(self, task: Task) -> Task:
        outline = ClipOutline("", task.frames, task.prompt.individuals)
        return self._with_boxes({"": task}, [outline])[""]

    def _with_boxes(
        self, tasks: Mapping[str, Task], clips: Sequence[ClipOutline]
    ) -> dict[str, Task]:
        corners = read_boxes(self._path, clips)
        if absent := [clip for clip in tasks if clip not in corners]:
            raise InputError(f"{self._path}: no box for {absent[0] or 'the video'}")
        return {
            clip: replace(task, boxes=Boxes(self.name, corners[clip]))
            for clip, task in tasks.items()
        }


class _Tracked(BoxSource):
    def __init__(self, name: str, choices: tuple[str, str, str], *, named: bool) -> None:
        self._method, self._choices, self._named = find_method(name), choices, named
        self.name = self._method.name
        if self._method.record.needs.boxes or self.name in (TRUE_BOXES, NO_BOXES, _File.name):
            raise InputError(f"{name} cannot serve as a box tracker")

    def equip(
        self, prepared: PreparedMethod, progress: Progress, *, download: bool
    ) -> PreparedMethod:
        compute = compute_for(self._method, *self._choices)
        with blamed_on(prepared.record.name):
            tracker = prepare(self._method, compute, progress, named=self._named, download=download)
        return replace(prepared, box_tracker=tracker)


def choose_boxes(choice: str | Path | None, device: str, precision: str, runtime: str) -> BoxSource:
    """Resolve "truth", a CSV file or a method. Without a choice, the default method tracks them."""
    text = str(choice or DEFAULT_METHOD)
    if text.lower() == TRUE_BOXES:
        return _Truth()
    if Path(text).suffix.lower() in (".csv", ".tsv", ".txt"):
        return _File(Path(text))
    try:
        return _Tracked(text, (device, precision, runtime), named=choice is not None)
    except InputError as error:
        raise InputError(f"--boxes takes truth, a CSV file or a method: {error}") from error
