import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools.coco import COCO

from faunabench import InputError
from faunabench.bench.datasets.catalogue import locate, split_names
from faunabench.bench.datasets.taxonomy import family_of, species_name
from faunabench.bench.formats.coco import parse_coco
from faunabench.bench.scoring.evaluator import Entry, Evaluator
from faunabench.bench.scoring.protocols import PROTOCOLS
from support.layouts import APT_KEYPOINTS, coco_annotation, load, write_coco, write_picture


def write_video(folder, annotations, frames=5, **sections):
    images = [{"file_name": f"{n}.png", "video_id": 0} for n in range(frames)]
    return write_coco(folder / "labels.json", images, annotations, pictures=folder, **sections)


def test_frames_keep_their_numbers_when_the_animal_comes_late(tmp_path):
    (clip,) = load(write_video(tmp_path, [coco_annotation(n) for n in (3, 4, 8)], 10)).clips
    assert (len(clip.frames), clip.labels.frames.tolist()) == (10, [3, 4, 8])


@pytest.mark.parametrize(
    "images",
    [
        [{"file_name": f"img{n}.png"} for n in (8, 3, 14)],
        [
            {"file_name": f"{name}.png", "frame_id": n}
            for name, n in zip("abc", (8, 3, 14), strict=True)
        ],
    ],
)
def test_gaps_stay_gaps_when_only_labelled_images_are_listed(tmp_path, images):
    images = [each | {"video_id": "a"} for each in images]
    annotations = [coco_annotation(n, x=n + 1) for n in range(3)]
    write_coco(tmp_path / "labels.json", images, annotations, pictures=tmp_path)
    (clip,) = load(tmp_path).clips
    assert clip.frames.numbers.tolist() == clip.labels.frames.tolist() == [3, 8, 14]
    assert clip.labels.points[:, 0, 0, 0].tolist() == [2, 1, 3]


@pytest.mark.parametrize(
    "absent", [[-1, -1, 0], [0, 0, 0], [-1, -1, 2], [0, 0, 2], [np.nan] * 3, [None] * 3]
)
def test_padding_is_no_part_of_an_animals_size(tmp_path, absent):
    keypoints = [100, 100, 2, 120, 120, 2, 110, 110, 2, *absent]
    annotations = [{"image_id": n, "keypoints": keypoints} for n in range(2)]
    category = {"id": 1, "name": "mouse", "keypoints": list("abcd")}
    dataset = load(write_video(tmp_path, annotations, categories=[category]))
    evaluator = Evaluator(dataset, PROTOCOLS["standard"], "first")
    assert evaluator.table.thresholds["pck@0.1box"].tolist() == [2, 2, 2]
    board = evaluator.score([Entry("off", evaluator.table.truth + np.array([3, 4]))])
    assert board.rows[0].metrics["pck@0.1box"].value == 0


def test_hidden_points_and_areas_are_kept_for_oks(tmp_path):
    annotations = [coco_annotation(0, keypoints=[1, 2, 1, 3, 4, 2]), coco_annotation(1, area=0)]
    dataset = load(write_video(tmp_path, annotations))
    labels = dataset.clips[0].labels
    assert (labels.labelled[0, 0].tolist(), labels.visible[0, 0].tolist()) == ([1, 1], [0, 1])
    np.testing.assert_equal(labels.areas[:, 0], [400, np.nan])
    assert "annotations[1] with id 101: area is not above 0" in str(dataset.problems[0])
    assert dataset.notes == ("Area is not above 0, so it is not used (1×).",)


def test_a_file_whose_flags_are_all_one_means_visible(tmp_path):
    dataset = load(write_video(tmp_path, [coco_annotation(0, keypoints=[1, 2, 1, 0, 0, 0])]))
    assert dataset.clips[0].labels.visible.ravel().tolist() == [True, False]
    assert "1 is taken to mean visible" in dataset.notes[0]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"image_id": 99}, r"image_id is not among the images \(99\)"),
        ({"category_id": 0}, "category_id is not among the categories"),
        ({"keypoints": [1, 2, 2]}, r"keypoints has the wrong length \(3, not 6\)"),
        ({"keypoints": [1, 2, 0.9] * 2}, "a keypoint's visibility is not 0, 1 or 2"),
        ({"keypoints": ["left"] * 6}, r"a field is missing or wrong \(keypoints.0"),
        ({"bbox": [1, 2]}, "bbox is not x, y"),
    ],
)
def test_a_faulty_record_is_named(tmp_path, fields, message):
    write_video(tmp_path, [coco_annotation(0), coco_annotation(1) | fields])
    with pytest.raises(InputError, match=rf"labels.json, annotations\[1\] with id 101: {message}"):
        load(tmp_path)


