"""Tracking one long video to disk, going on from wherever an earlier attempt stopped."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache

import numpy as np

from faunabench.bench.core import Boxes, InputError, Task, TrackerError, Tracks
from faunabench.bench.core.errors import describe
from faunabench.bench.execution.journal import Journal, Place, open_journal
from faunabench.bench.execution.track_file import TrackFile
from faunabench.bench.execution.units import task_key
from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.runtime.progress import Advance, Progress
from faunabench.bench.runtime.source_digest import digest_source
from faunabench.bench.tracking.bookmarks import BookmarkedPasses
from faunabench.bench.tracking.boxes import BoxErrand
from faunabench.bench.tracking.passes import Pass, plan_passes
from faunabench.bench.tracking.pipeline import keep_answers, restore_marks
from faunabench.bench.tracking.preparation import PreparedMethod
from faunabench.bench.tracking.session import LoadedMethod

SECONDS_BETWEEN_SAVES = 10.0


def work_key(method: PreparedMethod, task: Task) -> str:
    """A digest of all that can change the answers, or the meaning of a saved state."""
    return digest_values(method.identity, method.versions, _own_code(), task_key(task))


@cache
def _own_code() -> str:
    return digest_source(__name__)


@contextmanager
def tracked_to_disk(method: LoadedMethod, task: Task, progress: Progress) -> Iterator[TrackFile]:
    """The answers for the wanted frames. The work is kept until the block ends without an error.

    Raises:
        TrackerError: If the method fails.
    """
    name = method.prepared.record.name
    with ExitStack() as stack:
        journal = stack.enter_context(open_journal(work_key(method.prepared, task)))
        if method.box_tracker:
            errand = BoxErrand(task, method.box_tracker.prepared.record)
            found = stack.enter_context(tracked_to_disk(method.box_tracker, errand.task, progress))
            corners = [errand.corners(chunk.points) for chunk in found.chunks()]
            source, length = method.box_tracker.prepared.record.name, len(task.frames)
            boxes = Boxes.on_frames(source, length, found.frames, np.concatenate(corners))
            task = replace(task, boxes=boxes)
        try:
            _Job(method, task.without_gaps(), journal).run(progress)
        except InputError:
            raise
        except Exception as error:
            cause = describe(error)
            hint = ". Try shorter windows with --set max_frames=N." * ("memory" in cause.lower())
            raise TrackerError(f"{name} failed: {cause}{hint}") from error
        yield TrackFile(journal.answers, task.wanted_frames, task.prompt.shape)


class _Job:
    def __init__(self, method: LoadedMethod, task: Task, journal: Journal) -> None:
        self._name, self._task, self._journal = method.prepared.record.name, task, journal
        self._tracker = BookmarkedPasses(method.tracker, method.prepared.record.needs)
        self._answers = TrackFile(journal.answers, task.wanted_frames, task.prompt.shape)
        self._saved_at = time.monotonic()

    def run(self, progress: Progress) -> None:
        needs = self._tracker.needs
        passes = plan_passes(self._task, needs)
        sizes = [self._tracker.workload(each.as_task(self._task)) for each in passes]
        place = self._journal.place() if self._answers.is_whole else None
        if place is None:
            self._journal.save(place := Place())
        if place == Place():
            self._answers.clear()
        if done := min(sum(sizes[: place.passes]) + place.frames, sum(sizes)):
            progress.note(f"Resuming {self._name}: {done / sum(sizes):.0%} was done before.")
        if any(each.too_long(needs) for each in passes):
            progress.note(f"Tracking in windows of {needs.max_frames:,} frames.")
        with progress.stage(self._name, sum(sizes) - done or 1) as advance:
            for index in range(place.passes, len(passes)):
                self._make_pass(passes[index], place, advance)
                place = Place(index + 1)
                if self._is_due() or place.passes == len(passes):
                    self._save(place)
        rows = self._answers.rows_of(self._task.prompt.frames)
        prompted = self._answers.read(rows)
        restore_marks(prompted, self._task.prompt)
        self._answers.write(rows, prompted)

    def _make_pass(self, source: Pass, place: Place, advance: Advance) -> None:
        answered = place.frames
        for step in self._tracker.run(source.as_task(self._task), place.state):
            if isinstance(step, Tracks):
                self._keep(step, source)
                answered += len(step)
                advance(len(step))
            elif self._is_due():
                self._save(Place(place.passes, answered, step()))

    def _keep(self, chunk: Tracks, source: Pass) -> None:
        rows = self._answers.rows_of(source.numbers(chunk.frames))
        if rows.size:
            kept = self._answers.read(rows)
            keep_answers(kept, chunk, source)
            self._answers.write(rows, kept)

    def _is_due(self) -> bool:
        return time.monotonic() - self._saved_at >= SECONDS_BETWEEN_SAVES

    def _save(self, place: Place) -> None:
        self._answers.sync()
        self._journal.save(place)
        self._saved_at = time.monotonic()
