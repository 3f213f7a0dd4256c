"""Each adapter against a strict double of upstream, which needs neither its code nor weights."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import faunabench
from faunabench import Compute, MethodUnavailableError, Progress, Prompt
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.preparation import prepare
from faunabench.bench.tracking.setups import Setup, write_setup
from support.commands import bench, rows_by_method
from support.media import sliding_texture
from support.peers import PEERS

DOUBLES = Path(__file__).resolve().parents[1] / "support" / "doubles"
ESTIMATOR = "mmpose-hrnet-w32"
TENSORS = {"weight": torch.ones(2), "bias": torch.ones(1)}


@pytest.fixture
def checkout(tmp_path, own_cache):
    """Holds every double, with empty stand-ins for the libraries that upstream imports."""
    folder = shutil.copytree(DOUBLES, tmp_path / "check out")
    for library in ("einshape", "tree", "einops", "torchvision", "mmcv", "mmengine", "utils"):
        (folder / library).mkdir()
        (folder / library / "__init__.py").touch()
    record = find_method(ESTIMATOR).record
    config = folder / "configs" / record.settings["config"]
    config.parent.mkdir(parents=True)
    config.write_text(json.dumps(record.needs.keypoints))
    torch.save({"model": TENSORS}, tmp_path / "w.pth")
    np.savez(tmp_path / "w.npz", **{name: each.numpy() for name, each in TENSORS.items()})
    return folder


@pytest.fixture
def ready(checkout, tmp_path, monkeypatch):
    """Sets a method up: as if installed, unless it always runs in a subprocess."""

    def ready(name):
        record = find_method(name).record
        if not record.needs.isolated:
            monkeypatch.syspath_prepend(checkout)
        weights = str(tmp_path / ("w.npz" if name == "tapnext" else "w.pth"))
        write_setup(record, Setup(str(checkout) if record.needs.isolated else None, None, weights))
        return name

    yield ready
    for name in list(sys.modules):
        if name.startswith(("cotracker", "tapnet", "lookalike", "faunabench.adapters.")):
            del sys.modules[name]


@pytest.mark.parametrize("name", [*PEERS, ESTIMATOR])
def test_every_adapter_passes_the_check(ready, name):
    report = faunabench.check(ready(name))
    unsettled = {each.check.name for each in report.findings if each.verdict != "ok"}
    assert not report.mistakes
    assert unsettled == ({"AXES", "SCALE", "CENTRES"} if name == ESTIMATOR else set())


@pytest.mark.parametrize("count", [8, 16, 17, 27])
def test_the_online_cotracker_answers_every_frame_whatever_the_length(ready, count):
    prompt = Prompt([0], [[[[40, 50]]]], ("a",), ("p",))
    method = ready("cotracker3-online")
    tracks = faunabench.track(sliding_texture(count), prompt, method=method)
    expected = np.add((40, 50), np.outer(range(count), (2, 1)))
    np.testing.assert_allclose(tracks.points[:, 0, 0], expected, atol=0.5)


def test_importing_cotracker_leaves_the_random_generator_alone(ready):
    torch.manual_seed(7)
    prepare(find_method(ready("cotracker3")), Compute(), Progress(), named=True).load()
    assert torch.initial_seed() == 7


def test_tapir_is_asked_in_its_own_raster(ready):
    tracker = prepare(find_method(ready("tapir")), Compute(), Progress(), named=True).load()
    prompt = Prompt([1], [[[[10, 20]]]], ("a",), ("p",))
    frames = faunabench.open_frames(sliding_texture(2, (128, 64)))
    (tracks,) = tracker.track(faunabench.Task(frames, prompt))
    assert tracker.model.asked.tolist() == [[[1, 82, 21]]]
    assert tracks.confidence == pytest.approx(0.644, abs=0.001)


@pytest.mark.parametrize("name", ["cotracker3", "tapir", "tapnext", ESTIMATOR])
def test_partly_loaded_weights_make_a_method_unavailable(ready, tmp_path, name):
    torch.save({"weight": torch.ones(2)}, tmp_path / "w.pth")
    np.savez(tmp_path / "w.npz", weight=np.ones(2, np.float32))
    with pytest.raises(MethodUnavailableError, match="bias"):
        faunabench.check(ready(name))


def test_mmpose_is_given_bgr_and_its_keypoints_come_back_by_name(ready, tmp_path):
    blue = np.zeros((3, 40, 60, 3), np.uint8) + np.array([0, 0, 204], np.uint8)
    prompt = Prompt([0], np.ones((1, 1, 3, 2)), ("a",), ("tail base", "whisker", "nose"))
    boxes = tmp_path / "boxes.csv"
    boxes.write_text("frame,left,top,right,bottom\n2,10,5,50,35\n")
    tracks = faunabench.track(blue, prompt, method=ready(ESTIMATOR), boxes=boxes)
    np.testing.assert_array_equal(tracks.points[2, 0], [(14, 5), (np.nan, np.nan), (12, 5)])
    assert tracks.confidence[2, 0, 0] == pytest.approx(0.8)
    assert np.isnan(tracks.points[1]).all()


def test_after_setup_all_includes_a_peer_and_its_licence_is_shown(
    checkout, small_dataset, tmp_path, capsys, monkeypatch
):
    def status():
        return next(each for each in faunabench.list_methods() if each.name == "cotracker3")

    assert "--source" in status().remedy
    assert "non-commercial" in bench(capsys, "methods").out
    torch.save({}, tmp_path / "empty.pth")
    wrong = bench(
        capsys, "setup", "cotracker3", "--source", checkout, "--weights", tmp_path / "empty.pth"
    )
    assert "is for another model" in wrong.err
    assert "not downloaded" in status().cause
    paths = "--source", checkout, "--weights", tmp_path / "w.pth"
    assert bench(capsys, "setup", "cotracker3", *paths).status == 0
    assert status().ready

    peers = {name: find_method(name) for name in ("cotracker3", "cotracker3-online")}
    monkeypatch.setattr("faunabench.bench.tracking.discovery.known_methods", lambda: peers)
    monkeypatch.setattr("faunabench.bench.workflows.boxes.DEFAULT_METHOD", "cotracker3")
    options = "--dataset", small_dataset, "--limit", 1, "--out", tmp_path / "out"
    assert bench(capsys, "run", *options).status == 0
    rows = rows_by_method(tmp_path / "out")
    assert rows["cotracker3"]["status"] == "ok"
    assert "(102 MB) are not downloaded" in rows["cotracker3-online"]["cause"]
    page = (tmp_path / "out/site/index.html").read_text("utf-8")
    assert page.count(">non-commercial</span>") == 2
    assert tmp_path.name not in page

    assert "Reusing 1 of 1" in bench(capsys, "run", *options, "--dry-run").out
    with (checkout / "cotracker" / "predictor.py").open("a") as file:
        file.write("EDITED = True\n")
    assert "Reusing 0 of 1" in bench(capsys, "run", *options, "--dry-run").out
