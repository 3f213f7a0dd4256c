"""Messages between two interpreters: a line of JSON, then the bytes of its arrays.

Nothing is pickled, since the two sides have different versions of numpy.
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from io import BufferedIOBase
from typing import Any

import numpy as np

Message = dict[str, Any]
"""JSON-like values and arrays, with what the message is about under `kind`."""

_ARRAY = "__array__"


@dataclass(frozen=True)
class Channel:
    """One end of a pair of pipes."""

    incoming: BufferedIOBase
    outgoing: BufferedIOBase

    def send(self, kind: str, **content: Any) -> None:
        """Write a message, with arrays at any depth."""
        arrays = []

        def set_aside(array: np.ndarray) -> dict[str, Any]:
            arrays.append(np.ascontiguousarray(array))
            return {_ARRAY: [array.dtype.str, array.shape]}

        header = json.dumps({"kind": kind, **content}, default=set_aside)
        self.outgoing.write(header.encode() + b"\n")
        for array in arrays:
            self.outgoing.write(_bytes_of(array))
        self.outgoing.flush()

    def receive(self) -> Message:
        """Wait for the next message.

        Raises:
            EOFError: If the other side has gone.
        """
        header = self.incoming.readline()
        if not header.endswith(b"\n"):
            raise EOFError
        return json.loads(header, object_hook=self._with_array)

    def _with_array(self, value: dict[str, Any]) -> Any:
        if _ARRAY not in value:
            return value
        dtype, shape = value[_ARRAY]
        array = np.empty(shape, dtype)
        if self.incoming.readinto(_bytes_of(array)) != array.nbytes:
            raise EOFError
        return array


def _bytes_of(array: np.ndarray) -> memoryview:
    return array.reshape(-1).view(np.uint8).data
