import json
import pickle
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

from faunabench import InputError, open_frames
from faunabench.bench.formats.any_prompt import read_any_prompt
from faunabench.bench.formats.deeplabcut import read_sheet
from faunabench.bench.formats.poses import place_of
from support.projects import (
    PARTS,
    dlc_frame,
    dlc_project,
    extract,
    pose_on,
    sleap_file,
    yolo_folder,
    yolo_line,
)

pytestmark = pytest.mark.filterwarnings("ignore:serializing objects with pickle")

POSES = {frame: [pose_on(frame)] for frame in (3, 4, 8)}
SESSION = "sub-m1_ses-2_cam-top"


def blank(count=10, size=(160, 112)):
    return open_frames(np.zeros((count, size[1], size[0], 3), np.uint8))


def read(path, video="cage.mp4", frame=None, **pictures):
    return read_any_prompt(path, blank(**pictures), Path(video), frame)


def coco_file(path, poses=POSES, name="cage/img{:03d}.png", **fields):
    content = {
        "images": [
            {"id": n, "file_name": name.format(n), "width": 160, "height": 112} for n in poses
        ],
        "annotations": [
            {"image_id": n, "category_id": 1, "keypoints": np.c_[pose, [2] * 3].ravel().tolist()}
            | fields
            for n, animals in poses.items()
            for pose in animals
        ],
        "categories": [{"id": 1, "name": "mouse", "keypoints": PARTS}],
    }
    path.write_text(json.dumps(content))
    return path


def dlc_file(root, kind="csv", **options):
    return dlc_project(root, **options) / "labeled-data" / "cage" / f"CollectedData_Ann.{kind}"


LABELS = {
    "deeplabcut-csv": dlc_file,
    "deeplabcut-h5": lambda root: dlc_file(root, "h5"),
    "sleap": lambda root: sleap_file(
        root / "a.slp", {r"D:\x\cage.avi": POSES, "b.mp4": {0: POSES[8]}}
    ),
    "coco": lambda root: coco_file(root / "a.json", track_id=0),
    "yolo": lambda root: yolo_folder(root, POSES) / "data.yaml",
}


@pytest.fixture(scope="module", params=LABELS)
def labels(request, tmp_path_factory):
    return LABELS[request.param](tmp_path_factory.mktemp("labels"))


def test_labels_keep_their_frame_numbers(labels):
    prompt = read(labels)
    assert (prompt.frames.tolist(), prompt.keypoints) == ([3, 4, 8], tuple(PARTS))
    np.testing.assert_allclose(prompt.points, list(POSES.values()), atol=1e-4)
    assert read(labels, frame=4).frames.tolist() == [4]


def test_what_is_not_for_this_video_is_refused(labels):
    with pytest.raises(InputError, match=r"has labels for cage.*not for pen"):
        read(labels, "pen.mp4")
    with pytest.raises(InputError, match="nothing is marked on frame 7; the nearest is 8"):
        read(labels, frame=7)
    if labels.suffix != ".yaml":  # YOLO's fractions suit any size.
        with pytest.raises(InputError, match=r"labels are for 160×112, but cage.mp4 is 320×224"):
            read(labels, size=(320, 224))


def test_labels_for_two_videos_of_one_name_are_refused(tmp_path):
    labels = coco_file(tmp_path / "a.json", track_id=0)
    content = json.loads(labels.read_text())
    for image, day in zip(content["images"], (1, 2, 2), strict=True):
        image |= {"video_id": day, "file_name": f"day{day}/{image['file_name']}"}
    labels.write_text(json.dumps(content))
    folder = extract(tmp_path / "cage", [3, 4, 8])
    for frames, video in (blank(), Path("cage.mp4")), (open_frames(folder), folder):
        with pytest.raises(InputError, match="several videos named cage"):
            read_any_prompt(labels, frames, video)


@pytest.mark.parametrize("kind", ["deeplabcut-csv", "coco"])
def test_in_a_folder_labels_go_to_the_images_of_their_names(tmp_path, kind):
    folder = extract(tmp_path / "pictures" / "cage", [1, 4, 8, 9])
    prompt = read_any_prompt(LABELS[kind](tmp_path), open_frames(folder), folder)
    assert prompt.frames.tolist() == [1, 2]
    np.testing.assert_array_equal(prompt.points, [POSES[4], POSES[8]])


@pytest.mark.parametrize("layout", ["csv", "fixed", "table"])
@pytest.mark.parametrize("animals", [None, ["a", "b"]])
def test_predictions_give_their_first_fully_confident_frame(tmp_path, layout, animals):
    poses = np.array([[pose_on(n, a) for a in range(len(animals or "1"))] for n in range(10)])
    likelihood = np.full((*poses.shape[:3], 1), 0.9)
    likelihood[:2, 0, 1] = 0.1
    table = dlc_frame(
        range(10), np.concatenate([poses, likelihood], -1), animals, ("x", "y", "likelihood")
    )
    path = tmp_path / f"cageDLC_resnet50_xshuffle1_9.{'csv' if layout == 'csv' else 'h5'}"
    table.to_csv(path) if layout == "csv" else table.to_hdf(
        path, key="df_with_missing", format=layout
    )
    prompt = read(path)
    assert (prompt.frames.tolist(), prompt.individuals) == ([2], tuple(animals or ["animal"]))
    np.testing.assert_array_equal(prompt.points[0], poses[2])
    assert read(path, frame=0).marked[0, 0].tolist() == [True, False, True]
    with pytest.raises(InputError, match="labels are for another picture size"):
        read(path, size=(48, 48))


