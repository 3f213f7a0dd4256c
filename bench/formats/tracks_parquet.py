"""The columns of the tracks CSV, as Parquet."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from faunabench.bench.core import Prompt, Tracks
from faunabench.bench.formats.timeline import in_blocks
from faunabench.bench.formats.tracks_csv import COLUMNS
from faunabench.bench.formats.video_facts import VideoFacts
from faunabench.bench.runtime.files import atomic_path


def write_tracks(path: Path, chunks: Iterable[Tracks], prompt: Prompt, video: VideoFacts) -> None:
    """Write a row for every frame, animal and keypoint, with NaN where there is no answer."""
    schema = _table(Tracks.unanswered([], *prompt.shape), prompt).schema
    with atomic_path(path) as scratch, pq.ParquetWriter(scratch, schema) as writer:
        for block in in_blocks(chunks, prompt):
            writer.write_table(_table(block, prompt))


def _table(tracks: Tracks, prompt: Prompt) -> pa.Table:
    rows, animals, keypoints = np.indices(tracks.visible.shape).reshape(3, -1)
    columns = (
        tracks.frames[rows],
        pa.array(prompt.individuals).take(animals),
        pa.array(prompt.keypoints).take(keypoints),
        *tracks.points.reshape(-1, 2).T,
        tracks.confidence.ravel(),
        tracks.visible.ravel(),
    )
    return pa.table(dict(zip(COLUMNS, columns, strict=True)))
