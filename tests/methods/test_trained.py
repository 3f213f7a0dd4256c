"""The supervised route and follow-trained."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

import faunabench
from faunabench import MethodUnavailableError, Prompt
from faunabench.bench.tracking.discovery import find_method
from faunabench.methods.follow.correction import Correction
from faunabench.methods.follow.cues import Cues, tabulate
from faunabench.methods.supervised.model import Design, Model, to_unit_square
from support.media import sliding_texture

MARKS = np.array([[[[60, 40], [100, 70], [40, 75], [120, 35], [80, 55]]]])
BRIEF = {
    "training.epochs": 1,
    "training.examples": 8,
    "training.clips": 2,
    "training.validation_clips": 1,
}


@given(st.integers(0, 10**6), st.integers(1, 9))
def test_the_correction_does_not_depend_on_the_keypoints_order(seed, count):
    torch.manual_seed(seed)
    correction, places, features = Correction(6, 4, 8), 5 * torch.randn(30, 2), torch.randn(30, 6)
    for parameter in correction.parameters():
        torch.nn.init.normal_(parameter)
    table, expected, descriptors = (
        torch.rand(7, 30, count),
        torch.randn(3, count, 2),
        torch.randn(count, 6),
    )

    def corrected(order):
        scores, *parts = table[:, :, order]
        cues = tabulate(scores, parts, places, list(expected[:, order]))
        return correction(Cues(scores, cues, features, descriptors[order], places, None))

    order = torch.randperm(count)
    plain = corrected(torch.arange(count))
    assert plain.std() > 0
    torch.testing.assert_close(corrected(order), plain[:, order], atol=1e-4, rtol=1e-4)


def test_before_training_follow_trained_is_follow(dinov2_weights, tmp_path):
    design = '{"channels": 384, "rank": 8, "width": 8}'
    save_file(Correction(384, 8, 8).state_dict(), tmp_path / "new.safetensors", {"design": design})
    pictures, prompt = sliding_texture(4), Prompt([0], MARKS, ("a",), tuple("vwxyz"))
    settings = {"checkpoint": tmp_path / "new.safetensors", "patches": 200}
    trained = faunabench.track(pictures, prompt, method="follow-trained", settings=settings)
    plain = faunabench.track(pictures, prompt, method="follow-fast")
    np.testing.assert_array_equal(trained.points, plain.points)


def test_modulation_is_equation_11_of_gaussian_heatmaps():
    torch.manual_seed(0)
    model = Model(Design(["a", "b"], 224, 8, 1, 32, 2, 0.1, 0, True))
    reference, marks = torch.randn(1, 64, 64, 32), np.array([[10.0, 50.0], [np.nan, np.nan]])
    v, u = np.meshgrid(np.arange(64), np.arange(64))
    heatmaps = np.zeros((1, 2, 64, 64), np.float32)
    heatmaps[0, 0] = np.exp(-((u - 50) ** 2 + (v - 10) ** 2) / (2 * 2**2))
    attention = model.prompt_encoder(torch.from_numpy(heatmaps))[0, 0, :, :, None]
    keypoints = torch.tensor(to_unit_square((64, 64))(marks), dtype=torch.float32)[None, None]
    torch.testing.assert_close(
        model.modulate(reference, keypoints), reference * (1 + 0.1 * attention)
    )


@pytest.mark.parametrize("name", ["supervised-dinov3", "supervised-hyperfeatures"])
def test_the_other_backbones_train_and_track_by_config_alone(
    name, weights_of, small_dataset, tmp_path, own_cache
):
    backbone = find_method(name).backbone.name
    settings = BRIEF | {"weights": weights_of(backbone), "preset": "small"}
    smaller = {"backbone": "hyperfeatures-one-step", "backbone.size": 64}
    settings |= {"backbone.layers": [0, 1]} if backbone == "dinov3" else smaller
    run = faunabench.run(name, small_dataset, tmp_path / "out", limit=1, settings=settings)
    assert run.complete


@pytest.mark.parametrize("name", ["supervised-dinov2", "follow-trained"])
def test_training_is_the_same_without_a_cache_and_its_record_tracks_any_keypoints(
    name, dinov2_weights, small_dataset, tmp_path, monkeypatch, own_cache
):
    settings = BRIEF | {"weights": dinov2_weights, "training.examples": 4, "training.clips": 1}
    settings |= {"patches": 64, "training.span": 2} if name == "follow-trained" else {}
    monkeypatch.setenv("FAUNABENCH_FEATURE_CACHE_GB", "0")
    without = faunabench.train(name, small_dataset, tmp_path / "a", settings=settings)
    monkeypatch.delenv("FAUNABENCH_FEATURE_CACHE_GB")
    trained = faunabench.train(name, small_dataset, tmp_path / "b", settings=settings)
    losses = [[epoch.validation_loss for epoch in x.lineage.epochs] for x in (without, trained)]
    assert losses[0] == pytest.approx(losses[1], rel=0.02)
    assert losses[0][0] != losses[0][1]
    prompt = Prompt([0], MARKS, ("a",), ("nose", "w", "x", "y", "z"))
    tracks = faunabench.track(
        sliding_texture(3), prompt, method=str(trained.record), settings={"weights": dinov2_weights}
    )
    assert np.median(np.linalg.norm(tracks.points[2] - MARKS[0] - (4, 2), axis=-1)) < 10  # one cell

    other = tmp_path / "other.safetensors"
    save_file({key: 2 * each for key, each in load_file(dinov2_weights).items()}, other)
    with pytest.raises(MethodUnavailableError, match="trained on other weights of its backbone"):
        faunabench.run(str(trained.record), small_dataset, tmp_path, settings={"weights": other})
