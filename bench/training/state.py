"""All that changes during training, saved so that it can go on exactly where it was."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from faunabench.bench.core import InputError
from faunabench.bench.core.records import Preset
from faunabench.bench.runtime.configs import validate
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.files import atomic_path
from faunabench.bench.runtime.learning import read_metadata
from faunabench.bench.training.lineage import Epoch

Tensors = dict[str, torch.Tensor]


@dataclass
class Position:
    """How far training has come.

    Attributes:
        losses: The sum over the steps of the present epoch.
    """

    step: int = 0
    losses: float = 0
    seconds: float = 0
    epochs: list[Epoch] = field(default_factory=list)
    best: int = 0


class State:
    """The model and its optimiser, the best weights so far, and the position."""

    def __init__(self, model: torch.nn.Module, preset: Preset, compute: Compute) -> None:
        self.model = model.to(compute.device)
        alike: dict[tuple[float, bool], list[torch.Tensor]] = {}
        for each in model.parameters():
            if each.requires_grad:
                alike.setdefault((getattr(each, "rate_share", 1), each.ndim > 1), []).append(each)
        # Biases, norms and single numbers such as α are not decayed.
        groups: list[dict[str, Any]] = [
            {"params": learned, "rate_share": share, "weight_decay": preset.weight_decay * decays}
            for (share, decays), learned in alike.items()
        ]
        self.optimiser = torch.optim.AdamW(groups, fused=True)
        device = torch.device(compute.device).type
        self.scaler = torch.GradScaler(device, enabled=compute.precision == "fp16")
        self.position, self.best = Position(), Tensors()

    def keep_as_best(self, epoch: int) -> None:
        """Copy the present weights."""
        self.best, self.position.best = _copied(self.model.state_dict()), epoch

    def save(self, path: Path, key: str) -> None:
        """Write atomically, under the key of the training that it belongs to."""
        tensors = {f"best/{name}": each for name, each in self.best.items()}
        tensors |= {f"model/{name}": each for name, each in self.model.state_dict().items()}
        for index, moments in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{index}/{name}": each for name, each in moments.items()}
        position, scaler = json.dumps(asdict(self.position)), json.dumps(self.scaler.state_dict())
        write_tensors(path, _copied(tensors), {"key": key, "position": position, "scaler": scaler})

    def restore(self, path: Path) -> None:
        """Continue from a saved state."""
        metadata, parts = read_metadata(path), dict[str, Tensors]()
        try:
            for name, tensor in load_file(path).items():
                part, _, rest = name.rpartition("/")
                parts.setdefault(part, {})[rest] = tensor.clone()
        except SafetensorError as error:
            raise InputError(f"{path} is damaged; delete it to start again") from error
        self.model.load_state_dict(parts.pop("model"))
        self.best = parts.pop("best", {})
        moments = {int(part.removeprefix("optimiser/")): each for part, each in parts.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        self.scaler.load_state_dict(json.loads(metadata["scaler"]))
        self.position = validate(Position, json.loads(metadata["position"]), path)


def write_tensors(path: Path, tensors: Tensors, metadata: dict[str, str]) -> None:
    """Write a safetensors file atomically."""
    with atomic_path(path) as scratch:
        try:
            save_file(tensors, scratch, metadata)
        except SafetensorError as error:
            raise InputError(f"{path} cannot be written ({error})") from error


def _copied(tensors: Tensors) -> Tensors:
    return {name: each.detach().to("cpu", copy=True).contiguous() for name, each in tensors.items()}
