"""Finished work: one Parquet file for each unit, which is never rewritten with other content."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from faunabench.bench.core import Boxes, Prompt, Task, Tracks
from faunabench.bench.execution.units import WorkUnit
from faunabench.bench.runtime.files import atomic_path, file_name
from faunabench.bench.tracking.pipeline import Tracked

FORMAT_VERSION = 1
METADATA_KEY = b"faunabench"
_EDGES = ("box_left", "box_top", "box_right", "box_bottom")


@dataclass(frozen=True)
class Result:
    """A unit's answers, and the machine that they were timed on.

    Attributes:
        from_cache: Whether cached features were used, so that the time is not the method's own.
    """

    tracked: Tracked
    hardware: str
    from_cache: bool = False


class ResultStore:
    """Predictions under `folder/<dataset>/<method>/<clip>-<key>.parquet`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._paths: dict[WorkUnit, Path] = {}

    def path(self, unit: WorkUnit) -> Path:
        """Where the unit's result is, or will be."""
        if unit not in self._paths:
            folder = self.folder / file_name(unit.dataset)
            file = f"{file_name(unit.clip)}-{unit.key[:16]}.parquet"
            names = filter(None, (unit.method.record.name, unit.alias))
            paths = [folder / file_name(name) / file for name in names]
            self._paths[unit] = next(filter(Path.exists, paths), paths[0])
        return self._paths[unit]

    def save(self, unit: WorkUnit, result: Result, versions: dict[str, str]) -> None:
        """Write a result atomically, with how it was made."""
        tracked = result.tracked
        metadata = {
            "format_version": FORMAT_VERSION,
            "key": unit.key,
            "dataset": unit.dataset,
            "clip": unit.clip,
            "method": unit.method.record.name,
            "identity": unit.method.identity,
            "seconds": tracked.seconds,
            "frames_answered": tracked.frames_answered,
            "reversed_passes": tracked.reversed_passes,
            "windowed_passes": tracked.windowed_passes,
            "hardware": result.hardware,
            "from_cache": result.from_cache,
            "versions": versions,
        }
        table = tracks_table(tracked.tracks, unit.task.prompt)
        if tracked.boxes:
            metadata["boxes"] = tracked.boxes.source
            corners = tracked.boxes.corners[tracked.tracks.frames].reshape(-1, 4)
            for name, edges in zip(_EDGES, corners.T, strict=True):
                table = table.append_column(name, [edges.repeat(unit.task.prompt.shape[1])])
        table = table.replace_schema_metadata({METADATA_KEY: json.dumps(metadata)})
        with atomic_path(self.path(unit)) as scratch:
            pq.write_table(table, scratch, write_page_checksum=True)

    def load(self, unit: WorkUnit) -> Result | None:
        """The unit's result, or None if there is none or it is damaged."""
        return self.read(self.path(unit), unit.task, unit.key)

    def read(self, path: Path, task: Task, key: str | None = None) -> Result | None:
        """Likewise for a file that is known to answer the task. Without a key, any will do."""
        try:
            table, metadata = read_table(path)
            tracked = Tracked(
                tracks_from_table(table, task),
                metadata["seconds"],
                metadata["frames_answered"],
                metadata["reversed_passes"],
                metadata["windowed_passes"],
                _boxes(table, task, metadata["boxes"]) if "boxes" in metadata else None,
            )
            result = Result(tracked, metadata["hardware"], metadata.get("from_cache", False))
            return result if key in (None, metadata["key"]) else None
        except (OSError, ValueError, KeyError, TypeError, pa.ArrowException):
            return None


def read_table(path: Path) -> tuple[pa.Table, dict[str, Any]]:
    """A Parquet file of ours, with its checksums verified, and its metadata."""
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        table = file.read(use_threads=False)
    return table, json.loads(table.schema.metadata[METADATA_KEY])


def tracks_table(tracks: Tracks, prompt: Prompt) -> pa.Table:
    """The columns of the tracks CSV."""
    row, animal, keypoint = np.indices(tracks.visible.shape).reshape(3, -1)
    return pa.table(
        {
            "frame": tracks.frames[row],
            "individual": pa.array(prompt.individuals).take(animal),
            "keypoint": pa.array(prompt.keypoints).take(keypoint),
            "x": tracks.points[..., 0].ravel(),
            "y": tracks.points[..., 1].ravel(),
            "confidence": tracks.confidence.ravel(),
            "visible": tracks.visible.ravel(),
        }
    )


def tracks_from_table(table: pa.Table, task: Task) -> Tracks:
    """The task's wanted frames, from the first rows of such a table."""
    shape = (len(task.wanted_frames), *task.prompt.shape)
    rows = table.slice(0, math.prod(shape))
    x, y, confidence, visible = (
        rows[name].to_numpy().reshape(shape) for name in ("x", "y", "confidence", "visible")
    )
    return Tracks(task.wanted_frames, np.stack([x, y], axis=-1), confidence, visible)


def _boxes(table: pa.Table, task: Task, source: str) -> Boxes:
    frames = task.wanted_frames
    edges = np.stack([table[name].to_numpy() for name in _EDGES], axis=-1)
    corners = edges.reshape(len(frames), *task.prompt.shape, 4)[:, :, 0]
    return Boxes.on_frames(source, len(task.frames), frames, corners)
