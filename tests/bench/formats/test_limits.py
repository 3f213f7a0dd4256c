"""Input past a stated limit is refused before it is loaded. Large files here are sparse."""

import os
import shutil
import tracemalloc

import cv2
import h5py
import numpy as np
import pytest
import sleap_io as sio
from PIL import Image
from scipy.io import savemat

import faunabench
from faunabench import InputError, open_frames
from faunabench.bench.core import limits
from faunabench.bench.datasets import generated, tigdog
from faunabench.bench.formats.any_prompt import read_any_prompt
from faunabench.bench.formats.box_results import is_result_file
from faunabench.bench.formats.boxes_csv import read_boxes
from faunabench.bench.formats.coco_results import read_results
from faunabench.bench.formats.deeplabcut import read_config
from faunabench.bench.formats.places import ClipOutline
from faunabench.bench.formats.predictions_csv import read_predictions
from support.badja import write_badja
from support.layouts import coco_annotation, load, write_coco, write_tigdog_tree
from support.media import write_images, write_video
from support.projects import dlc_project, film, pose_on, sleap_file, sleap_labels, yolo_folder

FRAMES = open_frames(np.zeros((10, 112, 160, 3), np.uint8))
CLIPS = [ClipOutline("", FRAMES, ("a",))]
TOO_WIDE = limits.MAX_PICTURE_SIDE + 2


def refused(read, *arguments, match="over the limit"):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=match):
            read(*arguments)
        assert tracemalloc.get_traced_memory()[1] < limits.MAX_LABEL_BYTES / 8
    finally:
        tracemalloc.stop()


def inflate(path):
    path.touch()
    os.truncate(path, limits.MAX_LABEL_BYTES + 1)
    return path


@pytest.mark.parametrize(
    "name", ["a.csv", "a.txt", "a.json", "sub-1_ses-1_cam-1_videolabels.json", "data.yaml"]
)
def test_a_prompt_file_that_is_too_large(tmp_path, name):
    refused(read_any_prompt, inflate(tmp_path / name), FRAMES)


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("a.csv", lambda path: read_boxes(path, CLIPS)),
        ("a.csv", lambda path: read_predictions(path, CLIPS, ["nose"])),
        ("a.json", lambda path: read_results(path, CLIPS, ["nose"])),
        ("a.txt", is_result_file),
    ],
)
def test_boxes_and_predictions_that_are_too_large(tmp_path, name, read):
    refused(read, inflate(tmp_path / name))


@pytest.mark.parametrize(
    ("write", "pattern"),
    [
        (lambda root: dlc_project(root, kinds=["csv"]), "**/Collected*.csv"),
        (lambda root: yolo_folder(root, {1: [pose_on(1)]}), "data.yaml"),
        (lambda root: yolo_folder(root, {1: [pose_on(1)]}), "labels/*/*.txt"),
        (write_badja, "joint_annotations/*.json"),
        (lambda root: write_tigdog_tree(root, 1, 2, (64, 48)), "**/ranges.mat"),
    ],
)
def test_a_datasets_file_that_is_too_large(tmp_path, write, pattern):
    write(tmp_path)
    inflate(next(tmp_path.glob(pattern)))
    refused(load, tmp_path)


def test_deeplabcut_settings_that_are_too_large(tmp_path):
    inflate(tmp_path / "config.yaml")
    refused(read_config, tmp_path)


@pytest.mark.parametrize("array", ["points", "videos_json", "suggestions_json"])
def test_a_small_sleap_file_with_a_vast_array(tmp_path, array):
    path = sleap_file(tmp_path / "a.slp", {"cage.mp4": {1: [pose_on(1)]}})
    with h5py.File(path, "r+") as file:
        file.pop(array, None)
        file.create_dataset(array, (limits.MAX_LABEL_BYTES + 1,), "u1", chunks=True)
    refused(read_any_prompt, path, FRAMES)


