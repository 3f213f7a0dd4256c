"""`bench train`: the loop, its data and its files."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import faunabench
from faunabench import InputError
from faunabench.bench.core.records import Preset
from faunabench.bench.media.reader import ArrayFrames
from faunabench.bench.runtime.learning import Lesson, read_design
from faunabench.bench.training.material import Material, Source
from faunabench.bench.training.warps import as_pair
from support.commands import Notes, bench
from support.drifter import write_drifter
from support.labels import make_clip, make_evaluator


def weights(trained):
    from safetensors.numpy import load_file

    return load_file(trained.checkpoint)["velocity"].tolist()


@pytest.fixture
def train(small_dataset, tmp_path):
    def train(out="a", datasets=small_dataset, **options):
        return faunabench.train(write_drifter(tmp_path), datasets, tmp_path / out, **options)

    return train


def test_the_best_epoch_is_kept_and_the_data_is_recorded(train):
    lineage = train().lineage
    scores = [epoch.score for epoch in lineage.epochs]
    assert (len(scores), lineage.best) == (5, 1 + np.argmax(scores[1:]))
    assert [(x.split, len(x.clips), len(x.pictures)) for x in lineage.seen] == [
        ("train", 8, 40),
        ("val", 2, 10),
    ]


@pytest.mark.parametrize(("rate", "starts_as_baseline"), [(1e4, True), (1e-3, True), (1e4, False)])
def test_the_untrained_model_is_kept_only_as_a_baseline_that_nothing_clearly_beat(
    rate, starts_as_baseline, small_dataset, tmp_path
):
    record = write_drifter(tmp_path, starts_as_baseline=starts_as_baseline)
    settings = {"training.learning_rate": rate}
    trained = faunabench.train(record, small_dataset, tmp_path / "a", settings=settings)
    assert (trained.lineage.best == 0) == (np.abs(weights(trained)).max() < 5) == starts_as_baseline


def test_few_images_of_each_species_are_drawn_in_nested_sets(train):
    settings = {"training.families": "[Canidae, Felidae]"}
    one, three = (
        train(f"a{count}", settings=settings | {"training.images": count}).lineage.seen[0]
        for count in (2, 3)
    )
    assert (one.families, len(one.pictures), len(three.pictures)) == (["Canidae", "Felidae"], 8, 12)
    assert set(one.pictures) < set(three.pictures)


@pytest.mark.parametrize("step", [2, 19])
def test_a_training_that_was_killed_resumes_exactly(train, monkeypatch, step):
    whole = train("whole")
    monkeypatch.setattr("faunabench.bench.training.loop._SAVE_SECONDS", 0)
    monkeypatch.setenv("DRIFTER_DIES_AT", str(step))
    with pytest.raises(KeyboardInterrupt):
        train()
    monkeypatch.delenv("DRIFTER_DIES_AT")
    resumed = train(progress=(notes := Notes()))
    assert f"at step {step - 1} of" in notes.text
    assert (resumed.lineage.epochs, weights(resumed)) == (whole.lineage.epochs, weights(whole))
    assert not resumed.checkpoint.with_name("state.safetensors").exists()
    assert train("other", seed=1).lineage.epochs != whole.lineage.epochs


def test_another_training_is_not_overwritten_unasked(train):
    before = train().checkpoint.read_bytes()
    assert train(progress=(notes := Notes())).checkpoint.read_bytes() == before
    assert "trained already" in notes.text
    with pytest.raises(InputError, match="add --overwrite"):
        train(seed=1)
    assert train(seed=1, overwrite=True).checkpoint.read_bytes() != before


def test_a_cache_that_is_too_small_is_announced(train, monkeypatch):
    monkeypatch.setenv("FAUNABENCH_FEATURE_CACHE_GB", "0.005")
    train(progress=(notes := Notes()))
    assert "need 10 MB, and the cache holds 5 MB" in notes.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("static",), "static is not trained; these are: "),
        (("follow-trained", "--preset", "huge"), "unknown preset 'huge'; choose small"),
        (("follow-trained", "--set", "training.epochs=-1"), "epochs must be"),
        (("follow-trained", "--set", "training.epocs=1"), "epocs: unknown key"),
        (("follow-trained", "--without", "Dragons"), "the data has Bovidae"),
    ],
)
def test_bad_options_are_named(arguments, message, small_dataset, tmp_path, capsys):
    result = bench(capsys, "train", *arguments, "--dataset", small_dataset, "--out", tmp_path / "a")
    assert (result.status, message in result.err) == (2, True)
    assert not (tmp_path / "a").exists()


def test_stills_and_a_labs_project_join_clips_of_another_skeleton(train, small_dataset, real_data):
    data = [small_dataset, real_data / "animal-pose", real_data / "dlc-openfield"]
    trained = train(datasets=data, settings={"training.clips": 10})
    keypoints = read_design(trained.checkpoint)["keypoints"]
    assert {"neck", "withers", "leftear"} <= set(keypoints)
    assert not {"snout", "tailbase"} & set(keypoints)  # They are nose and tail_root.
    assert {x.dataset for x in trained.lineage.seen} == {"synthetic", "animal-pose", "deeplabcut"}
    seen = train("b", data, without="canidae", settings={"training.clips": 10}).lineage.seen
    assert not {"Canidae", "unknown"} & {family for each in seen for family in each.families}


@pytest.mark.parametrize(("videos", "spared"), [(1, [2]), (2, [2, 2]), (7, [10])])
def test_validation_never_shares_a_picture_with_training(videos, spared):
    clips = [make_clip(np.ones((10, 1, 2, 2)) * n, name=f"v{n}") for n in range(videos)]
    division = Material((Source(make_evaluator(clips).dataset),)).divide(
        Preset(epochs=1, batch=1, learning_rate=1)
    )
    own, validation = (
        {(clip.name, frame) for clip in each[0].clips for frame in clip.labels.frames}
        for each in (division.training, division.validation)
    )
    assert [len(clip.labels.frames) for clip in division.validation[0].clips] == spared
    assert (own & validation, len(own | validation)) == (set(), 10 * videos)


@given(st.integers(0, 10**6))
def test_a_warped_stills_labels_follow_its_picture(seed):
    x, y = np.random.default_rng(seed).integers((30, 25), (70, 45))
    picture = np.zeros((1, 70, 100, 3), np.uint8)
    picture[0, y - 2 : y + 3, x - 2 : x + 3] = 255
    points, boxes = np.array([[[[x, y]]]], float), np.array([[[x - 3, y - 3, x + 3, y + 3]]])
    still = Lesson(
        ArrayFrames(picture),
        np.zeros(1, int),
        points,
        np.ones((1, 1, 1), bool),
        boxes,
        ("a",),
        (0,),
        ("",),
    )
    pair = as_pair(still, seed)
    brightness = pair.frames[1][..., 0] / pair.frames[1][..., 0].sum()
    centre = [brightness.sum(axis=0) @ np.arange(100), brightness.sum(axis=1) @ np.arange(70)]
    np.testing.assert_allclose(pair.points[1, 0, 0], centre, atol=0.1)
    np.testing.assert_allclose(pair.boxes[1, 0].reshape(2, 2).mean(axis=0), centre, atol=0.1)
