import subprocess
import sys

import pytest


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
