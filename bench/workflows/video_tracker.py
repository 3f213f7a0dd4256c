"""A method that tracks users' videos, one after another, and is loaded once."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from faunabench.bench.core import InputError, Prompt, Task
from faunabench.bench.execution.resuming import tracked_to_disk, work_key
from faunabench.bench.execution.track_file import TrackFile
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.fitting import covered_keypoints
from faunabench.bench.tracking.preparation import PreparedMethod
from faunabench.bench.tracking.session import LoadedMethod, loaded
from faunabench.bench.workflows.boxes import choose_boxes
from faunabench.bench.workflows.ready import MethodChoice, ready_method, with_checkpoint


class VideoTracker:
    """Close it to end its subprocesses."""

    def __init__(self, choice: MethodChoice, boxes: str | Path | None, progress: Progress) -> None:
        choose = partial(choose_boxes, boxes, choice.device, choice.precision, choice.runtime)
        source = choose() if boxes else None  # A mistake in it is found before any download.
        self._prepared = _ready_in_windows(choice, progress)
        self.name, needs = self._prepared.record.name, self._prepared.record.needs
        used = needs.boxes or (needs.optional_boxes and boxes)
        self._boxes = (source or choose()) if used else None
        if self._boxes:
            progress.note(f"Boxes for {self.name}: {self._boxes.name}.")
            equipped = self._boxes.equip(self._prepared, progress, download=True)
            self._prepared = with_checkpoint(equipped, progress)
        self._stack = ExitStack()

    def close(self) -> None:
        self._stack.close()

    def key(self, task: Task) -> str:
        """A digest of all that can change the task's answers."""
        return work_key(self._prepared, self._with_boxes(task))

    @contextmanager
    def tracked(self, task: Task, progress: Progress) -> Iterator[TrackFile]:
        """The answers, on disk. Unless the block ends without an error, the work is kept."""
        self._check_skeleton(task.prompt, progress)
        task = self._with_boxes(task)
        with tracked_to_disk(self._loaded, task, progress) as answers:
            yield answers

    @cached_property
    def _loaded(self) -> LoadedMethod:
        return self._stack.enter_context(loaded(self._prepared))

    def _with_boxes(self, task: Task) -> Task:
        return self._boxes.for_video(task) if self._boxes else task

    def _check_skeleton(self, prompt: Prompt, progress: Progress) -> None:
        needs = self._prepared.record.needs
        covered = covered_keypoints(needs, prompt.keypoints)
        if others := [name for name in prompt.keypoints if name not in covered]:
            text = (
                f"{self.name} has no keypoint named {', '.join(others)}; "
                f"it knows {', '.join(needs.keypoints)}"
            )
            if not covered:
                raise InputError(text)
            progress.note(f"{text}.")


def _ready_in_windows(choice: MethodChoice, progress: Progress) -> PreparedMethod:
    """On a user's video any method may run in windows, so any takes `max_frames`."""
    settings = dict(choice.settings)
    length = settings.pop("max_frames", None)
    if length is None or find_method(choice.name).accepts("max_frames"):
        return ready_method(choice, progress)
    prepared = ready_method(replace(choice, settings=settings), progress)
    return replace(prepared, method=prepared.method.with_setting("max_frames", length))
