"""Where computed features are kept: one file each, under a size cap, shared between processes."""

import math
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

import xxhash

from faunabench.bench.core import InputError
from faunabench.bench.runtime.files import atomic_path, cache_folder

CAP_VARIABLE = "FAUNABENCH_FEATURE_CACHE_GB"

_DEFAULT_GIGABYTES = 20
_SPARE_DISK_BYTES = 10**9  # left for results, which cannot be had again as easily
_CHECKSUM_BYTES = 8
# Shares of the cap: what an eviction leaves, and what is written before looking at the folder
# again. Both keep the looks rare; the second also bounds what other processes add unseen.
_KEPT_SHARE, _UNSEEN_SHARE = 0.9, 0.05


def feature_cap_bytes() -> int:
    """The most that the feature cache may hold. 0 means that nothing is added to it."""
    text = os.environ.get(CAP_VARIABLE) or _DEFAULT_GIGABYTES
    with suppress(ValueError):
        if 0 <= (cap := float(text) * 1e9) < math.inf:
            return round(cap)
    raise InputError(f"{CAP_VARIABLE} must be a number of gigabytes, such as 2.5, not '{text}'")


class FeatureStore:
    """Bytes by key. The least recently used go first, and no fault of the disk is an error.

    Attributes:
        hits: How many entries this process has read, by which a timing knows of the help.
    """

    hits = 0

    def __init__(self) -> None:
        self.cap_bytes = feature_cap_bytes()
        self._folder = cache_folder() / "features"
        self._allowance = 0.0

    def __contains__(self, key: str) -> bool:
        return os.path.isfile(self._folder / key)  # noqa: PTH113 (Path's can raise)

    def get(self, key: str) -> bytes | None:
        """None if it was never stored, has been evicted or is damaged."""
        path = self._folder / key
        try:
            with path.open("rb") as file:
                checksum, content = file.read(_CHECKSUM_BYTES), file.read()
        except OSError:
            return None
        if checksum != xxhash.xxh3_64_digest(content):
            return None
        _mark_used(path)
        FeatureStore.hits += 1
        return content

    def put(self, key: str, content: bytes) -> None:
        """Store it, if there is room."""
        size = _CHECKSUM_BYTES + len(content)
        if size > self.cap_bytes:
            return
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            if size > self._allowance:
                room = self._make_room(size)
                self._allowance = min(room, size + _UNSEEN_SHARE * self.cap_bytes)
            if shutil.disk_usage(self._folder).free < size + _SPARE_DISK_BYTES:
                return
            with atomic_path(self._folder / key) as scratch:
                scratch.write_bytes(xxhash.xxh3_64_digest(content) + content)
            self._allowance -= size
            _mark_used(self._folder / key)

    def _make_room(self, size: int) -> int:
        """Evict if `size` more bytes would not fit, and return the room that is left."""
        files = []
        with os.scandir(self._folder) as entries:
            for entry in entries:
                with suppress(OSError):  # Another process may have evicted it.
                    facts = entry.stat()
                    files.append((facts.st_mtime_ns, facts.st_size, entry.path))
        total = sum(length for _, length, _ in files)
        if total + size > self.cap_bytes:
            for _, length, path in sorted(files):
                if total + size <= _KEPT_SHARE * self.cap_bytes:
                    break
                with suppress(OSError):  # Windows keeps a file that is being read.
                    Path(path).unlink(missing_ok=True)
                    total -= length
        return self.cap_bytes - total


def _mark_used(path: Path) -> None:
    now = time.time_ns()  # Finer than the file system's own clock.
    with suppress(OSError):
        os.utime(path, ns=(now, now))