def test_a_lone_animal_needs_no_track_and_zero_is_a_track(tmp_path):
    (lone,) = load(write_video(tmp_path, [coco_annotation(n) for n in range(5)])).clips
    assert [animal.name for animal in lone.animals] == ["animal"]
    tracks = [(0, 0), (0, 1), (1, "1"), (1, 0.0)]
    annotations = [coco_annotation(n, x=1 + int(track), track_id=track) for n, track in tracks]
    (pair,) = load(write_video(tmp_path, annotations)).clips
    assert pair.labels.points[:, :, 0, 0].tolist() == [[1, 2], [1, 2]]


@pytest.mark.parametrize("tracks", [(None, None), (-1, -1), (0, None)])
def test_untracked_animals_are_not_given_identities(tmp_path, tracks):
    annotations = [coco_annotation(n, track_id=track) for n in range(3) for track in tracks]
    (clip,) = load(write_video(tmp_path, annotations)).clips
    assert (clip.identified, clip.labels.visible.shape[:2]) == (False, (3, 2))


def test_beside_a_tracked_video_an_untracked_one_is_kept_as_stills(tmp_path):
    images = [{"file_name": f"{n}.png", "video_id": n // 2} for n in range(4)]
    annotations = [coco_annotation(n) for n in (0, 1, 2, 2, 3, 3)]
    dataset = load(write_coco(tmp_path / "labels.json", images, annotations, pictures=tmp_path))
    assert [len(clip.labels.frames) for clip in dataset.clips] == [2, 1, 1]
    assert "Several animals lack a track_id" in dataset.notes[0]


def test_two_animals_on_one_track_are_both_left_out(tmp_path):
    dataset = load(write_video(tmp_path, [coco_annotation(n, track_id=4) for n in (0, 1, 1, 2)]))
    assert dataset.clips[0].labels.frames.tolist() == [0, 2]
    assert [each.record[-3:] for each in dataset.problems] == ["101", "102"]


def test_categories_are_joined_by_keypoint_name(tmp_path):
    categories = [
        {"id": 0, "name": "feeder"},
        {"id": 1, "name": "Black_Bear", "keypoints": ["L_ear", "R_ear"], "skeleton": [[1, 2]]},
        {"id": 2, "name": "Lemur", "supercategory": "LEMURIDAE", "keypoints": ["tail", "l_ear"]},
    ]
    annotations = [
        {"image_id": 0, "category_id": 0},
        *(coco_annotation(0, category_id=n) for n in (1, 2)),
    ]
    dataset = load(write_coco(tmp_path / "a.json", ["a.png"], annotations, categories, tmp_path))
    assert dataset.skeleton.names == ("L_ear", "R_ear", "tail")
    assert (dataset.skeleton.flip_order, dataset.skeleton.edge_indices) == ([1, 0, 2], [(0, 1)])
    (still,) = dataset.clips
    assert (dataset.stills, still.video, len(still.frames)) == (True, "a.png", 1)
    assert [(each.species, each.family) for each in still.animals] == [
        ("black bear", "Ursidae"),
        ("lemur", "Lemuridae"),
    ]
    np.testing.assert_equal(still.labels.points[0, :, :, 0], [[10, 11, np.nan], [11, np.nan, 10]])


def test_a_known_skeleton_is_recognised_in_any_order(tmp_path):
    category = {"id": 1, "name": "dog", "keypoints": APT_KEYPOINTS[::-1]}
    file = write_coco(
        tmp_path / "a.json", ["a.png"], [coco_annotation(0, 17)], [category], tmp_path
    )
    dataset = load(file)
    assert dataset.skeleton.sigmas[0] == 0.025
    assert dataset.clips[0].labels.points[0, 0, :, 0].tolist() == list(range(26, 9, -1))


@pytest.mark.parametrize(
    ("labels", "pictures"),
    [
        ("{}/_annotations.coco.json", "{}"),
        ("annotations/animal_keypoints_{}2017.json", "{}2017"),
        ("annotations/{}.json", "images/{}"),
    ],
)
def test_splits_keep_their_own_pictures_and_videos(tmp_path, labels, pictures):
    for split in ("train", "valid"):
        images = [{"file_name": f"{n}.png", "video_id": 1} for n in range(2)]
        folder = tmp_path / pictures.format(split)
        write_coco(tmp_path / labels.format(split), images, [coco_annotation(0)], None, folder)
    assert split_names(*locate(tmp_path)) == ("train", "val", "all")
    train, val = load(tmp_path).clips
    assert val.frames.paths[0].parent == tmp_path / pictures.format("valid")
    assert train.name != val.name
    assert train.video != val.video == load(tmp_path, "val").clips[0].video


def test_rival_files_are_not_guessed_between(tmp_path):
    for name in ("old.json", "new.json"):
        write_coco(tmp_path / name, ["a.png"], [coco_annotation(0)], pictures=tmp_path)
    with pytest.raises(InputError, match=r"name one of .*new\.json, .*old\.json"):
        load(tmp_path)
    assert len(load(tmp_path / "new.json").clips) == 1


@pytest.mark.parametrize(
    "name", ["C:\\Users\\me\\images\\A.PNG", "/home/me/a.png", "./images/a.png"]
)
def test_paths_from_another_machine_are_found_here(tmp_path, name):
    write_picture(tmp_path / "images" / "a.png")
    write_coco(tmp_path / "labels.json", [name], [coco_annotation(0)])
    assert load(tmp_path).clips[0].frames.paths == [tmp_path / "images" / "a.png"]


def test_nothing_outside_the_folder_is_read(tmp_path):
    write_picture(tmp_path / "private.png")
    names = ["../private.png", str(tmp_path / "private.png")]
    write_coco(tmp_path / "data" / "labels.json", names, [coco_annotation(0), coco_annotation(1)])
    with pytest.raises(InputError, match="the picture is not here"):
        load(tmp_path / "data")


def test_pictures_that_were_resized_after_labelling_are_refused(tmp_path):
    images = [{"file_name": "a.jpg", "width": 128, "height": 96}]
    write_coco(tmp_path / "labels.json", images, [coco_annotation(0)], pictures=tmp_path)
    with pytest.raises(InputError, match="is 64×48 pixels, but its labels are for 128×96"):
        load(tmp_path).clips[0].frames[0]


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 3) | st.floats() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=6),
    max_leaves=6,
)


