"""Pose models and box trackers through `train` and `run`, on a tiny ViT."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

import faunabench
from faunabench.bench.core import MethodUnavailableError
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.methods import apply_settings
from faunabench.bench.training.lineage import read_lineage
from faunabench.methods.topdown.networks import VITS
from faunabench.methods.topdown.vit import Vit, VitShape
from support.commands import Notes

TINY = VitShape(32, 2, 1, patch=14, dinov2=True)
BRIEF = {"training.epochs": 1, "training.batch": 8, "training.frozen": 1}
HEAD = {"training.template": 28, "training.search": 70, "training.width": 32}
OPTIONS = {"precision": "fp32", "runtime": "torch", "device": "cpu"}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    sizes = {"clips": 2, "frames": 4, "width": 192, "height": 128}
    return faunabench.get_dataset("synthetic", tmp_path_factory.mktemp("data"), settings=sizes)


@pytest.fixture
def start(tmp_path, monkeypatch, own_cache):
    monkeypatch.setitem(VITS, "dinov2-s", TINY)
    torch.manual_seed(0)
    tensors = Vit(TINY, (70, 70)).state_dict()
    tensors["pos_embed"].normal_()
    save_file(tensors, tmp_path / "start.safetensors")
    return tmp_path / "start.safetensors"


@pytest.fixture
def pose_settings(start):
    small = {"size": [70, 56], "deconvolutions": [16, 16], "training.examples": 240}
    return BRIEF | small | {"training.start": str(start)}


def test_a_pose_model_learns_at_its_layers_rates(data, start, pose_settings, tmp_path):
    trained = faunabench.train("vitpose-s", data, tmp_path / "a", settings=pose_settings, **OPTIONS)
    first, last = trained.lineage.epochs
    assert last.validation_loss < first.validation_loss - 0.3
    before, after = load_file(start), load_file(trained.checkpoint)
    names = (f"blocks.{block}.mlp.fc1.weight" for block in (0, 1))
    frozen, slow = ((after[f"backbone.{x}"] - before[x]).abs().max() for x in names)
    assert frozen == 0 < slow < 30 * 0.005 * 0.04

    save_file(before | {"cls_token": before["cls_token"] + 1}, start)
    with pytest.raises(faunabench.InputError, match="not from a training with these data"):
        faunabench.train("vitpose-s", data, tmp_path / "a", settings=pose_settings, **OPTIONS)
    with pytest.raises(MethodUnavailableError, match="is for dinov2-s, not vit-b"):
        settings = {"checkpoint": trained.checkpoint}
        faunabench.run("vitpose", data, tmp_path / "b", boxes="truth", settings=settings, **OPTIONS)


def test_vitposetrack_trains_its_pose_model_first_and_then_freezes_it(
    data, pose_settings, tmp_path, own_cache, monkeypatch
):
    (pose,) = apply_settings([find_method("vitpose-s")], pose_settings | {"training.examples": 80})
    monkeypatch.setattr("faunabench.bench.training.starts.find_method", lambda name: pose)
    settings = HEAD | {"training.epochs": 1, "training.examples": 160}
    trained = faunabench.train("vitposetrack-s", data, tmp_path / "a", settings=settings, **OPTIONS)
    assert trained.lineage.epochs[1].validation_loss < trained.lineage.epochs[0].validation_loss
    (first,) = own_cache.glob("checkpoints/*/model.safetensors")
    whole = load_file(trained.checkpoint)
    assert all(torch.equal(whole[name], each) for name, each in load_file(first).items())
    assert read_lineage(first).seen == trained.lineage.seen

    boxes = ["truth", f"{trained.record}@first-box"]
    run = faunabench.run(str(trained.record), data, tmp_path / "b", boxes=boxes, **OPTIONS)
    rows = {row.boxes: row.status for row in run.boards[0].rows}
    assert rows == dict.fromkeys(["none", "truth", "vitposetrack-s@a@first-box"], "ok")


def test_cached_features_change_nothing_in_vittrack(data, start, tmp_path, own_cache):
    settings = BRIEF | HEAD | {"training.start": str(start), "training.examples": 80}
    cold, warm = (
        faunabench.train("vittrack-s", data, tmp_path / name, settings=settings, **OPTIONS)
        for name in "ab"
    )
    assert any((own_cache / "features").iterdir())
    torch.testing.assert_close(load_file(cold.checkpoint), load_file(warm.checkpoint))
    name = "blocks.1.mlp.fc1.weight"
    assert not torch.equal(load_file(cold.checkpoint)[f"backbone.{name}"], load_file(start)[name])
    prompt = faunabench.Prompt([1], [[[[0, 0], [0, 0]]]], ("a",), ("x", "y"))
    blank = np.zeros((3, 7, 300, 3), np.uint8)
    assert np.isfinite(faunabench.track(blank, prompt, method=str(cold.record)).points).all()


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("vitpose", {"preset": "coco"}, "Get it from https://github.com/ViTAE-Transformer/ViTPose"),
        ("hrnet-w32", {"preset": "ap10k", "without": "Felidae"}, "may have seen Felidae"),
        ("vitpose-s", {"settings": {"training.start": "nowhere.pth"}}, "does not exist"),
    ],
)
def test_a_start_that_cannot_be_used_is_explained(data, tmp_path, method, options, message):
    with pytest.raises(MethodUnavailableError, match=message):
        faunabench.train(method, data, tmp_path, dry_run=True, **options)


def test_none_trains_unasked(data, tmp_path, monkeypatch):
    names = "static", "simplebaseline-r18", "vitposetrack-s"
    methods, notes = {name: find_method(name) for name in names}, Notes()
    monkeypatch.setattr("faunabench.bench.tracking.discovery.known_methods", lambda: methods)
    faunabench.run("all", data, tmp_path, boxes="truth", dry_run=True, progress=notes)
    assert f"{', '.join(names[1:])} cannot run: it has not been trained" in notes.text


def test_on_no_images_a_whole_model_stays_as_it_is(data, pose_settings, tmp_path):
    def train(out, **changes):
        settings = pose_settings | {f"training.{key}": value for key, value in changes.items()}
        return faunabench.train("vitpose-s", data, tmp_path / out, settings=settings, **OPTIONS)

    with pytest.raises(MethodUnavailableError, match="part of it would be random"):
        train("a", images=0)
    first = train("b", examples=8)
    same = train("c", images=0, start=str(first.checkpoint), keep_head=True)
    before, after = load_file(first.checkpoint), load_file(same.checkpoint)
    assert all(torch.equal(after[name], each) for name, each in before.items())
    assert same.lineage.seen == first.lineage.seen
