"""`bench check`: run a method on clips whose motion is known, and name its adapter's mistakes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from faunabench.bench.core import Task, Tracks
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.tracking.conformance.checks import CLIP_COUNT, Examiner
from faunabench.bench.tracking.conformance.diagnosis import Finding
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.methods import apply_settings
from faunabench.bench.tracking.preparation import compute_for, prepare
from faunabench.bench.tracking.session import loaded
from faunabench.bench.workflows.ready import with_checkpoint


@dataclass(frozen=True)
class CheckReport:
    """The findings on one method."""

    method: str
    findings: list[Finding]

    @property
    def mistakes(self) -> list[Finding]:
        return [each for each in self.findings if each.verdict == "mistake"]


def check(
    method: str,
    *,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    precision: str = "auto",
    runtime: str = "auto",
    progress: Progress = SILENT,
) -> CheckReport:
    """Check one method, by name, `file.py:Class` or `file.yaml`. The options are those of `run`."""
    (selected,) = apply_settings([find_method(method)], settings or {})
    compute = compute_for(selected, device, precision, runtime)
    prepared = with_checkpoint(prepare(selected, compute, progress, named=True), progress)
    with progress.stage(selected.name, CLIP_COUNT) as advance, loaded(prepared) as tracker:

        def follow(task: Task) -> Tracks:
            return tracker.run(task, lambda frames: advance(frames / len(task.frames))).tracks

        return CheckReport(selected.name, Examiner(follow, selected.record.needs).examine())
