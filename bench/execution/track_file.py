"""Tracks on disk, read and changed a few frames at a time so that memory stays flat."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from faunabench.bench.core import InputError, Tracks

_CHUNK_POINTS = 2**14


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name the file in a failure to write it, as the system's own "No space left" does not."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


class TrackFile:
    """A record of a fixed size for each frame.

    Attributes:
        frames: (T,) the frame numbers, ascending.
        shape: The numbers of animals and of keypoints.
    """

    def __init__(self, path: Path, frames: np.ndarray, shape: tuple[int, int]) -> None:
        self.path, self.frames, self.shape = path, frames, shape
        self._record = np.dtype(
            [("points", "<f8", (*shape, 2)), ("confidence", "<f4", shape), ("visible", "?", shape)]
        )

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def is_whole(self) -> bool:
        return self.path.is_file() and self.path.stat().st_size == len(self) * self._record.itemsize

    def clear(self) -> None:
        """Write every frame as unanswered. A disk without the room shows now, not hours later."""
        with writing(self.path), self.path.open("wb") as file:
            for rows in self._chunk_rows():
                file.write(self._records(Tracks.unanswered(rows, *self.shape)).tobytes())

    def read(self, rows: np.ndarray) -> Tracks:
        """These (ascending and distinct) rows."""
        records = np.empty(len(rows), self._record)
        with self.path.open("rb") as file:
            for offset, run in self._runs(rows):
                file.seek(offset)
                file.readinto(records[run].view(np.uint8).data)
        columns = (records[name].copy() for name in ("points", "confidence", "visible"))
        return Tracks(self.frames[rows], *columns)

    def write(self, rows: np.ndarray, tracks: Tracks) -> None:
        """Replace such rows."""
        records = self._records(tracks)
        with writing(self.path), self.path.open("r+b") as file:
            for offset, run in self._runs(rows):
                file.seek(offset)
                file.write(records[run].tobytes())

    def sync(self) -> None:
        """Make what was written survive a power cut."""
        with writing(self.path), self.path.open("r+b") as file:
            os.fsync(file)

    def rows_of(self, frames: np.ndarray) -> np.ndarray:
        """The ascending rows of those of the frames that are in the file."""
        rows = np.searchsorted(self.frames, frames).clip(max=len(self) - 1)
        return np.unique(rows[self.frames[rows] == frames])

    def chunks(self) -> Iterator[Tracks]:
        """All frames in order."""
        return map(self.read, self._chunk_rows())

    def _chunk_rows(self) -> Iterator[np.ndarray]:
        length = max(1, _CHUNK_POINTS // (self.shape[0] * self.shape[1]))
        for start in range(0, len(self), length):
            yield np.arange(start, min(start + length, len(self)))

    def _runs(self, rows: np.ndarray) -> Iterator[tuple[int, slice]]:
        """For each run of consecutive rows, its offset in the file and its place among them."""
        starts = [0, *(np.flatnonzero(rows[1:] - rows[:-1] != 1) + 1).tolist()]
        for start, stop in zip(starts, [*starts[1:], len(rows)], strict=True):
            if start < stop:
                yield int(rows[start]) * self._record.itemsize, slice(start, stop)

    def _records(self, tracks: Tracks) -> np.ndarray:
        records = np.empty(len(tracks), self._record)
        records["points"], records["confidence"] = tracks.points, tracks.confidence
        records["visible"] = tracks.visible
        return records
