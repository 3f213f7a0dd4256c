"""Finished work: one Parquet file for each unit, which is never rewritten with other content."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from faunabench.bench.core import Tracks
from faunabench.bench.execution.units import WorkUnit
from faunabench.bench.runtime.files import atomic_path, file_name
from faunabench.bench.tracking.pipeline import Tracked

FORMAT_VERSION = 1
_METADATA_KEY = b"faunabench"


@dataclass(frozen=True)
class Result:
    """A unit's answers, and the machine that they were timed on."""

    tracked: Tracked
    hardware: str


class ResultStore:
    """Predictions under `folder/<dataset>/<method>/<clip>-<key>.parquet`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, unit: WorkUnit) -> Path:
        """Where the unit's result is, or will be."""
        folder = self.folder / file_name(unit.dataset) / file_name(unit.method.record.name)
        return folder / f"{file_name(unit.clip)}-{unit.key[:16]}.parquet"

    def save(self, unit: WorkUnit, result: Result, versions: dict[str, str]) -> None:
        """Write a result atomically, with how it was made."""
        tracked, prompt = result.tracked, unit.task.prompt
        tracks = tracked.tracks
        row, animal, keypoint = np.indices(tracks.visible.shape).reshape(3, -1)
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
            "hardware": result.hardware,
            "versions": versions,
        }
        columns = {
            "frame": tracks.frames[row],
            "individual": pa.array(prompt.individuals).take(animal),
            "keypoint": pa.array(prompt.keypoints).take(keypoint),
            "x": tracks.points[..., 0].ravel(),
            "y": tracks.points[..., 1].ravel(),
            "confidence": tracks.confidence.ravel(),
            "visible": tracks.visible.ravel(),
        }
        table = pa.table(columns, metadata={_METADATA_KEY: json.dumps(metadata)})
        with atomic_path(self.path(unit)) as scratch:
            pq.write_table(table, scratch, write_page_checksum=True)

    def load(self, unit: WorkUnit) -> Result | None:
        """The unit's result, or None if there is none or it is damaged."""
        try:
            with pq.ParquetFile(self.path(unit), page_checksum_verification=True) as file:
                table = file.read(use_threads=False)
            metadata = json.loads(table.schema.metadata[_METADATA_KEY])
            return _result(table, metadata, unit) if metadata["key"] == unit.key else None
        except (OSError, ValueError, KeyError, TypeError, pa.ArrowException):
            return None


def _result(table: pa.Table, metadata: dict[str, Any], unit: WorkUnit) -> Result:
    frames = unit.task.wanted_frames
    x, y, confidence, visible = (
        table[name].to_numpy().reshape(len(frames), *unit.task.prompt.shape)
        for name in ("x", "y", "confidence", "visible")
    )
    tracked = Tracked(
        Tracks(frames, np.stack([x, y], axis=-1), confidence, visible),
        metadata["seconds"],
        metadata["frames_answered"],
        metadata["reversed_passes"],
    )
    return Result(tracked, metadata["hardware"])
