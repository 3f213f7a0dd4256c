"""Timings are reported as ratios to a yardstick taken in the same run. None is asserted."""

import time

import pytest
import torch
from safetensors.torch import load_file
from transformers import Dinov2Config, Dinov2Model

_lines = []


@pytest.fixture(scope="session")
def yardstick(dinov2_weights):
    """Times one fp32 pass of DINOv2-S at 336×336 in transformers: the fastest of several."""
    config = Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)
    model = Dinov2Model.from_pretrained(None, config=config, state_dict=load_file(dinov2_weights))
    picture = torch.randn(1, 3, 336, 336)

    @torch.inference_mode()
    def once():
        start = time.perf_counter()
        model(picture)
        return time.perf_counter() - start

    return lambda: min(once() for _ in range(8))


@pytest.fixture
def per_frame(benchmark, yardstick, request):
    """Benchmarks a job that returns how many frames it handled."""

    def measure(job, rounds=2):
        before = yardstick()
        frames = benchmark.pedantic(job, rounds=rounds)
        unit, seconds = min(before, yardstick()), benchmark.stats["min"] / frames
        benchmark.extra_info["yardsticks_per_frame"] = seconds / unit
        _lines.append(
            f"{request.node.name:<50} {seconds / unit:6.3f} yardsticks a frame "
            f"({1000 * seconds:.1f} ms against {1000 * unit:.0f} ms)"
        )

    return measure


@pytest.fixture
def report(request):
    """Adds a line to the summary."""
    return lambda text: _lines.append(f"{request.node.name:<50} {text}")


def pytest_terminal_summary(terminalreporter):
    for line in _lines:
        terminalreporter.write_line(line)
