"""Running a torch network on the chosen device and runtime."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType

import torch

from faunabench.bench.runtime.devices import Compute

Network = Callable[[torch.Tensor], torch.Tensor]

_OPENVINO_TYPES = {"fp32": "f32", "bf16": "bf16", "fp16": "f16"}


def prepare_network(module: torch.nn.Module, example: torch.Tensor, compute: Compute) -> Network:
    """Make a fast inference function, from one float32 tensor to another, out of a module.

    Every axis of the input but the last may differ from the example's.
    """
    module = module.eval().requires_grad_(False).to(compute.device)
    if compute.runtime == "openvino":
        return _openvino_network(module, example, compute.precision)

    def run(inputs: torch.Tensor) -> torch.Tensor:
        with compute.autocast():
            return module(inputs).float()

    return run


@contextmanager
def sparing_threads(compute: Compute) -> Iterator[None]:
    """For small torch operations between calls of a network that OpenVINO runs.

    Torch's idle threads spin after each operation, on the cores that OpenVINO then needs.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1 if compute.runtime == "openvino" else threads)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _import_openvino() -> ModuleType:
    # OpenVINO reports its own import over the network unless this module cannot be found.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


def _openvino_network(module: torch.nn.Module, example: torch.Tensor, precision: str) -> Network:
    openvino = _import_openvino()
    shape = [-1] * (example.ndim - 1) + [example.shape[-1]]
    with warnings.catch_warnings():
        # The converter traces with torch.jit, which warns that it is deprecated.
        warnings.simplefilter("ignore")
        model = openvino.convert_model(module, example_input=example, input=[shape])
    options = {
        "INFERENCE_PRECISION_HINT": _OPENVINO_TYPES[precision],
        "INFERENCE_NUM_THREADS": torch.get_num_threads(),
        # Pinned threads would share cores with those of other runs on the machine.
        "ENABLE_CPU_PINNING": False,
    }
    request = openvino.Core().compile_model(model, "CPU", options).create_infer_request()
    return lambda inputs: torch.from_numpy(request.infer(inputs.contiguous().numpy())[0])
