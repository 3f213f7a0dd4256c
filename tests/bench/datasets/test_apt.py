import json
import shutil

import numpy as np
import pytest
from PIL import Image

import faunabench
from faunabench import InputError
from faunabench.bench.datasets.catalogue import locate, split_names
from support.commands import rows_by_method
from support.layouts import (
    APT_SPECIES,
    apt_categories,
    coco_annotation,
    load,
    write_aptv2_tree,
    write_coco,
    write_picture,
)


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aptv2")
    return write_aptv2_tree(folder, ("dog", "spider monkey"), frames=2, size=(128, 96))


def write_test_split(root, images, annotations):
    """`images` are (name, video id)."""
    records = [{"file_name": name, "video_id": video} for name, video in images]
    for level in ("easy", "hard"):
        (root / "data" / level).mkdir(parents=True)
    file = root / "annotations" / "test_annotations.json"
    write_coco(file, records, annotations, apt_categories(), root / "data")
    return root


def animal(image, track=0, **fields):
    return coco_annotation(image, 17, track_id=track, **fields)


def names(dataset):
    return [clip.name for clip in dataset.clips]


def test_a_split_has_the_clips_that_it_annotates_though_it_lists_every_image(tree):
    assert load(tree).split == "test-easy"
    assert names(load(tree)) == ["easy/2dog/v5C1", "easy/11spider-monkey/v5C1"]
    assert names(load(tree, "Train-Easy")) == ["easy/2dog/v1C1", "easy/11spider-monkey/v1C1"]
    sizes = {split: len(load(tree, split).clips) for split in split_names(*locate(tree))}
    assert sizes == {"all": 12, "easy": 6, "hard": 6, "train": 4, "val": 4, "test": 4} | {
        f"{split}-{level}": 2 for split in ("train", "val", "test") for level in ("easy", "hard")
    }


def test_a_tracker_follows_the_labels_and_the_run_reopens(tree, tmp_path):
    faunabench.run("static,lucas-kanade", tree, tmp_path)
    assert rows_by_method(tmp_path)["lucas-kanade"]["metrics"]["pck@0.1img"]["value"] > 90
    template = faunabench.export_dataset(tree, tmp_path / "tasks", pictures=False) / "template.csv"
    template.write_text(template.read_text().replace(",,\n", ",9,9\n"))
    faunabench.submit(template, "corner", tree, tmp_path)
    assert set(rows_by_method(tmp_path)) == {"static", "lucas-kanade", "corner"}


def test_the_folders_that_upstream_expects_give_the_same_labels(tree, tmp_path):
    root = shutil.copytree(tree / "APTv2", tmp_path / "copy")
    for level in ("easy", "hard"):
        (root / f"annotations_{level}").mkdir()
        source = root / "annotations" / f"test_annotations_{level}.json"
        source.rename(root / f"annotations_{level}" / "test_annotations.json")
    shutil.rmtree(root / "annotations")
    assert split_names(*locate(root)) == ("test", "test-easy", "test-hard", "all")
    assert load(root, "test").fingerprint == load(tree, "test").fingerprint
    assert "train-easy" in load(root, "all").notes[0]
    with pytest.raises(InputError, match="no split 'train'; choose test, test-easy"):
        load(root, "train")


def test_one_of_its_other_files_may_be_named(tree):
    dataset = load(tree / "APTv2" / "annotations" / "val_annotations_hard.json")
    assert (dataset.name, dataset.fingerprint) == ("aptv2", load(tree, "val-hard").fingerprint)


def test_loading_opens_no_picture(tree, monkeypatch):
    monkeypatch.setattr(Image, "open", pytest.fail)
    assert len(load(tree, "all").clips) == 12


def test_cuts_of_one_video_are_one_unit_of_evidence(tmp_path):
    folders = {
        "easy/10gorilla/v12C1": "gorilla/v12",
        "easy/10gorilla/v12c2": "gorilla/v12",
        "hard/10gorilla/v12C1": "gorilla/v12",
        "hard/10gorilla/v1C2": "gorilla/v1",
        "easy/29wolf/v12C1": "wolf/v12",
        "easy/29wolf/video12_clip6_1m44s-1m46s_frame": "wolf/v12",
        "easy/1deer/clip46": "deer/clip46",
    }
    images = [(f"{folder}/0000.jpg", video) for video, folder in enumerate(folders)]
    write_test_split(tmp_path, images, [animal(n) for n in range(len(images))])
    assert {clip.name: clip.video for clip in load(tmp_path, "test").clips} == folders


