import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import faunabench
from faunabench.bench.runtime import weights
from support.commands import Notes, bench, read_summary, rows_by_method
from support.trackers import write_tracker

FAILS_ON_ONE_CLIP = """
    if task.prompt.species[0] == "tiger":
        raise {}
"""


@pytest.fixture
def run(capsys, small_dataset, tmp_path):
    def run(methods, *options):
        place = "--dataset", small_dataset, "--out", tmp_path / "out"
        return bench(capsys, "run", "--methods", methods, *place, *options)

    return run


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """No weights on the machine, and none to be had."""

    class Hub:
        HF_HUB_CACHE = tmp_path

        def __init__(self, *submodule):
            pass

        def __getattr__(self, name):
            raise ConnectionError

    monkeypatch.setattr(weights, "_hub", Hub)
    monkeypatch.setattr(weights, "_folder", lambda _: tmp_path)


def test_the_summary_and_the_points_agree(run, tmp_path):
    result = run("static,lucas-kanade", "--protocol", "standard,squashed", "--reference", "middle")
    assert result.status == 0
    assert "SYNTHETIC" in result.out
    assert "bench data get badja" in result.out
    assert "Reusing 0 of 8 results" in result.out
    summary = read_summary(tmp_path / "out")
    assert summary["format_version"] == 1
    assert set(summary["comparisons"][0]) >= {
        *("dataset", "protocol", "metric", "a", "b", "difference", "p", "p_adjusted")
    }
    points = pd.read_parquet(tmp_path / "out" / "points.parquet")
    assert len(summary["rows"]) == 4
    for row in summary["rows"]:
        assert (row["dataset"], row["reference"], row["boxes"]) == ("synthetic", "middle", "none")
        assert (row["status"], row["clips"], row["fold"]) == ("ok", 4, None)
        assert row["ms_per_frame"] > 0
        own = points[(points.method == row["method"]) & (points.protocol == row["protocol"])]
        hits = own["pck@0.05box"].astype(float)
        score = (
            hits.mean() if row["protocol"] == "squashed" else hits.groupby(own.video).mean().mean()
        )
        assert (row["points"], row["metrics"]["pck@0.05box"]["value"]) == (
            len(own),
            pytest.approx(100 * score),
        )


def test_the_run_records_how_it_was_made(run, tmp_path):
    run("lucas-kanade", "--set", "window=9", "--limit", "2", "--split", "train")
    record = json.loads((tmp_path / "out" / "run.json").read_text())
    assert record["methods"]["lucas-kanade"]["settings"]["window"] == 9
    assert record["versions"]["numpy"] == np.__version__
    files = record["boards"][0]["predictions"]["lucas-kanade"]
    assert [name[:9] for name in files] == ["train-000", "train-001"]
    table = pd.read_parquet(tmp_path / "out" / "predictions" / next(iter(files.values())))
    assert list(table) == ["frame", "individual", "keypoint", "x", "y", "confidence", "visible"]


def test_a_change_redoes_exactly_what_it_affects(small_dataset, tmp_path):
    data = shutil.copytree(small_dataset, tmp_path / "data")
    (tmp_path / "helper_for_reuse.py").write_text("A = 1\n")
    (tmp_path / "w.bin").write_bytes(b"first")
    hub_file = {"repository": "none/none", "file": "w.bin", "megabytes": 1}
    options = {"record": {"settings": {"gain": 1}, "weights": hub_file}}
    mine = write_tracker(tmp_path, header="import helper_for_reuse", **options)
    settings = {"weights": tmp_path / "w.bin"}

    def redone():
        notes = Notes()
        faunabench.run(["static", mine], data, tmp_path / "out", settings=settings, progress=notes)
        return 8 - int(re.search(r"Reusing (\d) of 8", notes.text)[1])

    def shift_label(row):
        file = next(data.glob("test/test-000*/labels.npz"))
        labels = dict(np.load(file))
        labels["points"][row] += 1
        np.savez(file, **labels)

    assert [redone(), redone()] == [8, 0]
    settings["gain"] = 2
    assert redone() == 4
    settings["gain"] = 1
    assert redone() == 0
    (tmp_path / "w.bin").write_bytes(b"again")
    assert redone() == 4
    write_tracker(tmp_path, header="import helper_for_reuse  # a comment", **options)
    assert redone() == 0
    write_tracker(tmp_path, "pass", header="import helper_for_reuse", **options)
    assert redone() == 4
    (tmp_path / "helper_for_reuse.py").write_text("A = 2\n")
    assert redone() == 4
    frames = sorted(data.glob("test/test-001*/frames/*"))
    shutil.copy(frames[0], frames[2])
    assert redone() == 2
    shift_label(row=3)
    assert redone() == 0
    shift_label(row=0)
    assert redone() == 2
    next((tmp_path / "out").glob("predictions/*/static/test-002*")).write_bytes(b"damaged")
    assert redone() == 1


