"""Roughly what work will cost, said before it starts."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from faunabench.bench.execution.units import WorkUnit
from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.tracking.pipeline import frames_to_process
from faunabench.bench.tracking.preparation import PreparedMethod

_FILE_MEGABYTES, _POINT_MEGABYTES = 0.004, 25e-6
_WITHOUT_BF16 = 2.3  # measured on a whole run of every method that is ready by default


@dataclass(frozen=True)
class Cost:
    """Time on two CPU cores, and disk.

    Attributes:
        megabytes: Of results, checkpoints and downloads.
        feature_megabytes: Of features, which the cache's cap may cut.
        untimed: The methods whose records give no speed.
    """

    seconds: float = 0
    megabytes: float = 0
    feature_megabytes: float = 0
    untimed: frozenset[str] = frozenset()

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(
            self.seconds + other.seconds,
            self.megabytes + other.megabytes,
            self.feature_megabytes + other.feature_megabytes,
            self.untimed | other.untimed,
        )

    def __str__(self) -> str:
        aside = f", not counting {', '.join(sorted(self.untimed))}" if self.untimed else ""
        cached = f", {size(self.feature_megabytes)} of it cached features"
        return (
            f"Estimated time: about {duration(self.seconds)} on two CPU cores{aside}. "
            f"Disk: up to {size(self.megabytes + self.feature_megabytes)}"
            f"{cached * bool(self.feature_megabytes)}."
        )


def duration(seconds: float) -> str:
    """In the unit that reads best."""
    if seconds < 120:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.0f} h"


def size(megabytes: float) -> str:
    """Likewise."""
    return f"{max(megabytes, 1):.0f} MB" if megabytes < 1000 else f"{megabytes / 1000:,.1f} GB"


def slowdown(prepared: PreparedMethod) -> float:
    """Records give a network's times at bf16, which most laptops' processors lack."""
    could_be_bf16 = prepared.method.uses_torch and not prepared.record.needs.full_precision
    return _WITHOUT_BF16 if could_be_bf16 and prepared.compute.precision == "fp32" else 1


def tracking_cost(units: Iterable[WorkUnit]) -> Cost:
    """Frames that several units share count once for a backbone whose features are cached."""
    total, seen = Cost(), dict[Hashable, np.ndarray]()
    for unit in units:
        record, backbone, task = unit.method.record, unit.method.method.backbone, unit.task
        frames, features = unit.frame_count, 0.0
        if backbone and backbone.feature_megabytes and not record.needs.frames_between:
            key = backbone.name, digest_values(backbone.settings), task.frames.key
            before = seen.get(key, task.prompt.frames[:0])
            seen[key] = np.union1d(before, np.append(task.wanted_frames, task.prompt.frames))
            frames = len(seen[key]) - len(before)
            features = frames * backbone.feature_megabytes
        milliseconds = frames * (record.typical_ms or 0) * slowdown(unit.method)
        if boxes := unit.method.box_tracker:
            box_frames = frames_to_process(boxes.record.needs, task)
            milliseconds += box_frames * (boxes.record.typical_ms or 0) * slowdown(boxes)
        points = len(task.wanted_frames) * np.prod(task.prompt.shape)
        untimed = frozenset([record.name] * (record.typical_ms is None))
        total += Cost(
            milliseconds / 1000, _FILE_MEGABYTES + points * _POINT_MEGABYTES, features, untimed
        )
    return total
