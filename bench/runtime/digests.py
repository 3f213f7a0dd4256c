"""Content digests, for telling whether stored work still applies."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import xxhash


def digest_files(paths: Iterable[Path]) -> str:
    """A digest of the files' bytes, in order."""
    total = xxhash.xxh3_128()
    for path in paths:
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, xxhash.xxh3_128).digest())
    return total.hexdigest()


def digest_values(*values: Any) -> str:
    """A digest of JSON-like values, which may hold arrays."""
    return xxhash.xxh3_128_hexdigest(json.dumps(values, sort_keys=True, default=_array).encode())


def _array(array: np.ndarray) -> list[Any]:
    return [array.dtype.str, array.shape, xxhash.xxh3_128_hexdigest(array.tobytes())]