def test_a_rerun_gives_the_same_summary(run, tmp_path):
    run("static,dis-flow")
    first = read_summary(tmp_path / "out")
    assert "nothing to track" in run("static,dis-flow").out
    assert read_summary(tmp_path / "out") == first


def test_a_failed_clip_counts_as_wrong_and_is_tried_again(run, tmp_path):
    mine = write_tracker(tmp_path, FAILS_ON_ONE_CLIP.format("MemoryError('too long')"))
    result = run(f"{mine},static")
    assert result.status == 1
    assert "Mine failed on test-001-tiger: MemoryError: too long" in result.out
    rows = rows_by_method(tmp_path / "out")
    assert (rows["Mine"]["status"], rows["static"]["status"]) == ("incomplete", "ok")
    assert rows["Mine"]["points"] == rows["static"]["points"]
    points = pd.read_parquet(tmp_path / "out" / "points.parquet")
    by_clip = points.groupby(["method", "clip"])["pck@0.1img"].sum().unstack(0)
    assert (
        by_clip.Mine.tolist() == by_clip.static.where(by_clip.index != "test-001-tiger", 0).tolist()
    )
    assert by_clip.static["test-001-tiger"] > 0
    assert "Reusing 7 of 8" in run(f"{mine},static").out


def test_an_interrupted_run_keeps_its_finished_clips(run, tmp_path):
    mine = write_tracker(tmp_path, FAILS_ON_ONE_CLIP.format("KeyboardInterrupt"))
    assert run(mine).status == 130
    assert "Reusing 1 of 4" in run(mine, "--dry-run").out


def test_without_a_network_the_weight_free_methods_give_a_board(run, offline, tmp_path):
    assert run("all").status == 0
    rows = rows_by_method(tmp_path / "out")
    assert {rows[name]["status"] for name in ("static", "lucas-kanade", "dis-flow")} == {"ok"}
    assert rows["match-dinov2"]["status"] == "unavailable"
    assert rows["match-dinov2"]["metrics"]["pck@0.1box"]["value"] is None
    assert "could not be downloaded" in (tmp_path / "out/site/index.html").read_text("utf-8")

    named = run("match-dinov2")
    assert named.status == 2
    assert "could not be downloaded" in named.err


def test_a_named_method_that_does_not_import_exits_with_its_cause(run, tmp_path):
    result = run(write_tracker(tmp_path, header="import not_installed_anywhere"))
    assert result.status == 2
    assert "No module named 'not_installed_anywhere'" in result.err


def test_a_dry_run_writes_nothing(run, tmp_path):
    assert "4 to track. Estimated time" in run("dis-flow", "--dry-run").out
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("requires", "ratio"), [(["torch"], 2.3), ([], 1)])
def test_a_network_is_estimated_to_be_slower_at_fp32(run, tmp_path, requires, ratio):
    method = write_tracker(tmp_path, record={"requires": requires, "typical_ms": 60_000})
    fast, slow = (
        int(re.search(r"about (\d+) min", run(method, "--dry-run", "--precision", x).out)[1])
        for x in ("bf16", "fp32")
    )
    assert slow == pytest.approx(ratio * fast, abs=1)


def test_a_users_own_site_is_not_overwritten(run, tmp_path):
    page = tmp_path / "out" / "site" / "index.html"
    page.parent.mkdir(parents=True)
    page.write_text("my lab")
    assert run("static").status == 2
    assert page.read_text() == "my lab"


def test_two_datasets_of_one_layout_get_a_board_each(run, small_dataset, tmp_path):
    run("static", "--dataset", shutil.copytree(small_dataset, tmp_path / "copy"))
    rows = read_summary(tmp_path / "out")["rows"]
    assert [row["dataset"] for row in rows] == ["synthetic", "synthetic-2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--protocol", "x"), "unknown protocol 'x'"),
        (("--reference", "last"), "unknown reference 'last'"),
        (("--split", "x"), "no split 'x'"),
        (("--limit", "0"), "at least 1"),
        (("--device", "cuda:99"), "no device 'cuda:99'"),
        (("--precision", "int3"), "unknown precision"),
        (("--dataset", "nowhere/else"), "no such folder"),
        (("--dataset", "."), "not in a known layout"),
        (("--set", "window=1"), "window must be at least 3"),
    ],
)
def test_bad_input_exits_with_two_and_its_cause(run, options, message):
    result = run("lucas-kanade", *options)
    assert result.status == 2
    assert message in result.err


@pytest.mark.parametrize("command", ["--help", "run --help", "methods --json"])
def test_quick_commands_import_no_numerical_library(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "faunabench", *command.split()]
    result = subprocess.run(arguments, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"\| +(\w+)$", result.stderr, re.MULTILINE))
    assert "typer" in imported
    assert not imported & {"numpy", "torch", "cv2", "scipy", "pyarrow"}
