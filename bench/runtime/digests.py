"""Content digests, for telling whether stored work still applies."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xxhash

if TYPE_CHECKING:
    import numpy as np


def digest_files(paths: Iterable[Path]) -> str:
    """A digest of the files' bytes, in order."""
    return xxhash.xxh3_128_hexdigest(b"".join(map(digest_file, paths)))


def digest_file(path: Path) -> bytes:
    """One file's part in `digest_files`."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).digest()


def digest_values(*values: Any) -> str:
    """A digest of JSON-like values, which may hold arrays."""
    return xxhash.xxh3_128_hexdigest(json.dumps(values, sort_keys=True, default=_array).encode())


def _array(array: np.ndarray) -> list[Any]:
    return [array.dtype.str, array.shape, xxhash.xxh3_128_hexdigest(array.tobytes())]
