"""A folder in which we add and remove files of our own, and touch no others."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath

from faunabench.bench.runtime.configs import read_json, validate
from faunabench.bench.runtime.files import write_json

_LIST = ".faunabench-files.json"


def stays_inside(name: str) -> bool:
    """Whether a path that was read from a file leads only down from a folder, on any system."""
    path = PureWindowsPath(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts


@contextmanager
def replacing_files(folder: Path, names: Collection[str]) -> Iterator[None]:
    """Write the files of these names within the block. Our earlier ones are then deleted.

    The names are listed beforehand, so that an interrupted run leaves no file unaccounted for.
    """
    listing = folder / _LIST
    earlier = validate(set[str], read_json(listing), listing) if listing.exists() else set()
    if names:
        write_json(listing, sorted(earlier.union(names)))
    yield
    stale = [folder / name for name in earlier.difference(names) if stays_inside(name)]
    for path in stale:
        path.unlink(missing_ok=True)
    if names:
        write_json(listing, sorted(names))
    else:
        listing.unlink(missing_ok=True)
    for parent in {path.parent for path in stale}:
        with suppress(OSError):  # It holds something still.
            parent.rmdir()
