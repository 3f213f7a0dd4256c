"""Choosing the device, precision and runtime for a network."""

import os
import platform
import re
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from faunabench.bench.core import InputError

_TORCH_TYPES = {"fp32": "float32", "bf16": "bfloat16", "fp16": "float16"}


@dataclass(frozen=True)
class Compute:
    """Where and how a network runs.

    Attributes:
        device: A torch device: "cpu", "cuda", "cuda:1" or "mps".
        precision: "fp32", "bf16" or "fp16".
        runtime: "torch" or "openvino", for networks that can use either.
    """

    device: str = "cpu"
    precision: str = "fp32"
    runtime: str = "torch"

    @property
    def dtype(self) -> Any:
        """Torch's type for this precision."""
        import torch

        return getattr(torch, _TORCH_TYPES[self.precision])

    def autocast(self) -> AbstractContextManager[Any]:
        """A context in which torch computes at this precision."""
        import torch

        reduced = self.precision != "fp32"
        dtype = self.dtype if reduced else None
        return torch.autocast(self.device.split(":")[0], dtype=dtype, enabled=reduced)


def choose_compute(device: str = "auto", precision: str = "auto", runtime: str = "auto") -> Compute:
    """Replace each "auto" with the fastest choice for this machine, and check the others."""
    device = _choose_device(device.lower())
    precision = _one_of("precision", precision, tuple(_TORCH_TYPES)) or _best_precision(device)
    has_openvino = device == "cpu" and find_spec("openvino") is not None
    runtime = _one_of("runtime", runtime, ("torch", "openvino")) or (
        "openvino" if has_openvino else "torch"
    )
    if runtime == "openvino" and not has_openvino:
        raise InputError("the openvino runtime needs the openvino package and the device cpu")
    return Compute(device, precision, runtime)


def hardware_name(device: str) -> str:
    """The processor behind a device, as recorded beside timings."""
    import torch

    if device.startswith("cuda"):
        return torch.cuda.get_device_name(device)
    processor = torch.cpu.get_capabilities().get("cpu_name", "unknown CPU")
    return f"{processor} GPU" if device == "mps" else f"{processor}, {os.cpu_count()} threads"


@cache
def processor_name() -> str:
    """As the system gives it, which spares a worker the import of torch."""
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text("utf-8")):
            return found[1].strip()
    return platform.processor() or platform.machine()


def _one_of(option: str, value: str, choices: tuple[str, ...]) -> str | None:
    if value.lower() not in ("auto", *choices):
        raise InputError(f"unknown {option} '{value}'; choose auto, {', '.join(choices)}")
    return None if value.lower() == "auto" else value.lower()


def _choose_device(device: str) -> str:
    import torch

    present = ["cuda"] * torch.cuda.is_available() + ["mps"] * torch.mps.is_available() + ["cpu"]
    if device == "auto":
        return present[0]
    numbered = re.fullmatch(r"cuda:(\d+)", device)
    if device in present or (numbered and int(numbered[1]) < torch.cuda.device_count()):
        return device
    raise InputError(f"there is no device '{device}' here; choose auto, {', '.join(present)}")


def _best_precision(device: str) -> str:
    import torch

    if device.startswith("cuda"):
        return "bf16" if torch.cuda.get_device_capability(device)[0] >= 8 else "fp16"
    if device == "mps":
        return "fp16"
    # Emulated bf16 is slower than fp32.
    capabilities = torch.cpu.get_capabilities()
    return "bf16" if capabilities.get("avx512_bf16") or capabilities.get("amx_bf16") else "fp32"
