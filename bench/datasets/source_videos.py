"""Deciding whether a file with the right name is the video that was labelled."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from faunabench.bench.core import Frames, InputError
from faunabench.bench.formats.poses import PoseTable
from faunabench.bench.media.sources import open_frames
from faunabench.bench.runtime.progress import Progress

_PICTURES_COMPARED = 8
# Over cells of 8×8 pixels, decoders and JPEG differ by a few grey levels; a moved animal by more.
_CELL, _MOST_GREY_LEVELS = 8, 24


def open_source(
    candidates: Sequence[Path], table: PoseTable, pictures: Frames | None, progress: Progress
) -> Frames:
    """The one video that fits the labels and, if there are any, the pictures of their frames.

    Raises:
        InputError: With the reason why none fits, or why it is unclear which.
    """
    fitting, faults = {}, []
    for path in candidates:
        try:
            video = open_frames(path, progress)
            _check(video, path, table, pictures)
            fitting[video.key] = path, video
        except InputError as error:
            faults.append(error)
    if not fitting:
        raise faults[0]
    if len(fitting) > 1 and pictures is None:
        rivals = " and ".join(str(path) for path, _ in fitting.values())
        raise InputError(f"{table.file}: {rivals} could each be the labelled video; keep one")
    return next(iter(fitting.values()))[1]


def same_picture(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two RGB pictures differ by no more than decoding and compression explain."""
    if first.shape != second.shape:
        return False
    cells = max(1, first.shape[1] // _CELL), max(1, first.shape[0] // _CELL)
    a, b = (
        cv2.resize(cv2.cvtColor(each, cv2.COLOR_RGB2GRAY), cells, interpolation=cv2.INTER_AREA)
        for each in (first, second)
    )
    return bool(cv2.absdiff(a, b).max() <= _MOST_GREY_LEVELS)


def _check(video: Frames, path: Path, table: PoseTable, pictures: Frames | None) -> None:
    table.check_size(video.size, path)
    decoded = f"{len(video):,} frames of {path} can be decoded"
    if table.frames[-1] >= len(video):
        raise InputError(f"{table.file}: frame {table.frames[-1]} is labelled, but {decoded}")
    if table.length not in (None, len(video)):
        raise InputError(f"{table.file}: the labels are for {table.length:,} frames, but {decoded}")
    if pictures is None:
        return
    if pictures.size != video.size:
        raise InputError(f"{path} is not of the size of the labelled images, which may be cropped")
    rows = np.unique(np.linspace(0, len(pictures) - 1, _PICTURES_COMPARED).astype(int))
    numbers = table.frames[rows]
    for number, own, labelled in zip(
        numbers, video.read(numbers), pictures.read(rows), strict=True
    ):
        if not same_picture(own, labelled):
            raise InputError(f"frame {number} of {path} is not the picture that was labelled")
