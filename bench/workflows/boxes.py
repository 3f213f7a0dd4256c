"""`--boxes`: where a method that uses boxes gets them. No other method is given any."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from faunabench.bench.core import Boxes, InputError, Task
from faunabench.bench.datasets.clips import Clip
from faunabench.bench.formats.box_results import Target, is_result_file, read_results
from faunabench.bench.formats.boxes_csv import read_boxes
from faunabench.bench.formats.places import ClipOutline
from faunabench.bench.runtime.configs import shipped
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.scoring.results import NO_BOXES, TRUE_BOXES
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.preparation import PreparedMethod, compute_for, prepare
from faunabench.bench.tracking.session import blamed_on
from faunabench.bench.tracking.true_boxes import true_corners
from faunabench.bench.workflows import DEFAULT_METHOD
from faunabench.bench.workflows.boards import outlines

FIRST_BOX = "@first-box"
"""Ends the name of a source that is given each animal's first true box, and no other."""


class BoxSource:
    """Gives boxes either with the tasks, or through a tracker that runs before the method.

    Attributes:
        name: What a row says of it.
    """

    name: str

    @property
    def argument(self) -> str:
        """What `--boxes` takes to give it again."""
        return self.name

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
            trial.clip.name: replace(trial.task, boxes=_true_boxes(trial.clip))
            for trial in evaluator.trials
        }

    def for_video(self, task: Task) -> Task:
        raise InputError("--boxes truth needs a labelled dataset; name a CSV file or a method")


class _File(BoxSource):
    name = "file"

    def __init__(self, path: Path) -> None:
        self._path = path
        self._boards: dict[Evaluator, Mapping[str, Task]] = {}

    @property
    def argument(self) -> str:
        return self._path.name

    def for_board(self, evaluator: Evaluator) -> Mapping[str, Task]:
        if evaluator not in self._boards:
            trials = evaluator.trials
            corners = self._read([trial.source for trial in trials], outlines(evaluator.dataset))
            self._boards[evaluator] = {
                trial.clip.name: _given(trial.task, self.name, corners[trial.source])
                for trial in trials
            }
        return self._boards[evaluator]

    def for_video(self, task: Task) -> Task:
        outline = ClipOutline("", task.frames, task.prompt.individuals)
        return _given(task, self.name, self._read([""], [outline])[""])

    def _read(self, needed: list[str], clips: Sequence[ClipOutline]) -> dict[str, np.ndarray]:
        corners = read_boxes(self._path, clips)
        if absent := [clip for clip in needed if clip not in corners]:
            raise InputError(f"{self._path}: no box for {absent[0] or 'the video'}")
        return corners


