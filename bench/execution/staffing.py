"""From `--workers` and `--ray` to a crew."""

import os
from dataclasses import dataclass
from pathlib import Path

from faunabench.bench.core import InputError
from faunabench.bench.core.limits import MAX_WORKERS
from faunabench.bench.execution.cluster import RayPool
from faunabench.bench.execution.crew import Crew
from faunabench.bench.execution.pool import Pool
from faunabench.bench.execution.posts import Post, ProcessWorker
from faunabench.bench.runtime.progress import Progress


@dataclass(frozen=True)
class Staffing:
    """Who is to do a run's work. With neither field, the present process.

    Attributes:
        ray: A cluster's address.
    """

    workers: int | None = None
    ray: str | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and not 1 <= self.workers <= MAX_WORKERS:
            raise InputError(f"--workers must be from 1 to {MAX_WORKERS:,}")

    def crew(self, device: str, progress: Progress) -> Crew:
        """The caller closes it."""
        if self.ray is not None:
            if device not in ("cpu", "cuda"):
                raise InputError(f"--ray takes --device cpu or cuda, not {device}")
            return RayPool(self.ray, self.workers, progress, gpus=device == "cuda")
        if self.workers is None:
            return Crew(progress)
        return Pool(local_posts(self.workers, device), ProcessWorker, progress)


def local_posts(workers: int, device: str) -> list[Post]:
    """Equal shares of the threads and, for the device "cuda", the GPUs in turn."""
    import torch

    gpus: list[str] = []
    if device == "cuda":
        count, visible = torch.cuda.device_count(), os.environ.get("CUDA_VISIBLE_DEVICES")
        gpus = visible.split(",")[:count] if visible else list(map(str, range(count)))
    threads = max(1, torch.get_num_threads() // workers)
    return [
        Post(threads, workers, str(Path.cwd()), gpus[index % len(gpus)] if gpus else None)
        for index in range(workers)
    ]