def test_animals_without_identities_are_prompted_on_one_frame(tmp_path):
    poses = {3: [pose_on(3)], 4: [pose_on(4), pose_on(4, 1)], 8: [pose_on(8, 1), pose_on(8)]}
    files = [
        sleap_file(tmp_path / "a.slp", {"cage.mp4": poses}),
        coco_file(tmp_path / "a.json", poses),
    ]
    for file in (*files, yolo_folder(tmp_path / "yolo", poses)):
        np.testing.assert_allclose(read(file).points, [poses[4]], atol=1e-4)
    for identity, frames in ((False, [3]), (True, [3, 4, 8])):
        file = dlc_file(tmp_path / str(identity), animals=["a", "b"], identity=identity)
        assert read(file).frames.tolist() == frames


def test_start_labels_suit_their_clip_and_its_session(tmp_path):
    clip = f"{SESSION}_start-06_dur-10"
    file = coco_file(tmp_path / f"{clip}_startlabels.json", {0: POSES[3]}, f"{SESSION}_frame-06")
    assert read(file, f"{clip}.mp4").frames.tolist() == [0]
    assert read(file, f"{SESSION}.mp4", count=30).frames.tolist() == [6]
    with pytest.raises(InputError, match=r"a video of 10 frames, but .* has 9"):
        read(file, f"{clip}.mp4", count=9)


def test_a_yolo_file_on_its_own(tmp_path):
    file = tmp_path / "cage_4.txt"
    file.write_text(yolo_line(pose_on(4)))
    assert read(file).frames.tolist() == [4]
    assert read(file, "other.mp4", frame=2).frames.tolist() == [2]
    (tmp_path / "data.yaml").write_text("kpt_shape: [3, 3]")
    for text, message in [
        (yolo_line(pose_on(4)).strip() + " 0.8", "numbers its predictions from 1"),
        (yolo_line(pose_on(4) * 160), "line 1: x and y must be fractions"),
        ("\n0 0.5 0.5 0.1 0.1", "line 2: 5 values, where 3 keypoints take 14"),
        ("0 left", "line 1: expected only numbers"),
        ("", "no keypoint is marked"),
    ]:
        file.write_text(text)
        with pytest.raises(InputError, match=message):
            read(file)


@pytest.mark.parametrize(
    ("image", "place"),
    [
        ("cage/img0721.png", ("cage", 721)),
        ("images/train/cage2_frame_0012.jpg", ("cage2", 12)),
        (r"C:\data\images\000012.jpg", ("", 12)),
        ("cage_mp4-12_jpg.rf.0a1b2c.jpg", ("cage_mp4", 12)),
        ("portrait.jpg", ("portrait", -1)),
    ],
)
def test_an_images_name_tells_its_video_and_frame(image, place):
    assert place_of(image) == place


def test_labels_saved_by_excel_give_the_same_prompt(tmp_path):
    file = dlc_file(tmp_path, poses=[[pose_on(n) + 0.25] for n in POSES])
    clean, text = read(file), file.read_text()
    text = text.replace(",", ";").replace(".25", ",25").replace("coords;;;x;y", "Coords;;;X;Y")
    file.write_text("Mice, May\n\n" + text.replace("\n", "\r\n;;;\r\n"), "utf-8-sig")
    np.testing.assert_array_equal(read(file).points, clean.points)


class Creates:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_in_an_h5_is_never_run(tmp_path):
    path, sign = tmp_path / "a.h5", tmp_path / "ran"
    dlc_frame([0], [pose_on(0)]).to_hdf(path, key="df_with_missing", format="table")
    with h5py.File(path, "a") as file:
        code = np.bytes_(pickle.dumps(Creates(sign), 0))
        file["df_with_missing/table"].attrs["values_block_0_kind"] = code
    with pytest.raises(InputError, match="pickled code"):
        read(path)
    assert not sign.exists()


@pytest.mark.parametrize("length", [0, 0.5])
def test_a_file_that_is_cut_short_is_named(labels, tmp_path, length):
    content, cut = labels.read_bytes(), tmp_path / labels.name
    cut.write_bytes(content[: int(len(content) * length * 0.4)])
    with pytest.raises(InputError, match=cut.name):
        read(cut)


def test_real_files_equal_what_pandas_reads(real_data):
    files = [*real_data.glob("dlc-*/*/labeled-data/*/*.h5"), *real_data.glob("unlabelled/*/*.h5")]
    assert len(files) == 3
    for file in files:
        expected, sheet = pd.read_hdf(file), read_sheet(file)
        np.testing.assert_array_equal(sheet.values, expected.values)
        assert list(zip(*sheet.header.levels.values(), strict=True)) == expected.columns.tolist()
        if (twin := file.with_suffix(".csv")).exists():
            np.testing.assert_allclose(read_sheet(twin).values, expected.values)
            assert read_sheet(twin).index == sheet.index
