"""Whether a training step waits for its data, and whether memory grows with the dataset."""

import subprocess
import sys

import pytest

import faunabench

TRAIN = """
import sys, time
import faunabench
from faunabench.bench.training.loop import Loop

spent = {"_batch": 0, "_step": 0}

def timed(name, original):
    def method(*arguments):
        start = time.perf_counter()
        result = original(*arguments)
        spent[name] += time.perf_counter() - start
        return result
    setattr(Loop, name, method)

for name in spent:
    timed(name, getattr(Loop, name))
method, data, out = sys.argv[1:]
settings = {"training.clips": 1000, "training.validation_clips": 1, "training.epochs": 1}
faunabench.train(method, data, out, settings=settings)
# getrusage would give the peak of the process that started this one.
peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) // 1024
print(f"loading takes {spent['_batch'] / spent['_step']:.2f} of a step's time; peak {peak} MB")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's peak memory")
@pytest.mark.parametrize("clips", [2, 20])
@pytest.mark.parametrize("method", ["supervised-dinov2", "follow-trained"])
def test_training(benchmark, report, dinov2_weights, tmp_path, method, clips):
    """There are twice as many training clips."""
    data = faunabench.get_dataset("synthetic", settings={"clips": clips, "frames": 8})
    command = [sys.executable, "-c", TRAIN, method, data, tmp_path / "out"]
    report(benchmark.pedantic(subprocess.check_output, [command], {"text": True}).strip())
