"""A unit of work: one method on one clip."""

from dataclasses import asdict, dataclass
from functools import cached_property

from faunabench.bench.core import Task
from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.tracking.pipeline import frames_to_process
from faunabench.bench.tracking.preparation import PreparedMethod


def task_key(task: Task) -> str:
    """A digest of all that a tracker is given."""
    boxes = task.boxes and vars(task.boxes)
    return digest_values(task.frames.key, asdict(task.prompt), task.wanted, boxes)


@dataclass(frozen=True, eq=False)
class WorkUnit:
    """Its names say where a result is filed; its key says whether that result still applies.

    Attributes:
        alias: Another name under which an earlier run may have filed the method's results.
    """

    dataset: str
    clip: str
    method: PreparedMethod
    task: Task
    alias: str | None = None

    @cached_property
    def key(self) -> str:
        """A digest of all that can change the answer."""
        return digest_values(self.method.identity, task_key(self.task))

    @cached_property
    def frame_count(self) -> int:
        return frames_to_process(self.method.record.needs, self.task)
