import json
import shutil

import numpy as np
import pandas as pd
import pytest

import faunabench
from faunabench.bench.datasets.catalogue import locate, read_dataset
from faunabench.bench.tracking.linking import link_poses
from support.commands import bench, read_summary, rows_by_method
from support.trackers import write_tracker

HEADER = "clip,frame,individual,keypoint,x,y\n"
LINE = "test-001-tiger,1,animal1,nose,50,60\n"


@pytest.fixture(scope="module")
def exported(small_dataset, tmp_path_factory):
    return faunabench.export_dataset(small_dataset, tmp_path_factory.mktemp("exported"))


@pytest.fixture(scope="module")
def answers(exported):
    """What an author gets by running Lucas-Kanade on nothing but the export."""
    tables = []
    for clip in sorted((exported / "clips").iterdir()):
        out = exported.parent / f"{clip.name}.csv"
        faunabench.track(clip, clip / "prompt.csv", out, method="lucas-kanade")
        tables.append(pd.read_csv(out).assign(clip=clip.name))
    return pd.concat(tables)


@pytest.fixture
def submit(small_dataset, tmp_path, capsys):
    def submit(content, *options, name="theirs", dataset=small_dataset):
        file = tmp_path / ("results.json" if isinstance(content, list | dict) else "tracks.csv")
        file.write_text(json.dumps(content) if file.suffix == ".json" else content, "utf-8")
        place = "--dataset", dataset, "--out", tmp_path / "out"
        return bench(capsys, "submit", file, "--name", name, *place, *options)

    return submit


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_submission_joins_the_board_and_scores_as_the_method_does(
    submit, answers, small_dataset, tmp_path
):
    out = tmp_path / "out"
    failing = write_tracker(tmp_path, "assert task.prompt.species[0] != 'tiger'")
    options = {"protocols": "standard,squashed"}
    faunabench.run(["lucas-kanade", failing], small_dataset, out, **options)
    before = read_summary(out)["rows"]
    (tmp_path / "mine.py").unlink()
    result = submit(answers.to_csv(index=False))
    assert result.status == 0
    assert "theirs (submitted)" in result.out
    after = {(row["protocol"], row["method"]): row for row in read_summary(out)["rows"]}
    assert len(after) == 6
    for row in before:
        for field in ("metrics", "failures", "ms_per_frame", "status"):
            assert after[row["protocol"], row["method"]][field] == row[field]
        assert (
            after[row["protocol"], "theirs"]["metrics"]
            == after[row["protocol"], "lucas-kanade"]["metrics"]
        )

    faunabench.run("static", small_dataset, out)
    assert set(rows_by_method(out)) == {"static", "theirs"}
    faunabench.run("static", small_dataset, out, references="middle")
    assert set(rows_by_method(out)) == {"static"}


def test_the_export_holds_no_answer(small_dataset, exported, tmp_path):
    changed = shutil.copytree(small_dataset, tmp_path / "data")
    for file in changed.glob("test/*/labels.npz"):
        labels = dict(np.load(file))
        labels["points"][1:] += 3
        labels["boxes"] += 3
        labels["visible"][1:, :, :5] = False
        np.savez(file, **labels)
    again = faunabench.export_dataset(changed, tmp_path / "again")
    assert sorted(contents(again).values()) == sorted(contents(exported).values())
    assert pd.read_csv(exported / "template.csv").x.isna().all()
    with pytest.raises(faunabench.InputError, match="not an empty folder"):
        faunabench.export_dataset(changed, again)


@pytest.mark.parametrize("identified", [True, False])
def test_coco_results_of_the_truth_score_full_marks(
    submit, exported, small_dataset, tmp_path, identified
):
    clips = {clip.name: clip for clip in read_dataset(*locate(small_dataset)).clips}
    results = []
    for image in json.loads((exported / "images.json").read_text())["images"]:
        poses = clips[image["clip"]].labels.points[image["frame"]]
        for animal, pose in reversed(list(enumerate(poses))):
            triples = np.column_stack([pose, np.ones(len(pose))]).ravel().tolist()
            identity = {"track_id": animal} if identified else {}
            results.append(
                {"image_id": image["id"], "category_id": 1, "keypoints": triples, **identity}
            )
    result = submit(results, "--boxes", "Truth")
    row = rows_by_method(tmp_path / "out")["theirs"]
    assert (row["metrics"]["pck@0.01img"]["value"], row["boxes"]) == (100, "truth")
    assert max(len(clip.animals) for clip in clips.values()) > 1
    assert ("matched to the animals" in result.out) != identified


