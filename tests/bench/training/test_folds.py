"""Trainable methods in `bench run`: what they learn from, and what they must not be scored on."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import faunabench
from faunabench import MethodUnavailableError
from support.commands import Notes, bench, read_summary
from support.drifter import write_drifter
from support.layouts import write_aptv2_tree
from support.trackers import write_tracker

FAMILIES = ["Canidae", "Cercopithecidae", "Felidae", "Hominidae"]


@pytest.fixture
def drifter(tmp_path, own_cache):
    return write_drifter(tmp_path, baseline="static")


def trainings(out):
    cards = json.loads((out / "run.json").read_text())["cards"]
    return next(card["trainings"] for card in cards if card["name"] == "drifter")


def test_it_trains_once_and_a_dry_run_counts_that(drifter, small_dataset, tmp_path, own_cache):
    def notes(**options):
        faunabench.run(drifter, small_dataset, tmp_path / "out", progress=(x := Notes()), **options)
        return x.text

    # 4 epochs of 50 labelled frames, at a second each.
    assert "4 to track, after 1 training. Estimated time: about 3 min" in notes(dry_run=True)
    assert "after 1 training" in notes()
    assert "Reusing 4 of 4 results; nothing to track" in notes()
    assert "after 1 training" in notes(settings={"seed": 1}, dry_run=True)
    (checkpoint,) = own_cache.glob("checkpoints/*/model.safetensors")
    checkpoint.write_bytes(checkpoint.read_bytes()[:-1] + b"\x01")
    assert "after 1 training" in notes()
    assert "8 clips of synthetic (train), 2 clips" in trainings(tmp_path / "out")[0]["data"]


def test_the_family_matrix_is_made_of_models_that_never_saw_the_family(
    drifter, small_dataset, tmp_path, capsys
):
    out = tmp_path / "out"
    options = "--methods", drifter, "--dataset", small_dataset, "--out", out
    result = bench(capsys, "run", *options, "--holdout", "family")
    assert (result.status, "seen less unseen" in result.out) == (0, True)
    summary = read_summary(out)
    matrix = next(each for each in summary["families"] if each["metric"] == "pck@0.1box")
    assert matrix["families"] == [each["without"] for each in trainings(out)] == FAMILIES
    scores = np.array([[each["value"] for each in row] for row in matrix["scores"]])
    seen = (scores.sum(axis=0) - scores.diagonal()) / 3
    assert (matrix["seen"], matrix["gaps"]) == (
        pytest.approx(seen),
        pytest.approx(seen - scores.diagonal()),
    )

    def by_family(folder, method):
        points = pd.read_parquet(folder / "points.parquet").query("method == @method")
        return (100 * points.groupby("family")["pck@0.1box"].mean())[FAMILIES].tolist()

    assert scores.diagonal() == pytest.approx(by_family(out, "drifter"))
    assert [x["value"] for x in matrix["baseline_scores"]] == pytest.approx(
        by_family(out, "static")
    )
    alone = faunabench.train(drifter, small_dataset, tmp_path / "alone", without="Felidae")
    settings = {"checkpoint": alone.checkpoint.parent}
    faunabench.run(drifter, small_dataset, tmp_path / "plain", settings=settings)
    assert scores[2] == pytest.approx(by_family(tmp_path / "plain", "drifter"))
    folds = [row["fold"] for row in summary["rows"] if row["method"] == "drifter"]
    assert folds == ["unseen", *FAMILIES]

    answers = tmp_path / "answers.csv"
    answers.write_text("clip,frame,individual,keypoint,x,y\ntest-000-dog,1,animal1,neck,20,30\n")
    faunabench.submit(answers, "mine", small_dataset, out)
    assert read_summary(out)["families"] == summary["families"]

    with pytest.raises(MethodUnavailableError, match="may have seen Canidae"):
        faunabench.run(drifter, small_dataset, out, holdout="family", settings=settings)
    estimator = write_tracker(tmp_path, record={"kind": "pose estimator"})
    with pytest.raises(MethodUnavailableError, match="nothing records which families"):
        faunabench.run(estimator, small_dataset, out, holdout="family")


def test_a_clip_that_was_trained_on_is_refused_under_any_name(drifter, small_dataset, tmp_path):
    settings = {"checkpoint": faunabench.train(drifter, small_dataset, tmp_path / "a").checkpoint}
    for split in ("train", "val"):
        with pytest.raises(MethodUnavailableError, match=f"was trained on {split}-000-dog"):
            faunabench.run(drifter, small_dataset, tmp_path / "out", split=split, settings=settings)
    copy = shutil.copytree(small_dataset, tmp_path / "copy")
    shutil.copy(
        copy / "train/train-004-panda/frames/00002.jpg", copy / "test/test-001-tiger/frames"
    )
    with pytest.raises(MethodUnavailableError, match="was trained on test-001-tiger"):
        faunabench.run(drifter, copy, tmp_path / "out", settings=settings)
    assert faunabench.run(drifter, small_dataset, tmp_path / "out", settings=settings).complete


def test_a_checkpoint_of_another_method_or_a_damaged_one_is_refused(
    drifter, small_dataset, tmp_path, dinov2_weights
):
    checkpoint = faunabench.train(drifter, small_dataset, tmp_path / "a").checkpoint
    settings = {"checkpoint": checkpoint, "weights": dinov2_weights}
    with pytest.raises(MethodUnavailableError, match="was trained for drifter"):
        faunabench.run("follow-trained", small_dataset, tmp_path / "out", settings=settings)
    checkpoint.write_bytes(checkpoint.read_bytes()[:-3])
    with pytest.raises(MethodUnavailableError, match="cannot be read as a checkpoint"):
        faunabench.run(
            drifter, small_dataset, tmp_path / "out", settings={"checkpoint": checkpoint}
        )


def test_the_val_split_is_scored_by_a_model_that_it_did_not_select(
    drifter, small_dataset, tmp_path
):
    assert faunabench.run(drifter, small_dataset, tmp_path / "out", split="val").complete
    assert "(val)" not in trainings(tmp_path / "out")[0]["data"]


def test_splits_that_share_a_source_video_are_said_to(drifter, tmp_path):
    tree = write_aptv2_tree(tmp_path / "apt", species=("dog", "tiger"), frames=3)

    def notes():
        return " ".join(faunabench.run(drifter, tree, tmp_path / "out").boards[0].notes)

    assert "2 clips of aptv2 (train-easy)" in (before := notes())
    assert "share source videos" not in before
    labels = {
        x: json.loads((tree / f"APTv2/annotations/{x}_annotations.json").read_text())
        for x in ("train", "test")
    }
    folders = {
        split: next(
            image["file_name"].rpartition("/")[0]
            for image in content["images"]
            if image["file_name"].startswith("easy/2dog")
            and any(x["image_id"] == image["id"] for x in content["annotations"])
        )
        for split, content in labels.items()
    }
    renamed = folders["test"].rpartition("C")[0] + "C9"
    (tree / "APTv2/data" / folders["train"]).rename(tree / "APTv2/data" / renamed)
    for file in (tree / "APTv2/annotations").glob("*.json"):
        file.write_text(file.read_text().replace(folders["train"], renamed))
    assert "share source videos: drifter learned from other clips of 1 of" in notes()


def test_badja_is_scored_by_its_five_families(drifter, real_data, tmp_path):
    options = {"train_on": real_data / "animal-pose", "settings": {"training.examples": 4}}
    run = faunabench.run(drifter, real_data / "badja", tmp_path, **options)
    (row,) = run.boards[0].rows
    assert (row.fold, row.points, row.status) == ("unseen", 1467, "ok")
    matrix = run.boards[0].families[0]
    assert matrix.families == ["Bovidae", "Camelidae", "Canidae", "Equidae", "Ursidae"]
    assert sum(each.value is not None for line in matrix.scores for each in line) == 5
    assert all("animal-pose" in each["data"] for each in trainings(tmp_path))
    assert len(read_summary(tmp_path)["rows"]) == 1
