import json

import numpy as np
import pytest
from PIL import Image

from faunabench import InputError
from faunabench.bench.datasets.catalogue import locate, read_dataset
from support.badja import write_badja


def load(root, split=None):
    return read_dataset(*locate(root), split)


def test_full_resolution_labels_are_swapped_to_x_y_and_not_scaled(tmp_path):
    (clip,) = load(write_badja(tmp_path)).clips
    assert clip.labels.frames.tolist() == [1, 3]
    assert clip.labels.points[0, 0, 0].tolist() == [50, 20]
    assert clip.labels.visible[0, 0].sum() == 3
    assert (clip.animals[0].species, clip.animals[0].family) == ("bear", "Ursidae")


def test_labels_are_scaled_per_axis_to_smaller_frames(tmp_path):
    (clip,) = load(write_badja(tmp_path, resolution="480p")).clips
    expected = [50.5 * 96 / 1920 - 0.5, 20.5 * 64 / 1080 - 0.5]
    assert clip.labels.points[0, 0, 0] == pytest.approx(expected)


def test_the_mask_is_the_object_under_the_joints_not_the_rider(tmp_path):
    (clip,) = load(write_badja(tmp_path)).clips
    assert clip.labels.mask_areas.ravel().tolist() == [30 * 40] * 2


def test_extra_videos_are_read_with_masks_of_another_size(tmp_path):
    write_badja(tmp_path, "impala0", extra=True)
    for mask in (tmp_path / "extra_videos" / "impala0" / "segmentations").iterdir():
        Image.new("RGB", (48, 32), "white").save(mask)
    (clip,) = load(tmp_path).clips
    assert clip.labels.mask_areas[0, 0] == 96 * 64


def test_a_clip_without_frames_is_left_out_and_named(tmp_path):
    labels = write_badja(tmp_path) / "joint_annotations"
    (labels / "dog.json").write_text((labels / "bear.json").read_text().replace("bear", "dog"))
    dataset = load(tmp_path)
    assert [clip.name for clip in dataset.clips] == ["bear"]
    assert "dog" in dataset.notes[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda entry: entry.pop("joints"), r"bear\.json: 0\.joints: Field required"),
        (lambda entry: entry["visibility"].pop(), r"0\.visibility: .*at least 37"),
        (lambda entry: entry.update(segmentation_path="../x.png"), "outside this folder"),
        (lambda e: e.update(image_path=e["image_path"].replace("01", "09")), "frame 00009"),
    ],
)
def test_bad_labels_are_named(tmp_path, change, message):
    file = write_badja(tmp_path) / "joint_annotations" / "bear.json"
    entries = json.loads(file.read_text())
    change(entries[0])
    file.write_text(json.dumps(entries))
    with pytest.raises(InputError, match=message):
        load(tmp_path)


def test_the_real_clips(real_data):
    dataset = load(real_data / "badja")
    assert sum(len(clip.frames) for clip in dataset.clips) == 471
    assert sum(len(clip.labels.frames) for clip in dataset.clips) == 95
    assert all(np.all(clip.labels.mask_areas > 1000) for clip in dataset.clips)
    assert [len(load(real_data / "badja", name).clips) for name in ("tuning", "untouched")] == [
        3,
        4,
    ]
