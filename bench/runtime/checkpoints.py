"""Reading other people's checkpoints strictly, without running anything that is in them."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import torch

from faunabench.bench.core import InputError

# What training frameworks store beside the tensors. Each is read as a blank, and never called.
_IGNORED_OBJECTS = (
    *(
        f"numpy.{core}.multiarray.{name}"
        for core in ("core", "_core")
        for name in ("_reconstruct", "scalar")
    ),
    *("numpy.dtype", "numpy.ndarray", "argparse.Namespace", "builtins.getattr"),
    "mmengine.logging.history_buffer.HistoryBuffer",
)


class _Blank:
    def __init__(self, *arguments: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        pass


def read_checkpoint(path: Path) -> Any:
    """The tensors and plain data of an .npz file, a safetensors file or a torch checkpoint."""
    if path.suffix == ".safetensors":
        from safetensors import SafetensorError
        from safetensors.torch import load_file

        try:
            return load_file(path)
        except SafetensorError as error:
            raise InputError(f"{path} is damaged ({error})") from error
    if path.suffix == ".npz":
        with np.load(path, allow_pickle=False) as arrays:
            return {name: torch.from_numpy(array) for name, array in arrays.items()}
    try:
        with torch.serialization.safe_globals([(_Blank, name) for name in _IGNORED_OBJECTS]):
            return torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, ValueError) as error:
        raise InputError(f"{path} is damaged, or holds more than tensors and plain data") from error


def read_tensors(path: Path) -> dict[str, torch.Tensor]:
    """A checkpoint's tensors, bare or under `model` or `state_dict`."""
    return tensors_in(read_checkpoint(path), path)


def tensors_in(content: Any, path: Path) -> dict[str, torch.Tensor]:
    """Likewise, from what `read_checkpoint` gave."""
    for key in ("model", "state_dict"):
        if isinstance(content, dict) and isinstance(content.get(key), dict):
            content = content[key]
    if not isinstance(content, dict) or not all(map(torch.is_tensor, content.values())):
        raise InputError(f"{path} does not hold a model's tensors by name")
    return content


def load_strictly(
    model: torch.nn.Module, path: Path, tensors: dict[str, torch.Tensor] | None = None
) -> None:
    """Give the model all its weights. A missing, surplus or misshapen tensor is an error.

    Args:
        model: If it was built on the meta device, it takes the tensors as they are.
        path: The checkpoint.
        tensors: What to load, if the file has been read already.
    """
    tensors = read_tensors(path) if tensors is None else tensors
    is_empty = any(parameter.is_meta for parameter in model.parameters())
    try:
        missing, surplus = model.load_state_dict(tensors, strict=False, assign=is_empty)
    except RuntimeError as error:
        first = str(error).splitlines()[:2][-1].strip()
        raise InputError(f"{path} is for another model: {first}") from error
    problems = [
        f"{len(names)} {adjective}, such as {names[0]}"
        for adjective, names in (("missing", missing), ("surplus", surplus))
        if names
    ]
    if problems:
        raise InputError(f"{path} is for another model. Tensors: {'; '.join(problems)}")


def write_plain(checkpoint: Path, destination: Path) -> None:
    """Copy a checkpoint's tensors into an .npz file."""
    arrays: dict[str, Any] = {
        name: (tensor.float() if tensor.is_floating_point() else tensor).numpy(force=True)
        for name, tensor in read_tensors(checkpoint).items()
    }
    with destination.open("wb") as file:
        np.savez(file, **arrays)
