"""`bench track` on any number of videos, from files to files, in memory of a fixed size."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from natsort import natsorted

from faunabench.bench.core import InputError, MethodUnavailableError, TrackerError
from faunabench.bench.execution.journal import work_folder
from faunabench.bench.formats import yolo
from faunabench.bench.formats.registry import TRACK_FORMATS, suffix_of
from faunabench.bench.formats.video_facts import VIDEO_SUFFIXES
from faunabench.bench.media.images import list_images
from faunabench.bench.runtime.digests import digest_files, digest_values
from faunabench.bench.runtime.files import write_text
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.workflows import DEFAULT_METHOD
from faunabench.bench.workflows.footage import open_footage
from faunabench.bench.workflows.outputs import OVERLAY_SUFFIX, LabeledData, Outputs
from faunabench.bench.workflows.prompts import PROMPT_SUFFIX, prompt_beside
from faunabench.bench.workflows.ready import MethodChoice
from faunabench.bench.workflows.track import Selection
from faunabench.bench.workflows.video_tracker import VideoTracker

_OVERLAY_ENDING = f".overlay{OVERLAY_SUFFIX}"


@dataclass(frozen=True)
class Outcome:
    """What became of one video.

    Attributes:
        failure: The cause, if `out` was not written.
    """

    video: Path
    out: Path
    failure: str | None = None


@dataclass(frozen=True)
class _Job:
    video: Path
    prompt: Path
    out: Path
    outputs: Outputs


def track_videos(
    videos: str | Path | Sequence[str | Path],
    prompt: str | Path | None,
    out: str | Path,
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
) -> list[Outcome]:
    """Track each video to a file. The arguments not listed here are those of `track`.

    Of several videos, one that fails does not stop the others, and one whose files are up to
    date is passed over. With only one, its errors are raised.

    Args:
        videos: Video files, folders of images or folders of videos.
        prompt: One file for all; a folder with a `NAME.prompt.csv` or `NAME.csv` for each; or
            None for the `NAME.prompt.csv` beside each.
        out: A folder or, for one video, a file.
        overlay: Likewise.
    """
    given = [videos] if isinstance(videos, str | Path) else videos
    paths = [video for each in given for video in _videos_in(Path(each))]
    several = len(paths) > 1
    labels, jobs = LabeledData.of(labeled_data, labeled_frames), []
    for video in paths:
        tracks = _destination(Path(out), video, suffix_of(format or "csv"), several)
        drawn = _destination(Path(overlay), video, _OVERLAY_ENDING, several) if overlay else None
        outputs = Outputs(tracks, format, drawn, labels, overwrite)
        jobs.append(_Job(video, _prompt_of(video, prompt), tracks, outputs))
    _check(jobs, boxes)

    choice = MethodChoice(method, settings or {}, device, precision, runtime)
    with ExitStack() as stack:
        batch = _Batch(choice, boxes, Selection(first, last, prompt_frame), progress, stack)
        if several:
            return [batch.attempt(job, f"{n} of {len(jobs)}") for n, job in enumerate(jobs, 1)]
        for job in jobs:
            job.outputs.refuse_existing()
            batch.run(job)
        return [Outcome(job.video, job.out) for job in jobs]


@dataclass
class _Batch:
    choice: MethodChoice
    boxes: str | Path | None
    selection: Selection
    progress: Progress
    stack: ExitStack

    @cached_property
    def tracker(self) -> VideoTracker:
        tracker = VideoTracker(self.choice, self.boxes, self.progress)
        return self.stack.enter_context(closing(tracker))

    def attempt(self, job: _Job, position: str) -> Outcome:
        _ = self.tracker  # A method that cannot run is no fault of one video's.
        self.progress.note(f"Video {position}: {job.video}")
        try:
            self.run(job, pass_over=True)
        except MethodUnavailableError:
            raise
        except (InputError, TrackerError) as error:
            self.progress.note(f"Failed: {error}")
            return Outcome(job.video, job.out, str(error))
        return Outcome(job.video, job.out)

    def run(self, job: _Job, *, pass_over: bool = False) -> None:
        footage = open_footage(job.video, self.progress)
        task = self.selection.task(footage, job.prompt)
        files, labels = job.outputs.files, job.outputs.labeled_data
        if labels:
            labels.check(footage, task)
        places = [str(each.resolve()) for each in files]
        made_from = self.tracker.key(task), job.outputs.format, places, repr(labels)
        receipt = work_folder() / f"{digest_values(*made_from)}.done"
        with suppress(OSError):
            if pass_over and receipt.read_text() == digest_files(files):
                self.progress.note(f"{job.out} is up to date.")
                return
        job.outputs.refuse_existing()
        with self.tracker.tracked(task, self.progress) as answers:
            job.outputs.write(footage, task.prompt, answers, self.progress)
            if pass_over:
                write_text(receipt, digest_files(files))
        self.progress.note(f"Wrote {len(answers):,} frames to {' and '.join(map(str, files))}")


def _videos_in(path: Path) -> list[Path]:
    """A folder stands for its videos, unless it holds more images than videos."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    videos = [
        each
        for each in natsorted(path.iterdir())
        if each.suffix.lower() in VIDEO_SUFFIXES
        and not (each.name.startswith(".") or each.name.endswith(_OVERLAY_ENDING))
    ]
    return videos if videos and len(list_images(path)) <= len(videos) else [path]


def _name_of(video: Path) -> str:
    return prompt_beside(video).name.removesuffix(PROMPT_SUFFIX)


def _destination(given: Path, video: Path, ending: str, several: bool) -> Path:
    if several and given.suffix.lower() in (OVERLAY_SUFFIX, *map(suffix_of, TRACK_FORMATS)):
        raise InputError(f"{given}: for several videos name a folder, not a file")
    is_folder = several or given.is_dir() or not given.suffix
    return given / f"{_name_of(video)}{ending}" if is_folder else given


def _prompt_of(video: Path, prompt: str | Path | None) -> Path:
    if prompt is None:
        candidates = [prompt_beside(video)]
    elif Path(prompt).is_dir() and not yolo.settings_file(Path(prompt)):
        candidates = [Path(prompt, _name_of(video) + end) for end in (PROMPT_SUFFIX, ".csv")]
    elif Path(prompt).exists():
        return Path(prompt)
    else:
        raise InputError(f"{prompt}: no such file")
    for candidate in filter(Path.is_file, candidates):
        return candidate
    raise InputError(
        f"{video} has no prompt: there is no {' or '.join(map(str, candidates))}. "
        "Make one with `bench prompt`, or name one with --prompt."
    )


def _check(jobs: Sequence[_Job], boxes: str | Path | None) -> None:
    # Windows and macOS take names that differ only in case for one.
    names = Counter(str(job.out).casefold() for job in jobs)
    if clashing := [job for job in jobs if names[str(job.out).casefold()] > 1]:
        raise InputError(
            f"several videos, among them {clashing[0].video}, would be written to "
            f"{clashing[0].out}; track them into separate folders"
        )
    inputs = [boxes, *(path for job in jobs for path in (job.video, job.prompt))]
    for job in jobs:
        job.outputs.check(inputs)
