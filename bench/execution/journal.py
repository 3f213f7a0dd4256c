"""Unfinished work on one video, kept in the cache so that it outlives a kill."""

import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import xxhash
from filelock import FileLock, Timeout

from faunabench.bench.execution.track_file import writing
from faunabench.bench.runtime.files import atomic_path, cache_folder

_KEPT_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class Place:
    """How far the work has come.

    Attributes:
        passes: How many are finished.
        frames: How many the next pass has answered.
        state: That pass's bookmark, or None at its start.
    """

    passes: int = 0
    frames: int = 0
    state: bytes | None = None


class Journal:
    """A folder with the answers so far, and the place up to which they are complete."""

    def __init__(self, folder: Path) -> None:
        self.answers = folder / "answers"
        self._place = folder / "place"

    def place(self) -> Place | None:
        """The place that was saved last. None if there is none, or it is damaged."""
        if not self._place.is_file():
            return None
        checksum, _, content = self._place.read_bytes().partition(b"\n")
        if checksum != xxhash.xxh3_128_hexdigest(content).encode():
            return None
        counts, _, state = content.partition(b"\n")
        passes, frames = json.loads(counts)
        return Place(passes, frames, state or None)

    def save(self, place: Place) -> None:
        content = json.dumps([place.passes, place.frames]).encode() + b"\n" + (place.state or b"")
        with writing(self._place), atomic_path(self._place) as scratch:
            scratch.write_bytes(xxhash.xxh3_128_hexdigest(content).encode() + b"\n" + content)


def work_folder() -> Path:
    """Where journals are. What has lain there for a month is removed."""
    return cache_folder() / "tracking"


@contextmanager
def open_journal(key: str) -> Iterator[Journal]:
    """The journal of the work with this digest. It is removed unless the block raises."""
    root = work_folder()
    with ExitStack() as stack:
        with writing(root):
            root.mkdir(parents=True, exist_ok=True)
            _remove_abandoned(root)
            folder = root / key
            try:
                stack.enter_context(FileLock(root / f"{key}.lock", blocking=False))
            except Timeout:  # Another process is doing the same work.
                folder = Path(tempfile.mkdtemp(dir=root))
            folder.mkdir(mode=0o700, exist_ok=True)
            folder.touch()
        yield Journal(folder)
        shutil.rmtree(folder)


def _remove_abandoned(root: Path) -> None:
    for path in root.iterdir():
        with suppress(OSError):  # Another process may be removing it too.
            if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
