"""Giving methods, and their box trackers, the checkpoints that they lack."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from faunabench.bench.core import MethodUnavailableError, TrackerError
from faunabench.bench.execution.costs import Cost
from faunabench.bench.execution.crew import Assignment, Crew, Desk, Failure
from faunabench.bench.execution.track_file import writing
from faunabench.bench.runtime.files import atomic_path, taking_turns
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.tracking.preparation import PreparedMethod
from faunabench.bench.training.jobs import Job, unseal
from faunabench.bench.training.material import Material


def parts_of(prepared: PreparedMethod) -> list[PreparedMethod]:
    """The method and its box tracker."""
    return [prepared, *filter(None, [prepared.box_tracker])]


def needs_training(prepared: PreparedMethod) -> bool:
    """Whether it or its box tracker lacks a checkpoint."""
    return any(map(_lacks_checkpoint, parts_of(prepared)))


def _lacks_checkpoint(prepared: PreparedMethod) -> bool:
    return prepared.record.training is not None and prepared.blueprint.checkpoint is None


class Trainer:
    """Knows each job once, however many boards and rows need it."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._jobs: dict[str, Job] = {}
        self._trained: dict[tuple[int, Material | None], PreparedMethod] = {}
        self._crew = Crew(progress)
        self._assignments: dict[str, Assignment] = {}
        self._refusals: dict[str, MethodUnavailableError] = {}

    def submit(self, jobs: Iterable[Job], crew: Crew) -> None:
        """Have this crew do the trainings, after any that they start from."""
        self._crew, jobs = crew, list(jobs)
        starts = [x.start for x in jobs if isinstance(x.start, Job) and not x.start.is_done]
        if starts and crew.has_workers:
            self.submit(starts, crew)
            for start in starts:
                self._wait(start)
        for job in jobs:
            if job.key not in self._assignments:
                order = _Training(job, _finished_start(job))
                self._assignments[job.key] = Assignment(
                    _title(job), order, partial(self._keep, job)
                )
                crew.submit([self._assignments[job.key]])

    def pending(self, prepared: PreparedMethod, material: Material | None) -> list[Job]:
        """The trainings that `trained` would have to do."""
        jobs = (self._job(part, material) for part in parts_of(prepared))
        return [job for job in jobs if job and not job.is_done]

    def trained(self, prepared: PreparedMethod, material: Material | None) -> PreparedMethod:
        """The method with its checkpoints. The same arguments give the same object."""
        if not needs_training(prepared):
            return prepared
        key = id(prepared), material
        if key not in self._trained:
            result = prepared
            if job := self._job(prepared, material):
                result = prepared.with_checkpoint(self._checkpoint(job))
            if prepared.box_tracker:
                result = replace(result, box_tracker=self.trained(prepared.box_tracker, material))
            self._trained[key] = result
        return self._trained[key]

    def _checkpoint(self, job: Job) -> Path:
        if not job.is_done:
            self.submit([job], self._crew)
            self._wait(job)
            if refusal := self._refusals.get(job.key):
                raise refusal
        return job.checkpoint

    def _wait(self, job: Job) -> None:
        # In this process, the job shows stages of its own.
        with (self._progress if self._crew.has_workers else SILENT).stage(_title(job), None):
            self._crew.wait([self._assignments[job.key]])

    def _keep(self, job: Job, answer: bytes | Failure | MethodUnavailableError | None) -> None:
        if isinstance(answer, Failure):
            raise TrackerError(f"{_title(job)} failed: {answer.cause}")
        if isinstance(answer, MethodUnavailableError):
            self._refusals[job.key] = answer
        elif answer and not job.is_done:
            _write(job.checkpoint, answer)

    def _job(self, prepared: PreparedMethod, material: Material | None) -> Job | None:
        if material is None or not _lacks_checkpoint(prepared):
            return None
        job = Job(prepared, material)
        return self._jobs.setdefault(job.key, job)


@dataclass(frozen=True)
class _Training:
    """`start` is where the driver has the checkpoint of the training that this one starts from."""

    job: Job
    start: Path | None

    def carry_out(self, desk: Desk) -> bytes | None:
        """Returns the checkpoint, if the driver may have no other way to it."""
        job = self.job
        desk.clear()
        desk.adopt(job.prepared)
        if self.start and isinstance(job.start, Job) and not job.start.is_done:
            _write(job.start.checkpoint, desk.fetch(str(self.start)))
        with taking_turns(job.checkpoint.parent, desk.progress):
            checkpoint = job.run(desk.progress)
        return checkpoint.read_bytes() if desk.is_remote else None


def _finished_start(job: Job) -> Path | None:
    return job.start.checkpoint if isinstance(job.start, Job) and job.start.is_done else None


def _title(job: Job) -> str:
    without = job.material.without
    return f"Training {job.prepared.record.name}{f' without {without}' if without else ''}"


def _write(checkpoint: Path, content: bytes) -> None:
    unseal(checkpoint)
    with writing(checkpoint), atomic_path(checkpoint) as scratch:
        scratch.write_bytes(content)


def training_cost(jobs: list[Job]) -> Cost:
    """Folds share their features, which count once."""
    counted: set[str] = set()
    return sum((job.cost(counted) for job in jobs), Cost())
