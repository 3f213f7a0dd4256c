"""A unit of work: one method on one clip."""

from dataclasses import asdict, dataclass
from functools import cached_property

from faunabench.bench.core import Task
from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.tracking.pipeline import frames_to_process
from faunabench.bench.tracking.preparation import PreparedMethod


@dataclass(frozen=True, eq=False)
class WorkUnit:
    """Its names say where a result is filed; its key says whether that result still applies."""

    dataset: str
    clip: str
    method: PreparedMethod
    task: Task

    @cached_property
    def key(self) -> str:
        """A digest of all that can change the answer."""
        task = self.task
        boxes = task.boxes and vars(task.boxes)
        return digest_values(
            self.method.identity, task.frames.key, asdict(task.prompt), task.wanted, boxes
        )

    @cached_property
    def frame_count(self) -> int:
        return frames_to_process(self.method.record.needs, self.task)

    @property
    def estimated_seconds(self) -> float | None:
        """On two CPU cores, if the method's record gives a speed."""
        typical_ms = self.method.record.typical_ms
        return None if typical_ms is None else self.frame_count * typical_ms / 1000
