"""Digests of checkpoints, remembered so that gigabytes are not read again on each run."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import xxhash

from faunabench.bench.runtime.digests import digest_file, digest_values
from faunabench.bench.runtime.files import atomic_path, cache_folder

_LARGE_BYTES = 2**24
_CLOCK_TICK_SECONDS = 2  # of the coarsest file systems


def digest_weights(paths: Iterable[Path]) -> str:
    """The same as `digest_files`. A large file is read again only once it has been changed."""
    return xxhash.xxh3_128_hexdigest(b"".join(map(_digest, paths)))


def _digest(path: Path) -> bytes:
    facts = path.stat()
    # A file that was only just written could change again without its times showing it.
    if facts.st_size < _LARGE_BYTES or abs(time.time() - facts.st_mtime) < _CLOCK_TICK_SECONDS:
        return digest_file(path)
    name = digest_values(
        str(path.resolve()), facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
    )
    note = cache_folder() / "weights" / "digests" / name
    with suppress(OSError):
        if len(digest := note.read_bytes()) == xxhash.xxh3_128().digest_size:
            return digest
    digest = digest_file(path)
    with suppress(OSError), atomic_path(note) as scratch:
        scratch.write_bytes(digest)
    return digest
