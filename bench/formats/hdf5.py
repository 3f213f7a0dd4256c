"""Opening HDF5 files, which DeepLabCut and SLEAP both use."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from faunabench.bench.core import InputError
from faunabench.bench.core.errors import describe
from faunabench.bench.core.limits import MAX_LABEL_BYTES
from faunabench.bench.runtime.files import atomic_path

_CHUNK_BYTES = 2**16


@contextmanager
def reading(path: Path, kind: str) -> Iterator[h5py.File]:
    """The open file. Whatever is missing from it or damaged becomes an InputError."""
    try:
        with h5py.File(path, "r") as file:
            yield file
    except InputError:
        raise
    except (OSError, LookupError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be read as {kind} ({describe(error)})") from error


def load(dataset: h5py.Dataset) -> np.ndarray:
    """A whole array, unless it is over the limit."""
    check_size(dataset)
    return dataset[()]


def check_size(part: h5py.Dataset | h5py.Group) -> None:
    """Refuse an array, or a group's own arrays, if too large. A small file can hold such."""
    members = part.values() if isinstance(part, h5py.Group) else [part]
    if sum(each.nbytes for each in members if isinstance(each, h5py.Dataset)) > MAX_LABEL_BYTES:
        raise InputError(f"{part.file.filename}: over the limit of {MAX_LABEL_BYTES >> 20} MB")


@contextmanager
def writing(path: Path) -> Iterator[h5py.File]:
    """A new file, which takes its place only once it is whole."""
    with atomic_path(path) as scratch, _Shielded(scratch, "w+") as raw:
        try:
            with h5py.File(raw, "w") as file:
                yield file
        finally:
            if raw.failure:
                raise raw.failure


class _Shielded(io.FileIO):
    """Keeps a full disk from HDF5, which crashes the process some time after a failed write."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        rest = whole = memoryview(data).cast("B")
        with self._noting_failure():
            while rest:
                rest = rest[super().write(rest) :]
        return len(whole)

    def truncate(self, size: int | None = None) -> int:
        with self._noting_failure():
            super().truncate(size)
        return size or 0

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = self.failure or error


def append(group: h5py.Group, name: str, rows: np.ndarray) -> None:
    """Add rows to an array, which is made if need be."""
    if name not in group:
        shape = rows.shape[1:]
        length = max(1, _CHUNK_BYTES // (rows.itemsize * int(np.prod(shape))))
        group.create_dataset(
            name, (0, *shape), rows.dtype, maxshape=(None, *shape), chunks=(length, *shape)
        )
    dataset = group[name]
    dataset.resize(len(dataset) + len(rows), axis=0)
    dataset[len(dataset) - len(rows) :] = rows
