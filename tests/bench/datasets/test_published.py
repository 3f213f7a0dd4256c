import numpy as np
import pytest

from faunabench import InputError
from faunabench.bench.datasets.catalogue import locate, named_datasets, split_names
from faunabench.bench.datasets.clips import read_skeleton
from faunabench.bench.datasets.layouts import recognise
from faunabench.bench.runtime.configs import shipped
from support.badja import write_badja
from support.layouts import (
    apt_categories,
    coco_annotation,
    load,
    write_coco,
    write_horse10_tree,
    write_json,
    write_picture,
)


def test_horse10s_splits_join_into_whole_videos(tmp_path):
    write_horse10_tree(tmp_path)
    assert split_names(*locate(tmp_path)) == ("train", "test", "train-2", "test-2", "all")
    (clip,) = load(tmp_path).clips
    assert (clip.video, clip.labels.frames.tolist()) == ("BrownHorseinShadow", [244, 245, 246])
    assert clip.labels.points[:, 0, 0, 0].tolist() == [1, 2, 3]
    assert load(tmp_path, "train-2").clips[0].labels.frames.tolist() == [246]


@pytest.mark.parametrize(
    ("video", "layout"), [("BrownHorseinShadow", "horse10"), ("mine", "deeplabcut")]
)
def test_horse10_as_a_deeplabcut_project_has_its_skeleton_and_species(tmp_path, video, layout):
    folder, parts = tmp_path / "labeled-data" / video, read_skeleton("horse10").names
    write_picture(folder / "0244.png")
    rows = [
        ["scorer", *["Byron"] * 44],
        ["bodyparts", *np.repeat(parts, 2)],
        ["coords", *"xy" * 22],
        [f"labeled-data/{video}/0244.png", "", "", *["5"] * 42],
    ]
    (folder / "CollectedData_Byron.csv").write_text("\n".join(map(",".join, rows)))
    dataset = load(tmp_path)
    assert (dataset.name, dataset.skeleton) == (layout, read_skeleton("horse10"))
    assert dataset.clips[0].animals[0].family == "Equidae"
    assert dataset.clips[0].labels.visible.sum() == 21


def test_ap10k_has_three_divisions_of_the_same_stills(tmp_path):
    root = tmp_path / "ap-10k"
    for division in (1, 2, 3):
        for offset, split in enumerate(("train", "val", "test")):
            image = {"file_name": f"{(division + offset) % 3:012d}.jpg", "background": offset}
            annotations = [coco_annotation(0, 17), coco_annotation(0, 17, iscrowd=1)]
            file = root / "annotations" / f"ap10k-{split}-split{division}.json"
            write_coco(file, [image], annotations, apt_categories(1), root / "data")
    assert [clip.name for clip in load(tmp_path).clips] == ["000000000000.jpg"]
    assert [clip.name for clip in load(tmp_path, "test-2").clips] == ["000000000001.jpg"]
    whole = load(tmp_path, "all")
    assert whole.stills
    assert [clip.labels.visible.sum(axis=2).tolist() for clip in whole.clips] == [[[17, 0]]] * 3


def test_animal_pose_is_not_quite_coco(tmp_path):
    keypoints = [[3, 4, 1], *[[0, 0, 0]] * 19]
    annotation = {"bbox": [2, 3, 20, 30], "keypoints": keypoints, "category_id": 1}
    content = {
        "images": {"1": "here.jpg", "2": "absent.jpg"},
        "annotations": [annotation | {"image_id": number} for number in (1, 2)],
        "categories": [{"id": 1, "name": "cow", "keypoints": read_skeleton("animal-pose").names}],
    }
    write_picture(tmp_path / "images" / "here.jpg")
    file = write_json(tmp_path / "keypoints.json", content)
    for dataset in load(tmp_path), load(file):
        (still,) = dataset.clips
        assert still.labels.boxes.ravel().tolist() == [2, 3, 20, 30]
        assert still.labels.points[still.labels.visible].tolist() == [[3, 4]]
        assert "The picture is not here, so it is left out (1×)." in dataset.notes
    content["annotations"][1]["bbox"] = None
    with pytest.raises(InputError, match=r"annotations\[1\]: a field"):
        load(write_json(file, content))


def test_the_real_animal_pose(real_data):
    dataset = load(real_data / "animal-pose")
    assert (len(dataset.clips), sum(len(clip.animals) for clip in dataset.clips)) == (182, 274)


@pytest.mark.parametrize("name", ["keypoints.json", "annotations/train_annotations.json"])
def test_a_familiar_file_name_does_not_make_a_published_dataset(tmp_path, name):
    file = write_coco(tmp_path / name, ["a.png"], [coco_annotation(0)], pictures=tmp_path / "data")
    assert load(tmp_path).name == load(file).name == "coco"


def test_other_folders_are_not_taken_for_a_dataset(tmp_path):
    write_json(tmp_path / "results.json", [coco_annotation(0)])
    assert recognise(tmp_path) is None
    write_badja(tmp_path / "one")
    write_coco(tmp_path / "two" / "a.json", ["a.png"], [coco_annotation(0)])
    with pytest.raises(InputError, match=r"not one dataset; name one of .*one, .*two"):
        locate(tmp_path)


def test_an_absent_dataset_comes_with_its_remedy(own_cache):
    for name in (record.name for record in named_datasets() if not record.synthetic):
        with pytest.raises(InputError, match=f"Run `bench data get {name}`"):
            locate(name)


def test_existing_layouts_have_splits_and_keep_their_fingerprints(tmp_path, small_dataset):
    assert split_names(*locate(write_badja(tmp_path))) == ("all", "davis", "tuning")
    assert split_names(*locate(small_dataset)) == ("test", "val", "train", "all")
    assert len(load(small_dataset, "all").clips) == 4 + 2 + 8
    digested = {"frames", "points", "visible", "boxes", "mask_areas"}
    assert load(tmp_path).clips[0].labels.arrays.keys() == digested


@pytest.mark.parametrize("name", shipped("skeletons"))
def test_flips_exchange_left_and_right_and_keep_the_edges(name):
    skeleton = read_skeleton(name)
    order = skeleton.flip_order
    other = {"left": "right", "right": "left"}
    mirrored = ["_".join(other.get(word, word) for word in n.split("_")) for n in skeleton.names]
    assert [skeleton.names[index] for index in order] == mirrored
    edges = {frozenset(edge) for edge in skeleton.edge_indices}
    assert {frozenset(order[end] for end in edge) for edge in edges} == edges
    if skeleton.sigmas is not None:
        assert skeleton.sigmas[order].tolist() == skeleton.sigmas.tolist()
