"""All that the page can ask for. No request names a file, or a method that is not on offer."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pydantic import BaseModel

from faunabench.bench.core import Frames, InputError, Prompt
from faunabench.bench.execution.journal import work_folder
from faunabench.bench.execution.track_file import TrackFile
from faunabench.bench.formats import registry
from faunabench.bench.prompt_page.job import Job, Status
from faunabench.bench.prompt_page.marks import Marks, MarksFile
from faunabench.bench.prompt_page.pictures import Pictures
from faunabench.bench.prompt_page.results import Result, ResultShelf
from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.runtime.progress import Progress

_BLOCK_FRAMES = 128


class StaleEditError(InputError):
    """The prompt has changed since the page that sent an edit last saw it."""


class Edit(BaseModel):
    """All marks, and the revision of the file that they go with."""

    marks: Marks
    revision: str


class Order(BaseModel):
    """A request to track."""

    method: str
    first: int
    last: int


class Setting(BaseModel):
    """What stays the same while the page is served. The first of the methods is the default."""

    name: str
    size: tuple[int, int]
    frame_count: int
    fps: float | None
    warning: str | None
    prompt_path: str
    methods: list[str]
    formats: dict[str, str] = {name: registry.suffix_of(name) for name in registry.TRACK_FORMATS}
    block_frames: int = _BLOCK_FRAMES


class Work(BaseModel):
    """The latest job, and the latest that finished."""

    job: Status | None
    result: Result | None


@dataclass(frozen=True)
class Trackers:
    """The methods on offer, and how to run one."""

    names: Sequence[str]
    run: Callable[[Order, Prompt, Progress], AbstractContextManager[TrackFile]]


class Page:
    """One video with its prompt. Any thread may call it."""

    def __init__(
        self,
        frames: Frames,
        facts: registry.VideoFacts,
        file: MarksFile,
        trackers: Trackers,
        warning: str | None = None,
    ) -> None:
        self._facts, self._file, self._trackers = facts, file, trackers
        self._pictures, self._lock = Pictures(frames), threading.Lock()
        self._shelf = ResultShelf(
            work_folder() / digest_values(frames.key, str(file.path.resolve()))
        )
        self._result = self._shelf.load()
        self._job: Job | None = None
        self.setting = Setting(
            name=facts.name,
            size=facts.size,
            frame_count=facts.frame_count,
            fps=facts.fps,
            warning=warning,
            prompt_path=str(file.path),
            methods=list(trackers.names),
        )

    def close(self) -> None:
        """Stop any job, whose work is kept for the next."""
        if self._job:
            self._job.cancel()
            self._job.wait()
        self._pictures.close()

    def picture(self, number: int) -> bytes:
        """As JPEG."""
        if not 0 <= number < self._facts.frame_count:
            raise InputError(f"there is no frame {number}")
        return self._pictures.jpeg(number)

    def marks(self) -> Edit:
        with self._lock:
            return Edit(revision=self._file.revision, marks=self._file.load())

    def save(self, edit: Edit) -> Edit:
        with self._lock:
            if edit.revision != self._file.revision:
                raise StaleEditError(f"{self._file.path} was changed in another tab or program")
            self._file.save(edit.marks)
        return self.marks()

    def work(self) -> Work:
        # The status is copied first, so that a job never seems finished without its result.
        job = replace(self._job.status) if self._job else None
        return Work(job=job, result=self._result)

    def track(self, order: Order) -> Work:
        if order.method not in self._trackers.names:
            raise InputError(f"{order.method} is not among the methods on offer")
        marks = self.marks().marks

        def work(progress: Progress) -> None:
            with self._trackers.run(order, marks.prompt(), progress) as answers:
                self._result = self._shelf.keep(answers, marks, order.method)

        with self._lock:
            if self._job and self._job.status.running:
                raise InputError("tracking is under way already")
            self._job = Job(work)
        return self.work()

    def cancel(self) -> Work:
        if self._job:
            self._job.cancel()
        return self.work()

    def tracks(self, block: int) -> bytes:
        """A block of the result's frames, as (T, animals, keypoints, 3) float32: x, y, visible."""
        answers = self._shelf.answers(self._finished())
        start = min(max(block, 0) * _BLOCK_FRAMES, len(answers))
        part = answers.read(np.arange(start, min(start + _BLOCK_FRAMES, len(answers))))
        return np.concatenate([part.points, part.visible[..., None]], -1).astype("<f4").tobytes()

    @contextmanager
    def export(self, format: str) -> Iterator[Path]:
        """A temporary file of the result. The browser saves it, under a name that is free."""
        result = self._finished()
        with TemporaryDirectory() as folder:
            path = Path(folder, "tracks" + registry.suffix_of(format))
            chunks, prompt = self._shelf.answers(result).chunks(), result.marks.prompt()
            format = registry.format_for(path, format)
            registry.export_tracks(path, format, chunks, prompt, self._facts)
            yield path

    def _finished(self) -> Result:
        if self._result is None:
            raise InputError("nothing has been tracked yet")
        return self._result