def test_a_small_deeplabcut_file_whose_arrays_are_vast_together(tmp_path):
    path = next(dlc_project(tmp_path, kinds=["h5"]).glob("**/*.h5"))
    with h5py.File(path, "r+") as file:
        for name in ("block1_values", "block2_values"):
            shape = (limits.MAX_LABEL_BYTES * 2 // 3,)
            file["df_with_missing"].create_dataset(name, shape, "u1", chunks=True)
    refused(read_any_prompt, path, FRAMES)


def test_compressed_arrays_count_at_their_full_size(small_dataset, tmp_path, monkeypatch):
    for module in (generated, tigdog):
        monkeypatch.setattr(module, "MAX_LABEL_BYTES", 10**5)
    data = shutil.copytree(small_dataset, tmp_path / "generated")
    np.savez_compressed(next(data.glob("test/*/labels.npz")), points=np.zeros(10**5))
    refused(load, data)
    root = write_tigdog_tree(tmp_path / "tigdog", 1, 2, (64, 48))
    ranges = {"ranges": np.zeros((10**5, 3))}
    savemat(next(root.glob("**/ranges.mat")), ranges, do_compression=True)
    refused(load, root)


@pytest.mark.parametrize(
    ("keypoints", "animals", "message"),
    [(1_001, 1, "from 1 to 1,000 keypoints"), (1_000, 1_001, "over the limit of 1,000,000")],
)
def test_a_coco_file_with_too_many_points(tmp_path, monkeypatch, keypoints, animals, message):
    monkeypatch.setattr("faunabench.bench.formats.coco.MAX_CLIP_LABELS", 10**6)
    category = {"id": 1, "name": "mouse", "keypoints": [f"k{n}" for n in range(keypoints)]}
    write_coco(tmp_path / "a.json", ["a.png"], [coco_annotation(0, 0)] * animals, [category])
    refused(read_any_prompt, tmp_path / "a.json", FRAMES, match=message)


def test_a_frame_number_past_the_limit(tmp_path):
    path = sleap_file(tmp_path / "a.slp", {"cage.mp4": {limits.MAX_FRAMES: [pose_on(1)]}})
    refused(read_any_prompt, path, FRAMES)


def test_too_many_frames(tmp_path, monkeypatch):
    refused(open_frames, np.broadcast_to(np.uint8(0), (limits.MAX_FRAMES + 1, 8, 8, 3)))
    for module in ("sources", "video_index"):
        monkeypatch.setattr(f"faunabench.bench.media.{module}.MAX_FRAMES", 2)
    write_images(tmp_path / "images", FRAMES.read([0, 1, 2]))
    write_video(tmp_path / "a.mp4", np.stack(list(FRAMES)))
    refused(open_frames, tmp_path / "images")
    refused(open_frames, tmp_path / "a.mp4")


def test_pictures_that_are_too_large(tmp_path):
    pictures = np.zeros((1, 2, TOO_WIDE, 3), np.uint8)
    refused(open_frames, pictures)
    Image.fromarray(pictures[0]).save(tmp_path / "0.png")
    refused(lambda: open_frames(tmp_path).size)
    write_video(tmp_path / "a.mkv", pictures, codec="ffv1")
    refused(open_frames, tmp_path / "a.mkv")


def test_an_embedded_picture_is_refused_before_it_is_decoded(tmp_path, monkeypatch):
    film(video := tmp_path / "cage.mp4")
    labels = sleap_labels({str(video): {n: [pose_on(n)] for n in (1, 2)}})
    labels.videos[0].open()
    sio.save_slp(labels, str(path := tmp_path / "a.pkg.slp"), embed="user")
    video.unlink()
    wide = cv2.imencode(".png", np.zeros((2, TOO_WIDE), np.uint8))[1].view(np.int8).ravel()
    with h5py.File(path, "r+") as file:
        attributes = dict(file["video0/video"].attrs)
        del file["video0/video"]
        file.create_dataset("video0/video", data=[wide, wide]).attrs.update(attributes)
    monkeypatch.setattr(cv2, "imdecode", None)
    refused(faunabench.run, "static", path, tmp_path / "out")
