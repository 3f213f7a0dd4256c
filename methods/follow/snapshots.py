"""A sweep's memory as bytes, so that a long video is resumed exactly where it stopped.

Reading runs no code: it can only build arrays and the plain holders of state listed here.
"""

import io
import pickle
from typing import Any

import numpy as np
import torch

from faunabench.methods.follow.animal import Anchor, Animal
from faunabench.methods.follow.crops import Crop
from faunabench.methods.follow.keypoints import KeypointMatcher
from faunabench.methods.follow.locator import Locator
from faunabench.methods.follow.pose import Pose
from faunabench.methods.follow.sights import Sight
from faunabench.methods.follow.steadying import Steadier, Step
from faunabench.methods.follow.sweep import Memory, Row
from faunabench.methods.follow.template import Template

_HOLDERS = (
    *(Anchor, Animal, Crop, KeypointMatcher, Locator, Memory),
    *(Pose, Row, Sight, Steadier, Step, Template),
)
_CLASSES = {(each.__module__, each.__name__): each for each in _HOLDERS}


def freeze(memory: Memory, outside: tuple[object, ...]) -> bytes:
    """`outside` are the things that it refers to but does not own, such as the backbone."""
    arrays: list[torch.Tensor] = []
    tokens = {id(each): ("outside", index) for index, each in enumerate(outside)}

    class Writer(pickle.Pickler):
        def persistent_id(self, value: Any) -> tuple[str, int] | None:
            if id(value) not in tokens and isinstance(value, torch.Tensor):
                tokens[id(value)] = "tensor", len(arrays)
                arrays.append(value)
            elif id(value) not in tokens and isinstance(value, np.ndarray | np.generic):
                tokens[id(value)] = "array" if value.ndim else "scalar", len(arrays)
                arrays.append(torch.from_numpy(np.array(value)))
            return tokens.get(id(value))

    structure, whole = io.BytesIO(), io.BytesIO()
    Writer(structure).dump(memory)
    torch.save([structure.getvalue(), arrays], whole)
    return whole.getvalue()


def thaw(frozen: bytes, outside: tuple[object, ...]) -> Memory:
    """The inverse of `freeze`, given their counterparts."""
    structure, arrays = torch.load(io.BytesIO(frozen), weights_only=True)

    class Reader(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> type:
            return _CLASSES[module, name]

        def persistent_load(self, token: tuple[str, int]) -> object:
            kind, index = token
            if kind in ("array", "scalar"):
                array = arrays[index].numpy()
                return array if kind == "array" else array[()]
            return (outside if kind == "outside" else arrays)[index]

    return Reader(io.BytesIO(structure)).load()
