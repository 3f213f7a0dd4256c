"""The files that tracking one video writes."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from faunabench.bench.core import InputError, Prompt, Task
from faunabench.bench.datasets.labeled_data import check_labeled_data, write_labeled_data
from faunabench.bench.execution.track_file import TrackFile, writing
from faunabench.bench.formats.registry import export_tracks, format_for
from faunabench.bench.media.overlay import write_overlay
from faunabench.bench.runtime.files import atomic_path, check_writable
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.workflows.footage import Footage

OVERLAY_SUFFIX = ".mp4"


@dataclass(frozen=True)
class LabeledData:
    """Frames to add to a DeepLabCut project. If none are chosen, those that were prompted."""

    project: Path
    frames: tuple[int, ...]

    @classmethod
    def of(cls, project: str | Path | None, frames: Iterable[int]) -> "LabeledData | None":
        """From the two options."""
        chosen = tuple(frames)
        if chosen and not project:
            raise InputError("--labeled-frames needs --labeled-data")
        return cls(Path(project), chosen) if project else None

    def check(self, footage: Footage, task: Task) -> None:
        """Fail now rather than after the work."""
        for frame in np.setdiff1d(self.frames, task.wanted_frames)[:1]:
            raise InputError(f"--labeled-frames: {frame} is not among the frames to be tracked")
        check_labeled_data(self.project, footage.facts.name, task.prompt)

    def write(self, footage: Footage, prompt: Prompt, answers: TrackFile) -> Sequence[str]:
        """Returns notes for the user."""
        tracks = answers.read(answers.rows_of(np.array(self.frames or prompt.frames)))
        video = footage.facts.name, footage.frames
        return write_labeled_data(self.project, *video, tracks, prompt, tracks.frames).notes


@dataclass(frozen=True)
class Outputs:
    """Where the results go. Any may be left out.

    Attributes:
        format: Of `tracks`, unless its suffix is to tell.
        overwrite: Whether existing files may be replaced.
    """

    tracks: Path | None = None
    format: str | None = None
    overlay: Path | None = None
    labeled_data: LabeledData | None = None
    overwrite: bool = False

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.tracks, self.overlay) if path]

    def check(self, inputs: Iterable[object]) -> None:
        """Fail now rather than after the work. Those of the inputs that are files stay safe."""
        read = [Path(each) for each in inputs if isinstance(each, str | Path)]
        for path in self.files:
            _check_destination(path, read)
        if self.tracks:
            format_for(self.tracks, self.format)
        elif self.format:
            raise InputError("a format needs a file to write")
        if self.overlay and self.overlay.suffix.lower() != OVERLAY_SUFFIX:
            raise InputError(f"{self.overlay}: end the overlay's name with {OVERLAY_SUFFIX}")

    def refuse_existing(self) -> None:
        """Unless they may be replaced."""
        for path in self.files:
            if path.exists() and not self.overwrite:
                raise InputError(f"{path} exists; add --overwrite to replace it")

    def write(
        self, footage: Footage, prompt: Prompt, answers: TrackFile, progress: Progress
    ) -> None:
        """No file appears until all are complete, so a kill leaves nothing in a rerun's way."""
        with ExitStack() as stack:
            if self.overlay:
                stack.enter_context(writing(self.overlay))
                scratch = stack.enter_context(atomic_path(self.overlay))
                with progress.stage("Drawing the overlay", len(answers)) as advance:
                    write_overlay(
                        scratch, footage.frames, answers.frames, answers.chunks(), advance
                    )
            self.refuse_existing()  # Hours may have passed since that was first asked.
            if self.labeled_data:
                for note in self.labeled_data.write(footage, prompt, answers):
                    progress.note(note)
            if self.tracks:
                format = format_for(self.tracks, self.format)
                export_tracks(self.tracks, format, answers.chunks(), prompt, footage.facts)


def _check_destination(out: Path, inputs: Sequence[Path]) -> None:
    if out.is_dir():
        raise InputError(f"{out} is a folder; name a file to write")
    if out.exists() and any(each.exists() and out.samefile(each) for each in inputs):
        raise InputError(f"{out} is one of the inputs; name another file to write")
    check_writable(out.parent)
