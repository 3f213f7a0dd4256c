import errno
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sleap_io as sio

from faunabench import InputError, Prompt, Tracks, open_frames
from faunabench.bench.datasets.labeled_data import write_labeled_data
from faunabench.bench.formats import deeplabcut_csv
from support.layouts import load
from support.media import sliding_texture
from support.projects import PARTS, dlc_project, pose_on

POINTS = np.array([[pose_on(n) + 0.5] for n in range(10)])
TRACKS = Tracks(range(10), POINTS, np.ones((10, 1, 3)), np.ones((10, 1, 3)))
PROMPT = Prompt([0], POINTS[:1], ("animal",), tuple(PARTS))
FRAMES = open_frames(sliding_texture(10))
THIRDS = [[pose_on(n) + 1 / 3] for n in (3, 4, 8)]


def add(project, chosen=(4, 6), frames=FRAMES, tracks=TRACKS, prompt=PROMPT, name="cage"):
    return write_labeled_data(project, name, frames, tracks, prompt, chosen)


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("kinds", [["csv"], ["h5"], ["csv", "h5"]])
def test_frames_are_added_and_the_users_labels_stand(tmp_path, kinds):
    before = contents(dlc_project(tmp_path, poses=THIRDS, kinds=kinds))
    backwards = replace(
        TRACKS, points=POINTS[:, :, ::-1], visible=TRACKS.visible & [False, True, True]
    )
    result = add(
        tmp_path, tracks=backwards, prompt=replace(PROMPT, keypoints=("Tail", "ear", "snout"))
    )
    assert (result.added, result.kept) == ((6,), (4,))

    file = result.folder / "CollectedData_Ann"
    table = pd.read_hdf(file.with_suffix(".h5"))
    options = {"header": [0, 1, 2], "index_col": [0, 1, 2], "float_precision": "round_trip"}
    np.testing.assert_array_equal(pd.read_csv(file.with_suffix(".csv"), **options), table)
    assert table.index[2] == ("labeled-data", "cage", "img006.png")
    np.testing.assert_array_equal(table.values[[0, 1, 3]], np.reshape(THIRDS, (3, 6)))
    np.testing.assert_array_equal(table.values[2], [*POINTS[6, 0, :2].ravel(), np.nan, np.nan])
    np.testing.assert_array_equal(load(tmp_path).clips[0].frames[6], FRAMES[6])
    assert set(before.values()) <= set(contents(tmp_path).values())


def test_a_new_folder_opens_in_sleap_io(tmp_path):
    labels = sio.load_dlc(str(add(tmp_path / "new").folder / "CollectedData_faunabench.csv"))
    order = [labels.skeleton.node_names.index(name) for name in PARTS]
    np.testing.assert_array_equal([frame[0].numpy()[order] for frame in labels], POINTS[[4, 6], 0])


def test_one_of_several_animals_goes_under_its_name(tmp_path):
    dlc_project(tmp_path, animals=["a", "b"], identity=True)
    with pytest.raises(InputError, match="has a, b, but the prompt has animal"):
        add(tmp_path)
    add(tmp_path, prompt=replace(PROMPT, individuals=("B",)))
    assert load(tmp_path).clips[0].labels.visible[2].all(axis=1).tolist() == [False, True]


def test_rows_that_only_one_copy_has_survive(tmp_path):
    dlc_project(tmp_path, frames=(1, 3), kinds=["h5"])
    dlc_project(tmp_path, frames=(3, 8), kinds=["csv"])
    add(tmp_path, [6])
    assert load(tmp_path).clips[0].labels.frames.tolist() == [1, 3, 6, 8]
    dlc_project(tmp_path, poses=THIRDS, kinds=["csv"])
    with pytest.raises(InputError, match="differ on nose in img003"):
        add(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prompt": replace(PROMPT, keypoints=("nose", "ear", "paw"))}, "no body part paw"),
        ({"frames": open_frames(sliding_texture(10)[::-1] // 2)}, "is not frame 3 of this video"),
        ({"frames": open_frames(sliding_texture(10, (80, 64)))}, "but the video is 80×64"),
        ({"chosen": [6, 12]}, "frame 12 was not tracked"),
        ({"name": "../cage"}, "cannot be part of a file's name"),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, change, message):
    before = contents(dlc_project(tmp_path))
    with pytest.raises(InputError, match=message):
        add(tmp_path, **change)
    assert contents(tmp_path) == before


def test_a_full_disk_leaves_both_copies_as_they_were(tmp_path, monkeypatch):
    def full(path, sheet):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(dlc_project(tmp_path))
    monkeypatch.setattr(deeplabcut_csv, "write_labels", full)
    with pytest.raises(InputError, match="No space left"):
        add(tmp_path)
    assert before.items() <= contents(tmp_path).items()
