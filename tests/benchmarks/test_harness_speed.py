import subprocess
import sys

import numpy as np
import pytest

from faunabench.bench.scoring.evaluator import Entry
from faunabench.reports.site import MethodCard, render_site
from support.labels import make_evaluator, random_clip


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


@pytest.mark.parametrize("count", [275, 2750])
def test_scoring_and_the_site_for_twenty_methods(benchmark, count):
    rng = np.random.default_rng(0)
    clips = [random_clip(rng, f"c{n}", frames=15, keypoints=17) for n in range(count)]
    truth = make_evaluator(clips).table.truth
    entries = [Entry(f"m{n}", truth + rng.normal(0, 3 + n, truth.shape)) for n in range(20)]
    blank = dict.fromkeys(MethodCard.__dataclass_fields__, "")
    cards = [MethodCard(**blank | {"name": entry.method}) for entry in entries]
    benchmark.pedantic(lambda: render_site([make_evaluator(clips).score(entries)], cards))
