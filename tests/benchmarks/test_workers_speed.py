"""Two one-core workers against one. The target is 1.7 times as fast."""

import os
import time

import pytest
import torch

import faunabench


@pytest.fixture
def use_cores():
    """A lone worker would otherwise decode on the second core."""
    if not hasattr(os, "sched_getaffinity") or len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores that processes can be held to")
    cores, threads = sorted(os.sched_getaffinity(0)), torch.get_num_threads()

    def use_cores(count):
        os.sched_setaffinity(0, cores[:count])
        torch.set_num_threads(count)

    yield use_cores
    os.sched_setaffinity(0, cores)
    torch.set_num_threads(threads)


def test_two_one_core_workers_against_one(benchmark, use_cores, real_data, tmp_path, capsys):
    """Whole runs on BADJA: planning, starting the workers, scoring and the site all count."""
    faunabench.run("static", real_data / "badja", tmp_path / "imports", limit=1)

    def seconds(workers):
        use_cores(workers)
        start = time.perf_counter()
        faunabench.run("dis-flow", real_data / "badja", tmp_path / str(workers), workers=workers)
        return time.perf_counter() - start

    one = seconds(1)
    two = benchmark.pedantic(seconds, [2])
    benchmark.extra_info["speed_up"] = one / two
    with capsys.disabled():
        print(f"\none worker {one:.1f} s, two {two:.1f} s: {one / two:.2f} times as fast")
