"""Tracks CSV: `frame,individual,keypoint,x,y,confidence,visible`."""

from collections.abc import Iterable
from itertools import product
from pathlib import Path

from faunabench.bench.core import Prompt, Tracks
from faunabench.bench.formats.tables import write_rows
from faunabench.bench.formats.video_facts import VideoFacts

COLUMNS = ("frame", "individual", "keypoint", "x", "y", "confidence", "visible")


def write_tracks(
    path: Path, chunks: Tracks | Iterable[Tracks], prompt: Prompt, video: VideoFacts | None = None
) -> None:
    """Write a row for every frame, animal and keypoint, with blanks where there is no answer."""
    names = list(product(prompt.individuals, prompt.keypoints))
    rows = (
        (frame, *name, x, y, confidence, int(visible))
        for tracks in ([chunks] if isinstance(chunks, Tracks) else chunks)
        for index, frame in enumerate(tracks.frames.tolist())
        for name, (x, y), confidence, visible in zip(
            names,
            tracks.points[index].reshape(-1, 2).tolist(),
            tracks.confidence[index].ravel().tolist(),
            tracks.visible[index].ravel().tolist(),
            strict=True,
        )
    )
    write_rows(path, COLUMNS, rows)
