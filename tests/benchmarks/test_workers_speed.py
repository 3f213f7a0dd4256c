"""Two one-core workers against one. The target is 1.7 times as fast."""

import time

import pytest
import torch

import faunabench


@pytest.fixture
def threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


def test_two_one_core_workers_against_one(benchmark, threads, tmp_path, capsys):
    """Whole runs: planning, starting the workers, scoring and the site all count."""
    sizes = {"clips": 4, "frames": 15}
    data = faunabench.get_dataset("synthetic", tmp_path / "data", settings=sizes)
    faunabench.run("static", data, tmp_path / "imports")

    def seconds(workers):
        threads(workers)  # The workers share these.
        out, start = tmp_path / str(workers), time.perf_counter()
        # A clip prompted on each frame in turn is much tracking for little drawing.
        faunabench.run("dis-flow", data, out, references="each", workers=workers)
        return time.perf_counter() - start

    one = seconds(1)
    two = benchmark.pedantic(seconds, [2])
    benchmark.extra_info["speed_up"] = one / two
    with capsys.disabled():
        print(f"\none worker {one:.1f} s, two {two:.1f} s: {one / two:.2f} times as fast")