def test_two_videos_in_one_folder_are_two_clips(tmp_path):
    images = [(f"easy/2dog/v1c1/{n:04d}.jpg", n // 2) for n in range(4)]
    write_test_split(tmp_path, images, [animal(n) for n in range(4)])
    assert names(load(tmp_path)) == ["easy/2dog/v1c1#0", "easy/2dog/v1c1#1"]


def test_long_clips_short_tracks_and_miscounted_keypoints(tmp_path):
    images = [(f"hard/2dog/v1c1/{n}.jpg", 1000022) for n in reversed(range(30))]
    annotations = [animal(29 - n, x=n + 1.0, num_keypoints=40) for n in range(30)]
    annotations += [animal(29 - 3, 7), animal(29 - 4, 7, keypoints=[0] * 51, num_keypoints=0)]
    write_test_split(tmp_path, images, annotations)
    (tmp_path / "data/hard/2dog/v1c1/0.json").write_text("{}")
    (clip,) = load(tmp_path, "test-hard").clips
    assert [path.stem for path in clip.frames.paths] == [str(n) for n in range(30)]
    assert clip.labels.points[:, 0, 0, 0].tolist() == list(range(1, 31))
    assert clip.labels.visible[:, 0].sum() == 30 * 17
    assert np.flatnonzero(clip.labels.visible[:, 1].any(axis=1)).tolist() == [3]
    assert np.flatnonzero(clip.labels.present[:, 1]).tolist() == [3, 4]
    assert clip.labels.boxes[4, 1].tolist() == [5, 6, 35, 26]


def test_species_are_found_by_name_from_category_zero(tmp_path):
    annotations = [animal(0, number, category_id=number) for number in range(30)]
    write_test_split(tmp_path, [("easy/1deer/v1c1/0000.jpg", 0)], annotations)
    animals = load(tmp_path).clips[0].animals
    assert [each.species for each in animals] == [s.replace("noisy ", "") for s in APT_SPECIES]
    assert (animals[0].family, animals[11].family) == ("Cervidae", "Cercopithecidae")
    assert len({each.family for each in animals} - {"unknown"}) == 15


@pytest.mark.parametrize("below", ["", "data"])
def test_apt36k_has_windows_paths_and_misspellings(tmp_path, below):
    on_disk = {
        "4hourse\\v3c2": "4horse/v3c2",
        "16raccon\\v1c1": "16raccon/v1C1",
        "12howling-monkey\\v1c1": "12howler-monkey/v1c1",
        "6pig\\v2c21\\新建文件夹": "6pig/v2c21",
    }
    images, annotations = [], []
    for video, (stated, real) in enumerate(on_disk.items()):
        for frame in (10, 9):
            write_picture(tmp_path / below / real / f"frame{frame}.jpg")
            annotations.append(animal(len(images), x=frame, category_id=video + 1))
            name = f"D:\\Animal_pose\\AP-36k-patr1\\{stated}\\frame{frame}.jpg"
            images.append({"file_name": name, "video_id": video})
    kinds = ("hourse", "raccon", "howling-monkey", "pig")
    categories = [each | {"name": n} for each, n in zip(apt_categories(1), kinds, strict=False)]
    labels = tmp_path / ("annotations" if below else "") / "apt36k_annotations.json"
    write_coco(labels, images, annotations, categories)

    dataset = load(tmp_path)
    assert (dataset.name, split_names(*locate(tmp_path))) == ("apt36k", ("all",))
    assert [(clip.video, clip.animals[0].species) for clip in dataset.clips] == [
        ("horse/v3", "horse"),
        ("pig/v2", "pig"),
        ("howler monkey/v1", "howler monkey"),
        ("raccoon/v1", "raccoon"),
    ]
    for clip in dataset.clips:
        assert clip.labels.frames.tolist() == [0, 1]
        assert clip.labels.points[:, 0, 0, 0].tolist() == [9, 10]


def test_another_skeleton_is_refused(tmp_path):
    write_test_split(tmp_path, [("easy/1deer/v1c1/0000.jpg", 0)], [coco_annotation(0)])
    file = tmp_path / "annotations" / "test_annotations.json"
    categories = [{"id": 1, "name": "deer", "keypoints": ["a", "b"]}]
    file.write_text(json.dumps(json.loads(file.read_text()) | {"categories": categories}))
    with pytest.raises(InputError, match="expected the keypoints left_eye"):
        load(tmp_path)
