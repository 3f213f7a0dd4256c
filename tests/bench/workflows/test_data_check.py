import csv
import json
from dataclasses import astuple

import numpy as np
import pytest
from PIL import Image

from faunabench import check_dataset
from faunabench.bench.media.drawing import draw_box, draw_pose
from support.commands import bench
from support.layouts import apt_categories, coco_annotation, write_coco, write_picture


@pytest.fixture
def tree(tmp_path):
    """A dog on two easy frames, in train. One fox and then three, in test. A wolf cut in both."""
    clips = ["easy/2dog/v1C1", "hard/26fox/v1C1", "easy/29wolf/v7C1", "easy/29wolf/v7C2"]
    images = [
        {"file_name": f"{clip}/{n:04d}.jpg", "video_id": video, "background": n}
        for video, clip in enumerate(clips)
        for n in range(2)
    ]
    splits = {
        "train": [(0, 1, 0), (1, 1, 0), (4, 28, 0)],
        "test": [(2, 25, 0), (3, 25, 0), (3, 25, 1), (3, 25, 2), (6, 28, 0)],
    }
    root = tmp_path / "APTv2"
    for split, animals in splits.items():
        annotations = [
            coco_annotation(n, 17, category_id=kind, track_id=t) for n, kind, t in animals
        ]
        annotations[1]["keypoints"] = [0] * 51
        file = root / "annotations" / f"{split}_annotations.json"
        write_coco(file, images, annotations, apt_categories(), root / "data")
    return root


def test_the_papers_statistics(tree):
    report = check_dataset(tree)
    census = report.census
    assert astuple(census.counts) == (3, 1, 6, 17, 4, 8, 2)
    assert (census.videos, census.without_keypoints, report.published.instances) == (3, 2, 84611)
    assert [astuple(each) for each in census.species] == [
        ("fox", "Canidae", 4, 0, 4),
        ("dog", "Canidae", 2, 2, 0),
        ("wolf", "Canidae", 2, 2, 0),
    ]
    assert [astuple(each) for each in census.crowding] == [(1, 5, 5), (3, 1, 3)]
    assert report.usable
    (leak,) = report.problems
    assert "wolf/v7: the source video is in both train and test" in str(leak)


def test_every_problem_is_named_with_its_file_and_record(tree, tmp_path, capsys):
    file = tree / "annotations" / "test_annotations.json"
    content = json.loads(file.read_text())
    content["annotations"][2]["image_id"] = 99
    content["annotations"][3]["area"] = 0
    content["annotations"][0]["keypoints"][0] = 500
    file.write_text(json.dumps(content))
    cut = tree / "data/easy/2dog/v1C1/0001.jpg"
    write_picture(cut, np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8))
    cut.write_bytes(cut.read_bytes()[:-500])
    write_picture(tree / "data/easy/29wolf/v7C1/0001.jpg", np.zeros((9, 9, 3), np.uint8))
    (tree / "data/easy/29wolf/v7C2/0001.jpg").unlink()

    answer = bench(capsys, "data", "check", tree, "--out", tmp_path / "out")
    assert answer.status == 2
    assert "Errors: 3. Warnings: 4. It must be repaired." in answer.out
    with (tmp_path / "out" / "problems.csv").open(encoding="utf-8") as lines:
        found = {(row["severity"], row["file"], row["record"]) for row in csv.DictReader(lines)}
    assert found == {
        ("error", str(file), "annotations[2] with id 102"),
        ("error", str(cut), "frame 1 of easy/2dog/v1C1"),
        ("error", str(tree / "data/easy/29wolf/v7C1/0001.jpg"), "frame 1 of easy/29wolf/v7C1"),
        ("warning", str(file), "annotations[3] with id 103"),
        ("warning", str(file), "image 7"),
        (
            "warning",
            str(tree / "data/hard/26fox/v1C1/0000.jpg"),
            "fox-0 on frame 0 of hard/26fox/v1C1",
        ),
        ("warning", str(tree), "wolf/v7"),
    }


def test_samples_show_left_in_blue_where_it_is_labelled(tmp_path):
    category = {"id": 1, "name": "cat", "keypoints": ["left ear", "right ear"]}
    annotation = coco_annotation(0, keypoints=[16, 24, 2, 48, 24, 2])
    write_coco(tmp_path / "a.json", ["a.png"], [annotation], [category], tmp_path)
    sheet = np.asarray(Image.open(check_dataset(tmp_path, tmp_path / "out").samples), int)
    # 64×48 is drawn 8.75 times as large.
    red_less_blue = sheet[214, [144, 424], 0] - sheet[214, [144, 424], 2]
    assert red_less_blue[0] < -100 < 100 < red_less_blue[1]


def test_drawing_leaves_out_what_is_absent_and_rings_what_is_hidden():
    picture = np.zeros((40, 60, 3), np.uint8)
    points = np.array([[10, 10], [50, 10], [30, 30], [np.nan, np.nan], [1e30, -1e30]])
    visible = np.array([True, True, False, True, True])
    draw_pose(picture, points, (255, 0, 0), [(0, 1), (1, 2), (0, 3)], visible)
    draw_box(picture, np.full(4, np.nan), (255, 0, 0))
    drawn = picture[..., 0] > 127
    assert drawn[[10, 10, 10, 30], [10, 30, 50, 33]].all()
    assert not drawn[[30, 20, 0], [30, 40, 0]].any()
