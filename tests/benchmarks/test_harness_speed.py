import subprocess
import sys
import time

import pytest

import faunabench
from faunabench.bench.datasets import generated
from faunabench.bench.runtime.progress import SILENT
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.preparation import compute_for, prepare


def command(*arguments):
    subprocess.run(
        [sys.executable, "-m", "faunabench", *arguments], check=True, capture_output=True
    )


@pytest.mark.parametrize("arguments", ["--help", "methods"])
def test_start_up(benchmark, arguments):
    benchmark.pedantic(command, [arguments], rounds=5)


def test_the_default_run_from_an_empty_cache(benchmark, dinov2_weights, tmp_path, monkeypatch):
    monkeypatch.setenv("FAUNABENCH_CACHE", str(tmp_path / "cache"))
    weights = f"weights={dinov2_weights}"
    benchmark.pedantic(command, ["run", "--out", str(tmp_path / "out"), "--set", weights])


def test_an_unchanged_rerun(benchmark, tmp_path):
    benchmark.pedantic(command, ["run", "--out", str(tmp_path)], rounds=2, warmup_rounds=1)


def tracking_seconds(run, method, frames):
    return next(x.ms_per_frame for x in run.boards[0].rows if x.method == method) * frames / 1000


@pytest.mark.parametrize("clips", [24, 240])
def test_the_harnesss_share_and_adding_a_method(benchmark, report, dinov2_weights, tmp_path, clips):
    """The harness is all but loading the model, and the tracker's calls with their decoding."""
    data = generated.cached_folder(recipe := generated.Recipe(clips=clips))
    generated.generate(data, recipe, "test", SILENT)
    method = find_method("match-dinov2")
    prepare(method, compute_for(method), SILENT, named=True).load()
    start = time.perf_counter()  # The second time, its libraries are imported.
    prepare(method, compute_for(method), SILENT, named=True).load()
    loading = time.perf_counter() - start

    run = benchmark.pedantic(faunabench.run, ["match-dinov2", data, tmp_path])
    whole, own = benchmark.stats["min"], tracking_seconds(run, "match-dinov2", 15 * clips)
    start = time.perf_counter()
    run = faunabench.run("match-dinov2,lucas-kanade", data, tmp_path)
    added, flow = time.perf_counter() - start, tracking_seconds(run, "lucas-kanade", 15 * clips)
    report(
        f"{whole:.1f} s: {own:.1f} tracking, {loading:.1f} loading, "
        f"{(whole - own - loading) / whole:.1%} harness; "
        f"adding a method of {flow:.1f} s took {added:.1f} s"
    )
