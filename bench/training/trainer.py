"""Giving methods, and their box trackers, the checkpoints that they lack."""

from dataclasses import replace

from faunabench.bench.execution.costs import Cost
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.tracking.preparation import PreparedMethod
from faunabench.bench.training.jobs import Job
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
                result = prepared.with_checkpoint(job.run(self._progress))
            if prepared.box_tracker:
                result = replace(result, box_tracker=self.trained(prepared.box_tracker, material))
            self._trained[key] = result
        return self._trained[key]

    def _job(self, prepared: PreparedMethod, material: Material | None) -> Job | None:
        if material is None or not _lacks_checkpoint(prepared):
            return None
        job = Job(prepared, material)
        return self._jobs.setdefault(job.key, job)


def training_cost(jobs: list[Job]) -> Cost:
    """Folds share their features, which count once."""
    counted: set[str] = set()
    return sum((job.cost(counted) for job in jobs), Cost())