def test_untracked_poses_follow_the_animals_past_each_other():
    prompt = faunabench.Prompt([2], [[[[0, 0]], [[10, 3]]]], ("a", "b"), ("p",))
    truth = {n: [np.array([[2.0 * (n - 2), 0]]), np.array([[14.0 - 2 * n, 3]])] for n in range(9)}
    stray = np.array([[90.0, 90]])
    linked = link_poses({n: [stray, *poses[::-1]] for n, poses in truth.items()}, prompt)
    np.testing.assert_equal(linked, {(n, a): truth[n][a] for n in truth for a in (0, 1)})


def test_what_is_left_out_counts_as_wrong(submit, answers, tmp_path):
    some = answers[(answers["clip"] != "test-001-tiger") & (answers.keypoint != "nose")]
    submit(answers.to_csv(index=False), name="whole")
    result = submit(some.to_csv(index=False))
    assert (result.status, "have no answer" in result.out) == (1, True)
    whole, part = map(rows_by_method(tmp_path / "out").get, ("whole", "theirs"))
    assert (part["status"], list(part["failures"])) == ("incomplete", ["test-001-tiger"])
    assert (part["points"], part["rank"]) == (whole["points"], 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("frame,x,y\n", "missing keypoint"),
        (HEADER, "no answer for any point"),
        (HEADER + LINE.replace("tiger", "tigr"), "line 2: unknown clip 'test-001-tigr'"),
        (HEADER + LINE.replace("test-001-tiger", ""), "line 2: the clip is not named"),
        (HEADER + LINE.replace(",1,", ",5,"), "line 2: frame 5 is past the end"),
        (HEADER + LINE.replace("animal1", "rex"), "line 2: unknown individual 'rex'"),
        (
            HEADER + LINE.replace("nose", "noze"),
            "unknown keypoint 'noze'; expected a name such as nose",
        ),
        (HEADER + LINE.replace("60", "inf"), "line 2: y is 'inf'"),
        (HEADER + LINE + LINE.replace("60", "61"), "line 3: a second answer"),
        (HEADER + LINE.replace("50,60", "0.5,0.6"), "fractions of the picture"),
        ({"annotations": []}, "expected a list"),
        ([{"keypoints": []}], "result 1: image_id: Field required"),
        ([{"image_id": 21, "keypoints": [1] * 51}], "result 1: image_id 21"),
        ([{"image_id": 2, "keypoints": [np.inf] * 51}], "an infinite position"),
        ([{"image_id": 2, "keypoints": [0, 0, 0] * 16 + [np.nan, None, 1]}], "no answer for any"),
        ([{"image_id": 2, "keypoints": [1] * 34}], "34 numbers"),
        ([{"image_id": 2, "keypoints": [9] * 51, "track_id": 7}], "track_id is 7"),
        ([{"image_id": 2, "keypoints": [9] * 51, "track_id": 0}] * 2, "result 2: a second"),
    ],
)
def test_a_faulty_file_is_named_and_nothing_is_written(submit, tmp_path, content, message):
    result = submit(content)
    assert (result.status, message in result.err) == (2, True), result.err
    assert not (tmp_path / "out").exists()


def test_nothing_on_the_board_is_replaced_or_lost_unasked(submit, answers, small_dataset, tmp_path):
    data, out = shutil.copytree(small_dataset, tmp_path / "data"), tmp_path / "out"
    faunabench.run("static", data, out, limit=2)
    text = answers.to_csv(index=False)
    assert submit(text, "--limit", 2).status == 0
    before = contents(out)
    assert "--overwrite" in submit(text, "--limit", 2).err
    assert "has a method named static" in submit(text, name="static").err
    assert contents(out) == before
    assert submit(text, "--limit", 2, "--overwrite").status == 0

    assert "adding one" in submit(text).out
    rows = {(row["dataset"], row["method"]) for row in read_summary(out)["rows"]}
    assert rows == {("synthetic", "static"), ("synthetic", "theirs"), ("synthetic-2", "theirs")}
    shutil.rmtree(data)
    before = contents(out)
    assert "cannot be rebuilt" in submit(text, name="later").err
    assert contents(out) == before