class _Results(BoxSource):
    """The files of a tracker that was run elsewhere, from each animal's first box."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.name = f"{path.resolve().name if path.is_dir() else path.stem}{FIRST_BOX}"
        self._boards: dict[Evaluator, Mapping[str, Task]] = {}

    @property
    def argument(self) -> str:
        return self._path.resolve().name

    def for_board(self, evaluator: Evaluator) -> Mapping[str, Task]:
        if evaluator not in self._boards:
            clips = {trial.source: trial.whole or trial.clip for trial in evaluator.trials}
            truth = {name: _true_boxes(clip).corners for name, clip in clips.items()}
            corners = {name: each * np.nan for name, each in truth.items()}
            targets = {
                (name, animal): target
                for name, clip in clips.items()
                for animal, target in _targets(clip, truth[name]).items()
            }
            found = read_results(self._path, list(targets.values()))
            for (name, animal), (frames, boxes) in zip(targets, found, strict=True):
                corners[name][frames, animal] = boxes
            self._boards[evaluator] = {
                trial.clip.name: _given(trial.task, self.name, corners[trial.source])
                for trial in evaluator.trials
            }
        return self._boards[evaluator]

    def for_video(self, task: Task) -> Task:
        prompt, numbers = task.prompt, task.frames.numbers
        starts = prompt.frames[prompt.marked.any(axis=-1).argmax(axis=0)]
        targets = [
            Target("", name, len(starts) == 1, [numbers, numbers[numbers >= start]])
            for name, start in zip(prompt.individuals, starts, strict=True)
        ]
        corners = np.full((len(task.frames), len(targets), 4), np.nan)
        for animal, (frames, boxes) in enumerate(read_results(self._path, targets)):
            corners[frames, animal] = boxes
        return _given(task, self.name, corners)


class _Tracked(BoxSource):
    def __init__(self, name: str, choices: tuple[str, str, str], *, named: bool) -> None:
        self._from_truth = name.lower().endswith(FIRST_BOX)
        name = name[: -len(FIRST_BOX)] if self._from_truth else name
        self._method = find_method(str(shipped("boxes").get(name.lower(), name)))
        self._choices, self._named = choices, named
        self.name = self._method.name + FIRST_BOX * self._from_truth
        if self._method.record.needs.boxes or self.name in (TRUE_BOXES, NO_BOXES, _File.name):
            raise InputError(f"{name} cannot serve as a box tracker")

    def equip(
        self, prepared: PreparedMethod, progress: Progress, *, download: bool
    ) -> PreparedMethod:
        compute = compute_for(self._method, *self._choices)
        with blamed_on(prepared.record.name):
            tracker = prepare(self._method, compute, progress, named=self._named, download=download)
        return replace(prepared, box_tracker=tracker)

    def for_board(self, evaluator: Evaluator) -> Mapping[str, Task]:
        if not self._from_truth:
            return evaluator.tasks
        return {
            trial.clip.name: _given(trial.task, self.name, _first_boxes(trial.clip, trial.task))
            for trial in evaluator.trials
        }

    def for_video(self, task: Task) -> Task:
        if self._from_truth:
            raise InputError(f"--boxes {self.name} needs a labelled dataset; drop {FIRST_BOX}")
        return task


def choose_boxes(choice: str | Path | None, device: str, precision: str, runtime: str) -> BoxSource:
    """Resolve "truth", a CSV file, a tracker's result files, `METHOD` or `METHOD@first-box`.

    Without a choice, the default method tracks them. A method's name wins over a folder's.
    """
    text = str(choice or DEFAULT_METHOD)
    path = Path(text).expanduser()
    if text.lower() == TRUE_BOXES:
        return _Truth()
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        return _Results(path) if is_result_file(path) else _File(path)
    try:
        return _Tracked(text, (device, precision, runtime), named=choice is not None)
    except InputError as error:
        if path.is_dir():
            return _Results(path)
        takes = "a folder of result files, truth, a CSV file or a method"
        raise InputError(f"--boxes takes {takes}: {error}") from error


def _given(task: Task, source: str, corners: np.ndarray) -> Task:
    return replace(task, boxes=Boxes(source, corners[: len(task.frames)]))


def _true_boxes(clip: Clip) -> Boxes:
    labels = clip.labels
    corners = true_corners(labels.points, labels.visible, labels.boxes, clip.frames.size)
    return Boxes.on_frames(TRUE_BOXES, len(clip.frames), labels.frames, corners)


def _first_boxes(clip: Clip, task: Task) -> np.ndarray:
    """The true boxes, but only where each animal is first marked or, if nowhere, first boxed."""
    corners, prompt = _true_boxes(clip).corners, task.prompt
    boxed = np.isfinite(corners).all(axis=-1)
    marked = np.zeros_like(boxed)
    marked[prompt.frames] = prompt.marked.any(axis=-1) & boxed[prompt.frames]
    starts = np.where(marked.any(axis=0), marked, boxed).argmax(axis=0)
    corners[np.arange(len(corners))[:, None] != starts] = np.nan
    return corners


def _targets(clip: Clip, truth: np.ndarray) -> dict[int, Target]:
    """By position, the animals that have a box. A tracker may skip frames where they have none."""
    targets, numbers = {}, clip.frames.numbers
    for index, animal in enumerate(clip.animals):
        boxed = np.flatnonzero(np.isfinite(truth[:, index]).all(axis=-1))
        if boxed.size:
            onwards, alone = numbers[numbers >= boxed[0]], len(clip.animals) == 1
            frames = [boxed, onwards[onwards <= boxed[-1]], onwards]
            targets[index] = Target(clip.name, animal.name, alone, frames, truth[boxed[0], index])
    return targets
