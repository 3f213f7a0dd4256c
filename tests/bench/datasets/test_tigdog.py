import numpy as np
import pytest
from scipy.io import savemat

import faunabench
from faunabench import InputError
from faunabench.bench.datasets.catalogue import locate, split_names
from support.commands import rows_by_method
from support.layouts import load, write_landmarks, write_picture, write_tigdog_tree


def write_shot(root, animal, frames=2, landmarks=2, keypoints=19):
    """Shot 7 ends at frame 255, in bytes. Landmark k is at (k + 1, 5), and the first is hidden."""
    (root / "ranges" / animal).mkdir(parents=True)
    ranges = np.array([[7, 256 - frames, 255, 3]], np.uint8)
    savemat(root / "ranges" / animal / "ranges.mat", {"ranges": ranges})
    for number in range(256 - frames, 256):
        write_picture(root / animal / f"{number:08d}.jpg")
    points = np.array([[(k + 1, 5) for k in range(keypoints)]] * landmarks, np.uint8)
    write_landmarks(root / "landmarks" / animal / "7.mat", points, points[..., 0] > 1)


def test_labelled_shots_are_clips_that_can_be_tracked(tmp_path):
    tree = write_tigdog_tree(tmp_path / "tigdog", shots=1, frames=2)
    dataset = load(tree)
    assert [(clip.name, len(clip.frames)) for clip in dataset.clips] == [
        ("horse/1", 2),
        ("tiger/1", 2),
    ]
    assert dataset.notes == ("Shots without landmarks, left out: 2.",)
    assert split_names(*locate(tree)) == ("all", "horse", "tiger")
    assert [clip.animals[0].family for clip in load(tree, "tiger").clips] == ["Felidae"]
    faunabench.run("lucas-kanade", tree, tmp_path / "out")
    assert rows_by_method(tmp_path / "out")["lucas-kanade"]["metrics"]["pck@0.1img"]["value"] > 90


def test_a_tigers_knees_and_elbows_are_put_in_the_horses_order(tmp_path):
    write_shot(tmp_path, "horse")
    write_shot(tmp_path, "tiger")
    horse, tiger = (clip.labels.points[1, 0] for clip in load(tmp_path).clips)
    assert np.isnan(horse[0]).all()
    assert horse[1:].tolist() == [[k, 4] for k in range(1, 19)]
    assert tiger[8:, 0].tolist() == [14, 15, 16, 17, 12, 13, 8, 9, 10, 11, 18]


def test_a_shot_of_one_frame_and_no_neck(tmp_path):
    write_shot(tmp_path, "horse", frames=1, landmarks=1, keypoints=18)
    assert load(tmp_path).clips[0].labels.visible.ravel().tolist() == [False, *[True] * 17, False]


def test_a_shot_that_lacks_a_picture_is_left_out(tmp_path):
    write_shot(tmp_path, "horse")
    write_shot(tmp_path, "tiger")
    (tmp_path / "tiger" / "00000255.jpg").unlink()
    dataset = load(tmp_path)
    assert [clip.name for clip in dataset.clips] == ["horse/7"]
    assert "tiger/00000255.jpg" in str(dataset.problems[0])


@pytest.mark.parametrize(
    ("shot", "damaged", "message"),
    [
        ({"landmarks": 1}, None, r"7\.mat: there are fewer landmarks than frames \(1 for 2"),
        ({"keypoints": 5}, None, r"7\.mat, landmarks\{1\}: expected a struct"),
        ({}, "landmarks/horse/7.mat", r"7\.mat: the file cannot be read"),
        ({}, "ranges/horse/ranges.mat", r"ranges\.mat: expected rows of shot"),
    ],
)
def test_faults_are_named(tmp_path, shot, damaged, message):
    write_shot(tmp_path, "horse", **shot)
    if damaged:
        (tmp_path / damaged).write_bytes((tmp_path / damaged).read_bytes()[:150])
    with pytest.raises(InputError, match=message):
        load(tmp_path)
