"""`--workers`: the same scores from other processes."""

import json
import os
import sys
from dataclasses import replace

import pytest
import torch

import faunabench
from faunabench.bench.execution.cluster import share_out
from faunabench.bench.execution.posts import ProcessWorker
from faunabench.bench.execution.staffing import local_posts
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.training.lineage import read_lineage
from support.commands import bench, rows_by_method
from support.drifter import write_drifter
from support.drivers import scores, write_walker
from support.trackers import write_tracker


def test_workers_give_the_same_scores_and_load_a_method_once(small_dataset, tmp_path):
    log = tmp_path / "loads"
    header = f"""import os, sys
with open({str(log)!r}, "a") as log:
    print(os.getpid(), os.environ.get("OMP_NUM_THREADS"), "torch" in sys.modules, file=log)
"""
    methods = [write_tracker(tmp_path, header=header, name="Logs"), write_walker(tmp_path)]
    methods.append("lucas-kanade")
    faunabench.run(methods, small_dataset, tmp_path / "here")
    faunabench.run(methods, small_dataset, tmp_path / "there", workers=2)
    assert scores(tmp_path / "there") == scores(tmp_path / "here")
    loads = [x.split() for x in log.read_text().splitlines() if x.split()[0] != str(os.getpid())]
    assert len(loads) == len({pid for pid, *_ in loads}) > 0
    assert {tuple(x[1:]) for x in loads} == {(str(max(1, torch.get_num_threads() // 2)), "False")}

    assert "one of 2 workers" in rows_by_method(tmp_path / "there")["Mine"]["hardware"]
    provenance = json.loads((tmp_path / "there" / "run.json").read_text("utf-8"))
    assert "one of 2 workers" in provenance["methods"]["Mine"]["hardware"]
    next((tmp_path / "there").glob("predictions/*/mine*/*")).unlink()
    faunabench.run(methods, small_dataset, tmp_path / "there")
    assert rows_by_method(tmp_path / "there")["Mine"]["ms_per_frame"] is None


def test_folds_are_trained_by_workers(small_dataset, tmp_path, monkeypatch):
    drifter = write_drifter(tmp_path)
    for name, workers in (("here", None), ("there", 2)):
        monkeypatch.setenv("FAUNABENCH_CACHE", str(tmp_path / f"cache-{name}"))
        faunabench.run(drifter, small_dataset, tmp_path / name, holdout="family", workers=workers)
        # From now on, training in this process would fail.
        monkeypatch.setattr("faunabench.bench.training.jobs.load_learner", None)
    assert scores(tmp_path / "there") == scores(tmp_path / "here")
    assert len(list(tmp_path.glob("cache-there/checkpoints/*"))) == 4


def test_a_training_that_starts_from_another_gets_it_from_the_driver(
    small_dataset, tmp_path, own_cache, monkeypatch
):
    (tmp_path / "first").mkdir()
    first = find_method(write_drifter(tmp_path / "first"))
    monkeypatch.setattr("faunabench.bench.training.starts.find_method", lambda name: first)
    (learner := tmp_path / "second.py").write_text(
        "from support import drifter\n"
        "class Learner(drifter.Learner):\n"
        "    def __init__(self, start): assert start.is_file()\n"
    )
    second = write_drifter(tmp_path, learner=f"{learner}:Learner")
    settings = {"training.start": "vitpose-s"}
    faunabench.run(second, small_dataset, tmp_path / "here", settings=settings)
    for checkpoint in own_cache.glob("checkpoints/*/model.safetensors"):
        if read_lineage(checkpoint).preset.start:
            checkpoint.unlink()
        else:
            start, made = checkpoint.relative_to(own_cache), checkpoint.read_bytes()

    def elsewhere(post):
        with monkeypatch.context() as patch:
            patch.setenv("FAUNABENCH_CACHE", str(tmp_path / "far"))
            return ProcessWorker(replace(post, remote=True))

    monkeypatch.setattr("faunabench.bench.execution.staffing.ProcessWorker", elsewhere)
    faunabench.run(second, small_dataset, tmp_path / "there", settings=settings, workers=1)
    assert (tmp_path / "far" / start).read_bytes() == made
    assert scores(tmp_path / "there") == scores(tmp_path / "here")


def test_a_suite_takes_workers(small_dataset, tmp_path, capsys):
    place = "--dataset", small_dataset, "--out", tmp_path
    suite = "--suite", "promptable-apt", "--methods", "static"
    assert bench(capsys, "run", *suite, *place, "--workers", 1).status == 0
    assert "one of 1 workers" in rows_by_method(tmp_path)["static"]["hardware"]


def test_a_method_that_does_not_load_in_a_worker_is_named(small_dataset, tmp_path):
    mine = write_tracker(tmp_path, header="import not_installed_anywhere")
    with pytest.raises(faunabench.MethodUnavailableError, match="not_installed_anywhere"):
        faunabench.run(mine, small_dataset, tmp_path / "out", workers=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [(("--workers", 0), "from 1 to"), (("--ray", "auto"), ".[ray]")],
)
def test_bad_choices_are_refused(options, message, small_dataset, tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    place = "--dataset", small_dataset, "--out", tmp_path
    result = bench(capsys, "run", "--methods", "static", *place, *options)
    assert result.status == 2
    assert message in result.err


def test_workers_take_the_visible_gpus_in_turn(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    assert [post.gpu for post in local_posts(3, "cuda")] == ["3", "5", "3"]
    assert [post.gpu for post in local_posts(2, "cuda:1")] == [None, None]


@pytest.mark.parametrize(
    ("workers", "gpus", "shares"),
    [(None, False, (22, 1)), (3, False, (3, 6)), (None, True, (4, 4)), (1, True, (1, 16))],
)
def test_a_clusters_cores_are_shared_out_machine_by_machine(workers, gpus, shares):
    assert share_out([{"CPU": 16, "GPU": 4}, {"CPU": 6}], workers, gpus=gpus) == shares
