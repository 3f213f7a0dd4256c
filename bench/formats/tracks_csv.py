"""Tracks CSV: `frame,individual,keypoint,x,y,confidence,visible`."""

import csv
from itertools import product
from pathlib import Path

from faunabench.bench.core import Prompt, Tracks
from faunabench.bench.formats.tables import as_text
from faunabench.bench.runtime.files import atomic_path

COLUMNS = ("frame", "individual", "keypoint", "x", "y", "confidence", "visible")


def write_tracks(path: Path, tracks: Tracks, prompt: Prompt) -> None:
    """Write a row for every frame, animal and keypoint, with blanks where there is no answer."""
    names = list(product(map(as_text, prompt.individuals), map(as_text, prompt.keypoints)))
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)
        for index, frame in enumerate(tracks.frames.tolist()):
            writer.writerows(
                (frame, *name, _decimal(x), _decimal(y), _decimal(confidence), int(visible))
                for name, (x, y), confidence, visible in zip(
                    names,
                    tracks.points[index].reshape(-1, 2).tolist(),
                    tracks.confidence[index].ravel().tolist(),
                    tracks.visible[index].ravel().tolist(),
                    strict=True,
                )
            )


def _decimal(value: float) -> str:
    # Four places, since three read as thousands where the decimal mark is a comma.
    return f"{value:.4f}" if value == value else ""