@settings(max_examples=200)
@given(st.data())
def test_any_wrong_field_is_a_problem_and_never_a_crash(data):
    content = {
        "images": [{"id": 0, "file_name": "a.png", "video_id": 0, "frame_id": 0, "width": 1}],
        "annotations": [coco_annotation(0, track_id=0, iscrowd=0), coco_annotation(0)],
        "categories": [{"id": 1, "name": "a", "keypoints": ["a", "b"], "skeleton": [[1, 2]]}],
    }
    record = content[data.draw(st.sampled_from(sorted(content)))][0]
    record[data.draw(st.sampled_from(sorted(record)))] = data.draw(JUNK)
    coco = parse_coco(content, "labels.json")
    assert len(coco.instances) == len(coco.points) == len(coco.boxes)
    assert len(coco.instances) == 2 or any(problem.fatal for problem in coco.problems)
    assert np.isfinite(coco.points[coco.visible]).all()


@pytest.mark.parametrize(
    ("name", "skeleton"), [("ap10k", "aptv2"), ("horse10", "horse10"), ("macaque", "coco")]
)
def test_real_samples_agree_with_pycocotools(real_data, name, skeleton):
    folder = real_data / "coco-samples" / name
    dataset, reference = load(folder), COCO(folder / f"test_{name}.json")
    assert (dataset.skeleton.name, len(dataset.clips)) == (skeleton, len(reference.imgs))
    stills = {clip.name: clip for clip in dataset.clips}
    for annotation in reference.anns.values():
        image = reference.imgs[annotation["image_id"]]
        clip, triples = stills[image["file_name"]], np.reshape(annotation["keypoints"], (-1, 3))
        assert clip.frames.size == (image["width"], image["height"])
        assert clip.animals[0].species == reference.cats[annotation["category_id"]]["name"]
        assert (
            clip.labels.points[clip.labels.labelled].tolist()
            == triples[triples[:, 2] > 0, :2].tolist()
        )
        assert clip.labels.areas.item() == annotation["area"]


def test_all_of_ap10ks_species_have_its_families(real_data):
    file = real_data / "coco-samples" / "ap10k" / "test_ap10k.json"
    stated = {
        each["name"]: each["supercategory"] for each in json.loads(file.read_text())["categories"]
    }
    assert len(stated) == 54
    assert {name: family_of(species_name(name)) for name in stated} == stated
